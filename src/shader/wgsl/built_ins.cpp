#include "shader/wgsl/built_ins.hpp"

#include <algorithm>
#include <bit>
#include <cmath>
#include <map>
#include <numbers>

#include "core/host_data.hpp"
#include "core/scalar.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Type::Kind;
using Three = std::array<double, 3>;

struct FloatFunction {
  std::size_t arity;
  double (*of)(const Three&);
};

double smooth(double t) { return t * t * (3 - 2 * t); }

// Those that work on each component of floats.
const FloatFunction* float_function(std::string_view name) {
#define WGX_ROW(name, arity, ...)                                 \
  {                                                               \
    #name, {                                                      \
      arity, [](const Three& x) -> double { return __VA_ARGS__; } \
    }                                                             \
  }
#define WGX_SAME(name) WGX_ROW(name, 1, std::name(x[0]))
  static const auto* const table = new std::map<std::string_view, FloatFunction>{
      WGX_SAME(acos),
      WGX_SAME(acosh),
      WGX_SAME(asin),
      WGX_SAME(asinh),
      WGX_SAME(atan),
      WGX_SAME(atanh),
      WGX_SAME(ceil),
      WGX_SAME(cos),
      WGX_SAME(cosh),
      WGX_SAME(exp),
      WGX_SAME(exp2),
      WGX_SAME(floor),
      WGX_SAME(log),
      WGX_SAME(log2),
      WGX_SAME(sin),
      WGX_SAME(sinh),
      WGX_SAME(sqrt),
      WGX_SAME(tan),
      WGX_SAME(tanh),
      WGX_SAME(trunc),
      WGX_ROW(atan2, 2, std::atan2(x[0], x[1])),
      WGX_ROW(degrees, 1, x[0] * 180 / std::numbers::pi),
      WGX_ROW(fma, 3, std::fma(x[0], x[1], x[2])),
      WGX_ROW(fract, 1, x[0] - std::floor(x[0])),
      WGX_ROW(inverseSqrt, 1, 1 / std::sqrt(x[0])),
      WGX_ROW(mix, 3, x[0] * (1 - x[2]) + x[1] * x[2]),
      WGX_ROW(pow, 2, std::pow(x[0], x[1])),
      WGX_ROW(quantizeToF16, 1, cast_to(float16, x[0]).value()),
      WGX_ROW(radians, 1, x[0] * std::numbers::pi / 180),
      WGX_ROW(round, 1, std::nearbyint(x[0])),
      WGX_ROW(saturate, 1, std::clamp(x[0], 0.0, 1.0)),
      WGX_ROW(smoothstep, 3, x[0] == x[1] ? NAN : smooth(std::clamp((x[2] - x[0]) / (x[1] - x[0]), 0.0, 1.0))),
      WGX_ROW(step, 2, x[0] <= x[1] ? 1 : 0)};
#undef WGX_SAME
#undef WGX_ROW
  const auto found = table->find(name);
  return found == table->end() ? nullptr : &found->second;
}

Value number(double value) {
  return computed(abstract_type(true), {}, [&](std::size_t) { return value; });
}

// In one type of float, or with no type.
std::vector<Value> as_floats(Values given) {
  std::vector<Value> all(given.begin(), given.end());
  all.push_back(number(0));
  all = in_common(all);
  all.pop_back();
  return all;
}

// Whether there are that many scalars or vectors of one type.
bool are_alike(Values all, std::size_t count) {
  return all.size() == count && std::ranges::all_of(all, [&](const Value& x) {
           return x.type && x.type->is_scalar_or_vector() && x.type->code == all[0].type->code;
         });
}

Value of_floats(std::string_view name, Values given) {
  const FloatFunction& function = *float_function(name);
  std::vector<Value> x = as_floats(given);
  if (name == "mix" && x.size() == 3 && x[0].type && x[2].type->kind == Kind::scalar)
    x[2] = constructed(x[0].type, {&x[2], 1});
  if (name == "quantizeToF16") x[0] = converted(x[0], scalar_type(float32));
  if (!are_alike(x, function.arity)) return {};
  return computed(x[0].type, x, [&](std::size_t i) {
    Three numbers{};
    for (std::size_t k = 0; k < x.size(); ++k) numbers.at(k) = x[k][i].value();
    return function.of(numbers);
  });
}

Value chosen(const Value& no, const Value& yes, const Value& condition) {
  const std::vector<Value> x = in_common(std::array{no, yes});
  if (!are_alike(x, 2) || !condition.type || condition.type->dtype() != bool_ ||
      (condition.type->kind != Kind::scalar && condition.type->numbers != x[0].type->numbers))
    return {};
  return computed(x[0].type, std::array{x[0], x[1], condition},
                  [&](std::size_t i) { return x[condition[i].value() != 0 ? 1 : 0][i]; });
}

Value of_numbers(const Token& name, Values given) {
  const std::vector<Value> x = in_common(given);
  if (!are_alike(x, name.is("clamp") ? 3 : name.is_one_of("min max") ? 2 : 1) || x[0].type->holds(bool_)) return {};
  const auto larger = [](const Value& a, const Value& b) { return chosen(a, b, binary_value("<", a, b)); };
  const auto smaller = [](const Value& a, const Value& b) { return chosen(a, b, binary_value(">", a, b)); };
  if (name.is("max")) return larger(x[0], x[1]);
  if (name.is("min")) return smaller(x[0], x[1]);
  if (name.is("clamp")) return smaller(larger(x[0], x[1]), x[2]);
  if (name.is("abs") && is_floating(x[0].type->lane()))
    return computed(x[0].type, x, [&](std::size_t i) { return std::abs(x[0][i].value()); });
  if (name.is("abs"))
    return kind_of(x[0].type->lane()) == DTypeKind::unsigned_
               ? x[0]
               : larger(x[0], binary_value("-", constructed(x[0].type, {}), x[0]));
  return computed(x[0].type, x, [&](std::size_t i) { return x[0][i].value() > 0 ? 1 : x[0][i].value() < 0 ? -1 : 0; });
}

// `more` are the offset and the count of extractBits, and before those the new bits of insertBits.
std::optional<std::uint32_t> bits_result(const Token& name, std::uint32_t word, bool is_signed,
                                         const std::vector<std::uint32_t>& more) {
  if (name.is_one_of("extractBits insertBits")) {
    const std::uint64_t offset = more[more.size() - 2];
    const std::uint64_t count = more.back();
    if (offset + count > 32) return {};
    const std::uint64_t mask = (std::uint64_t{1} << count) - 1;
    if (name.is("insertBits")) return (word & ~(mask << offset)) | ((more[0] & mask) << offset);
    const std::uint64_t field = (std::uint64_t{word} >> offset) & mask;
    return is_signed && field > mask / 2 ? field | ~mask : field;
  }
  if (name.is("countOneBits")) return std::popcount(word);
  if (name.is("countLeadingZeros")) return std::countl_zero(word);
  if (name.is("countTrailingZeros")) return std::countr_zero(word);
  if (name.is("firstTrailingBit")) return word == 0 ? -1 : std::countr_zero(word);
  if (name.is("firstLeadingBit")) return 31 - std::countl_zero(is_signed && word > INT32_MAX ? ~word : word);
  std::uint32_t reversed = 0;
  for (unsigned bit = 0; bit < 32; ++bit) reversed |= ((word >> bit) & 1U) << (31 - bit);
  return reversed;
}

Value of_bits(const Token& name, Values given) {
  const std::size_t data = name.is("insertBits") ? 2 : 1;
  if (given.size() != data + (name.is_one_of("extractBits insertBits") ? 2 : 0)) return {};
  std::vector<Value> x = in_common(given.first(data));
  const TypePtr type = concrete(x[0].type);
  if (!are_alike(x, data) || !is_integer(type->lane())) return {};
  if (itemsize(type->lane()) != 4) return {type};
  for (Value& each : x) each = converted(each, type);
  for (const Value& each : given.subspan(data)) {
    x.push_back(converted(each, scalar_type(uint32)));
    if (!are_alike({&x.back(), 1}, 1) || x.back().type->kind != Kind::scalar) return {};
  }
  return computed(type, x, [&](std::size_t i) -> MaybeNumber {
    std::vector<std::uint32_t> more;
    for (const Value& each : std::span(x).subspan(1)) more.push_back(static_cast<std::uint32_t>(whole_value(each[i])));
    const auto word = bits_result(name, static_cast<std::uint32_t>(whole_value(x[0][i])), type->holds(int32), more);
    if (!word) return {};
    return type->holds(int32) ? Scalar(static_cast<std::int32_t>(*word)) : Scalar(*word);
  });
}

// The same bytes as another type.
Value reinterpreted(const TypePtr& type, const Value& given, DType from, DType to) {
  if (!given.numbers || given.numbers->size() * itemsize(from) != type->numbers * itemsize(to)) return {type};
  std::vector<std::byte> bytes(type->numbers * itemsize(to));
  for (std::size_t i = 0; i < given.numbers->size(); ++i)
    write_number(cast_to(from, given[i]), &bytes[i * itemsize(from)], from, "bitcast");
  const Numbers numbers = read_numbers(bytes.data(), to, type->numbers);
  return computed(type, {}, [&](std::size_t i) { return numbers[i]; });
}

Value bitcast(const TypePtr& type, const Value& given) {
  if (!type || !type->is_scalar_or_vector() || type->holds(bool_) || !are_alike({&given, 1}, 1)) return {};
  // An abstract integer goes to u32 whole.
  const Value x = converted(
      given, given.type->holds(int64) && given.type->is_abstract && type->holds(uint32) ? type : concrete(given.type));
  return x.type->holds(bool_) ? Value() : reinterpreted(type, x, x.type->lane(), type->lane());
}

// pack4x8snorm, unpack2x16float, pack4xU8Clamp and so on.
Value packing(const Token& name, const Value& given) {
  const auto has = [&](std::string_view part) { return name.text.find(part) != std::string_view::npos; };
  const bool is_signed = has("snorm") || has("I8");
  const DType narrow = has("float") ? float16 : has("2x") ? (is_signed ? int16 : uint16) : (is_signed ? int8 : uint8);
  const TypePtr word = scalar_type(uint32);
  const TypePtr parts = vector_type(scalar_type(has("I8") ? int32 : has("U8") ? uint32 : float32), has("2x") ? 2 : 4);
  const double top = has("norm") ? highest_of(narrow).value() : 1;
  const Value x = converted(given, has("unpack") ? word : parts);
  if (!x.type || x.type->code != (has("unpack") ? word : parts)->code) return {};
  if (has("unpack")) {
    const Value raw = reinterpreted(parts, x, uint32, narrow);
    return computed(parts, {&raw, 1},
                    [&](std::size_t i) { return has("norm") ? std::max(raw[i].value() / top, -1.0) : raw[i]; });
  }
  const bool truncates = !has("Clamp") && name.text.ends_with('8');
  const Value raw = computed(parts, {&x, 1}, [&](std::size_t i) -> Scalar {
    if (truncates) return static_cast<std::uint8_t>(whole_value(x[i]));
    return has("norm") ? std::floor(0.5 + top * std::clamp(x[i].value(), -1.0, 1.0)) : x[i];
  });
  return reinterpreted(word, raw, truncates ? uint8 : narrow, uint32);
}

// By the first column.
double determinant(const std::vector<double>& numbers, std::size_t size) {
  double sum = size == 0 ? 1 : 0;
  for (std::size_t row = 0; row < size; ++row) {
    std::vector<double> minor;
    for (std::size_t i = size; i < numbers.size(); ++i) {
      if (i % size != row) minor.push_back(numbers[i]);
    }
    sum += (row % 2 == 0 ? 1 : -1) * numbers[row] * determinant(minor, size - 1);
  }
  return sum;
}

Value of_matrix(const Token& name, const Value& m) {
  if (!m.type || m.type->kind != Kind::matrix) return {};
  const std::uint64_t columns = m.type->count;
  const std::uint64_t rows = m.type->element->count;
  if (name.is("transpose"))
    return computed(sequence_type(Kind::matrix, vector_type(innermost(m.type), columns), rows), {&m, 1},
                    [&](std::size_t i) { return m[i % columns * rows + i / columns]; });
  return computed(rows == columns ? innermost(m.type) : nullptr, {&m, 1}, [&](std::size_t) {
    std::vector<double> numbers;
    for (const Scalar each : *m.numbers) numbers.push_back(each.value());
    return determinant(numbers, rows);
  });
}

Value geometry(const Token& name, Values given) {
  std::vector<Value> x = as_floats(given);
  const std::size_t arity = name.is_one_of("length normalize") ? 1 : name.is("faceForward") ? 3 : 2;
  if (x.size() != arity + (name.is("refract") ? 1 : 0) || !are_alike(std::span(x).first(arity), arity)) return {};
  const auto times = [](const Value& a, const Value& b) { return binary_value("*", a, b); };
  const auto minus = [](const Value& a, const Value& b) { return binary_value("-", a, b); };
  const auto root = [](const Value& a) { return of_floats("sqrt", {&a, 1}); };
  if (name.is("distance")) x[0] = minus(x[0], x[1]);
  if (name.is_one_of("length distance")) return root(dot_value(x[0], x[0]));
  if (name.is("normalize")) return binary_value("/", x[0], root(dot_value(x[0], x[0])));
  if (name.is("reflect")) return minus(x[0], times(times(number(2), dot_value(x[1], x[0])), x[1]));
  if (name.is("faceForward"))
    return chosen(times(number(-1), x[0]), x[0], binary_value("<", dot_value(x[1], x[2]), number(0)));
  if (name.is("cross"))
    return minus(times(member_value(x[0], "yzx"), member_value(x[1], "zxy")),
                 times(member_value(x[0], "zxy"), member_value(x[1], "yzx")));
  const Value along = dot_value(x[1], x[0]);
  const Value k = minus(number(1), times(times(x[2], x[2]), minus(number(1), times(along, along))));
  if (k.numbers && k[0].value() < 0) return constructed(x[0].type, {});
  return minus(times(x[2], x[0]), times(binary_value("+", times(x[2], along), root(k)), x[1]));
}

TypePtr pair_type(std::string_view name, const char* first, const TypePtr& a, const char* second, const TypePtr& b) {
  auto type = std::make_shared<Type>(Type{Kind::structure, std::string(name), std::string(name)});
  type->add_member(first, a);
  type->add_member(second, b);
  type->is_abstract = a->is_abstract;
  return type;
}

// frexp, modf and ldexp.
Value splitting(const Token& name, Values given) {
  const Value x = as_floats(given.first(1))[0];
  if (!are_alike({&x, 1}, 1) || given.size() != (name.is("ldexp") ? 2 : 1)) return {};
  if (name.is("ldexp")) {
    const Value by = converted(given[1], scalar_type(int32));
    if (!by.type || by.type->numbers != x.type->numbers) return {};
    return computed(given[1].type->is_abstract ? x.type : concrete(x.type), std::array{x, by},
                    [&](std::size_t i) { return std::ldexp(x[i].value(), static_cast<int>(by[i].value())); });
  }
  const bool is_modf = name.is("modf");
  const TypePtr powers = with_scalar(x.type, x.type->is_abstract ? abstract_type(false) : scalar_type(int32));
  const std::uint64_t count = x.type->numbers;
  return computed(pair_type(name.text, "fract", x.type, is_modf ? "whole" : "exp", is_modf ? x.type : powers), {&x, 1},
                  [&](std::size_t i) {
                    const double whole = x[i % count].value();
                    int power = 0;
                    const double fraction = is_modf ? whole - std::trunc(whole) : std::frexp(whole, &power);
                    return i < count ? Scalar(fraction) : is_modf ? Scalar(std::trunc(whole)) : Scalar(power);
                  });
}

// Those that no constant expression may call.
TypePtr run_time_type(const Token& name, Values x) {
  TypePtr word = scalar_type(uint32);
  if (name.is_one_of("arrayLength textureNumLayers textureNumLevels textureNumSamples")) return word;
  if (name.is("subgroupBallot")) return vector_type(word, 4);
  if (name.is("subgroupElect")) return scalar_type(bool_);
  if (x.empty() || !x[0].type) return nullptr;
  if (name.text.starts_with("texture")) {
    const TypePtr& texture = x[name.is("textureGather") && x.size() > 1 ? 1 : 0].type;
    if (!texture || texture->kind != Kind::texture) return nullptr;
    return name.is("textureDimensions") ? vector_type(word, 2) : texture->element;
  }
  TypePtr own = x[0].type->has_atomic ? scalar_type(x[0].type->lane()) : x[0].type;
  if (name.is("atomicCompareExchangeWeak"))
    return pair_type(name.text, "old_value", own, "exchanged", scalar_type(bool_));
  const auto starts = [&](std::string_view part) { return name.text.starts_with(part); };
  return starts("atomic") || starts("subgroup") || starts("quad") || name.is("workgroupUniformLoad") ? own : nullptr;
}

constexpr std::string_view bit_functions =
    "countLeadingZeros countOneBits countTrailingZeros extractBits firstLeadingBit firstTrailingBit insertBits "
    "reverseBits";
constexpr std::string_view packings =
    "pack4x8snorm pack4x8unorm pack4xI8 pack4xU8 pack4xI8Clamp pack4xU8Clamp pack2x16snorm pack2x16unorm pack2x16float "
    "unpack4x8snorm unpack4x8unorm unpack4xI8 unpack4xU8 unpack2x16snorm unpack2x16unorm unpack2x16float";
constexpr std::string_view geometries = "cross distance faceForward length normalize reflect refract";

}  // namespace

bool is_constant_function(const Token& name) {
  return float_function(name.text) != nullptr || name.is_one_of(bit_functions) || name.is_one_of(packings) ||
         name.is_one_of(geometries) ||
         name.is_one_of(
             "abs all any bitcast clamp determinant dot dot4I8Packed dot4U8Packed frexp ldexp max min modf select sign "
             "transpose");
}

Value built_in_value(const Token& name, const TypePtr& type, Values x) {
  if (!is_constant_function(name)) return {run_time_type(name, x)};
  if (x.empty()) return {};
  if (float_function(name.text) != nullptr) return of_floats(name.text, x);
  if (name.is_one_of("abs clamp max min sign")) return of_numbers(name, x);
  if (name.is_one_of(bit_functions)) return of_bits(name, x);
  if (name.is_one_of(geometries)) return geometry(name, x);
  if (name.is_one_of("frexp ldexp modf")) return splitting(name, x);
  if (x.size() != (name.is("select") ? 3 : name.text.starts_with("dot") ? 2 : 1)) return {};
  if (name.is("select")) return chosen(x[0], x[1], x[2]);
  if (name.is("dot")) return x[0].type && x[0].type->kind == Kind::vector ? dot_value(x[0], x[1]) : Value();
  if (name.text.starts_with("dot")) {
    const Token unpack{Token::Kind::word, name.is("dot4I8Packed") ? "unpack4xI8" : "unpack4xU8", 0};
    return dot_value(packing(unpack, x[0]), packing(unpack, x[1]));
  }
  if (name.is("bitcast")) return bitcast(type, x[0]);
  if (name.is_one_of(packings)) return packing(name, x[0]);
  if (name.is_one_of("determinant transpose")) return of_matrix(name, x[0]);
  if (!are_alike(x, 1) || !x[0].type->holds(bool_)) return {};
  return computed(scalar_type(bool_), x, [&](std::size_t) {
    const auto count = std::ranges::count(*x[0].numbers, 1.0, &Scalar::value);
    return name.is("any") ? count > 0 : std::cmp_equal(count, x[0].type->numbers);
  });
}

}  // namespace wgx::wgsl
