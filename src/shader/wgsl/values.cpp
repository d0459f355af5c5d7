#include "shader/wgsl/values.hpp"

#include <algorithm>
#include <charconv>
#include <cmath>

#include "core/fail.hpp"
#include "core/scalar.hpp"
#include "core/strings.hpp"
#include "platform/numbers.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Type::Kind;

MaybeNumber exactly(WideInteger whole) {
  return whole >= INT64_MIN && whole <= UINT64_MAX ? MaybeNumber(to_scalar(whole)) : std::nullopt;
}

// Integers wrap round, unless they are abstract.
MaybeNumber wrapped(WideInteger whole, const Type& type) {
  if (type.is_abstract) return exactly(whole);
  if (type.holds(int32)) return static_cast<std::int32_t>(whole);
  if (type.holds(uint32)) return static_cast<std::uint32_t>(whole);
  return type.holds(int64) ? Scalar(static_cast<std::int64_t>(whole)) : Scalar(static_cast<std::uint64_t>(whole));
}

MaybeNumber shifted(bool is_left, Scalar number, Scalar by, const Type& type) {
  const auto bits = static_cast<int>(8 * itemsize(type.lane()));
  if (by.value() >= bits && !type.is_abstract) return {};
  const auto count = static_cast<int>(std::min(by.value(), 63.0));
  const WideInteger whole = whole_value(number);
  if (!is_left) return exactly(whole >> count);
  return by.value() > 63 && whole != 0 ? std::nullopt : exactly(whole * (WideInteger{1} << count));
}

MaybeNumber arithmetic(char symbol, Scalar left, Scalar right, const Type& type) {
  if (is_floating(type.lane())) {
    const double a = left.value();
    const double b = right.value();
    return symbol == '+'   ? a + b
           : symbol == '-' ? a - b
           : symbol == '*' ? a * b
           : symbol == '/' ? a / b
                           : std::fmod(a, b);
  }
  const WideInteger a = whole_value(left);
  const WideInteger b = whole_value(right);
  switch (symbol) {
    case '+': return wrapped(a + b, type);
    case '-': return wrapped(a - b, type);
    case '*': return wrapped(a * b, type);
    case '&': return exactly(a & b);
    case '|': return exactly(a | b);
    case '^': return exactly(a ^ b);
    default: return b == 0 ? std::nullopt : exactly(symbol == '/' ? a / b : a % b);
  }
}

bool compares(std::string_view symbol, Scalar a, Scalar b) {
  const bool is_float = a.kind() == Scalar::Kind::floating;
  const std::partial_ordering order = is_float ? a.value() <=> b.value() : whole_value(a) <=> whole_value(b);
  if (symbol == "!=") return std::is_neq(order);
  return std::is_eq(order) ? symbol.ends_with('=') : symbol[0] == (std::is_lt(order) ? '<' : '>');
}

// A matrix times a matrix or a vector, or a vector times a matrix. A matrix lies column by column.
Value product(const Value& a, const Value& b) {
  const bool is_row = a.type->kind == Kind::vector;
  const std::uint64_t inner = a.type->count;
  const std::uint64_t rows = a.type->numbers / inner;
  const bool has_columns = b.type->kind == Kind::matrix;
  if ((has_columns ? b.type->element->count : b.type->count) != inner) return {};
  const TypePtr scalar = innermost(a.type);
  const TypePtr column = vector_type(scalar, rows);
  const TypePtr type =
      has_columns ? sequence_type(is_row ? Kind::vector : Kind::matrix, column, b.type->count) : column;
  return computed(type, std::array{a, b}, [&](std::size_t i) {
    double sum = 0;
    for (std::size_t k = 0; k < inner; ++k) sum += a[k * rows + i % rows].value() * b[i / rows * inner + k].value();
    return sum;
  });
}

// As T(e) does it.
MaybeNumber cast(Scalar number, const Type& from, const Type& to) {
  // A float saturates at the last integer that it can hold too.
  if (from.holds(float32) && is_integer(to.lane()))
    number = std::min(number.value(), double{std::nextafter(static_cast<float>(highest_of(to.lane()).value()), 0.0F)});
  if (is_floating(from.lane()) || !is_integer(to.lane())) return cast_to(to.lane(), number);
  return from.is_abstract ? number : wrapped(whole_value(number), to);
}

std::string number_text(Scalar number, const Type& type) {
  if (type.holds(bool_)) return number.value() != 0 ? "true" : "false";
  if (is_floating(type.lane())) return text("{:#}", number.value());
  const WideInteger whole = whole_value(number);
  if (whole == INT64_MIN) return text("({} - 1)", INT64_MIN + 1);
  return whole > INT64_MAX ? text("{}lu", static_cast<std::uint64_t>(whole))
                           : text("{}", static_cast<std::int64_t>(whole));
}

}  // namespace

Value Value::part(const TypePtr& part_type, std::uint64_t first) const {
  if (!numbers) return {part_type};
  const auto own = std::span(*numbers).subspan(first, part_type->numbers);
  return {part_type, std::make_shared<const Numbers>(own.begin(), own.end())};
}

Value computed(const TypePtr& type, Values inputs, const std::function<MaybeNumber(std::size_t)>& make) {
  if (!type || type->numbers > max_constant_numbers || std::ranges::count(inputs, nullptr, &Value::numbers) > 0)
    return {type};
  Numbers numbers;
  bool fits = true;
  type->for_each_number(0, [&](DType dtype, std::uint64_t /*offset*/) {
    const MaybeNumber number = fits ? make(numbers.size()) : std::nullopt;
    fits = number && std::isfinite(number->value()) && (dtype == bool_ || fits_in(dtype, *number));
    if (number && fits) numbers.push_back(cast_to(dtype, *number));
  });
  return {type, fits ? std::make_shared<const Numbers>(std::move(numbers)) : nullptr};
}

Value literal_value(const Token& token) {
  if (token.kind == Token::Kind::word)
    return computed(scalar_type(bool_), {}, [&](std::size_t) { return token.is("true"); });
  std::string_view digits = token.text;
  const bool is_hex = digits.starts_with("0x") || digits.starts_with("0X");
  digits.remove_prefix(is_hex ? 2 : 0);
  bool is_float = digits.find_first_of(is_hex ? ".pP" : ".eE") != std::string_view::npos;
  // In hexadecimal, an f is a digit unless it follows an exponent.
  const bool takes_f = !is_hex || digits.find_first_of("pP") != std::string_view::npos;
  TypePtr type = abstract_type(is_float);
  for (const auto& [suffix, dtype] : {std::pair<std::string_view, DType>("lf", float64),
                                      {"li", int64},
                                      {"lu", uint64},
                                      {"f", float32},
                                      {"h", float16},
                                      {"i", int32},
                                      {"u", uint32}}) {
    if (!digits.ends_with(suffix) || (is_floating(dtype) ? !takes_f : is_float)) continue;
    digits.remove_suffix(suffix.size());
    type = scalar_type(dtype);
    is_float = is_floating(dtype);
    break;
  }
  return computed(type, {}, [&](std::size_t) -> MaybeNumber {
    double real = 0;
    std::uint64_t whole = 0;
    const char* first = std::to_address(digits.begin());
    const char* last = std::to_address(digits.end());
    const auto [end, error] =
        is_float ? platform::read_float(digits, real, is_hex) : std::from_chars(first, last, whole, is_hex ? 16 : 10);
    if (end != last || error != std::errc() || (!is_float && !is_hex && digits.size() > 1 && digits[0] == '0'))
      return {};
    return is_float ? Scalar(real) : Scalar(whole);
  });
}

Value converted(const Value& value, const TypePtr& scalar) {
  const TypePtr common = common_scalar(value.type, scalar);
  if (!common || common->code != innermost(scalar)->code) return {};
  if (!value.type->is_abstract) return value;
  return computed(with_scalar(value.type, common), {&value, 1}, [&](std::size_t i) { return value[i]; });
}

std::vector<Value> in_common(Values values) {
  TypePtr scalar = values.empty() ? nullptr : values[0].type;
  for (const Value& value : values) scalar = common_scalar(scalar, value.type);
  std::vector<Value> result;
  for (const Value& value : values) result.push_back(converted(value, scalar));
  return result;
}

Value constructed(const TypePtr& type, Values arguments) {
  if (type->is_open || type->has_atomic || type->kind == Kind::texture) return {};
  if (arguments.empty()) return computed(type, {}, [](std::size_t) { return 0; });
  const Value& first = arguments[0];
  if (arguments.size() == 1 && first.type && type->kind <= Kind::matrix && first.type->kind == type->kind &&
      first.type->count == type->count && first.type->numbers == type->numbers)
    return computed(type, arguments, [&](std::size_t i) { return cast(first[i], *first.type, *type); });
  Numbers all;
  for (std::size_t i = 0; i < arguments.size() && all.size() <= max_constant_numbers; ++i) {
    const TypePtr& wanted = i < type->members.size() ? type->members[i].type : type->element;
    const Value part = converted(arguments[i], wanted);
    const bool is_exact = type->kind >= Kind::array;
    if (!part.numbers || (is_exact ? part.type->code != wanted->code : part.type->kind > Kind::vector)) return {type};
    all.insert(all.end(), part.numbers->begin(), part.numbers->end());
  }
  const bool is_splat = type->kind == Kind::vector && all.size() == 1;
  if (!is_splat && all.size() != type->numbers) return {type};
  return computed(type, {}, [&](std::size_t i) { return all[is_splat ? 0 : i]; });
}

Value unary_value(const Token& symbol, const Value& operand) {
  if (!operand.type || !operand.type->is_scalar_or_vector()) return {operand.type};
  const Type& type = *operand.type;
  return computed(operand.type, {&operand, 1}, [&](std::size_t i) -> MaybeNumber {
    if (symbol.is("!") != type.holds(bool_)) return {};
    if (symbol.is("!")) return operand[i].value() == 0;
    if (is_floating(type.lane())) return symbol.is("-") ? MaybeNumber(-operand[i].value()) : std::nullopt;
    if (symbol.is("~")) return wrapped(whole_value(operand[i]) ^ -1, type);
    return type.holds(uint32) || type.holds(uint64) ? std::nullopt : wrapped(-whole_value(operand[i]), type);
  });
}

Value binary_value(std::string_view symbol, const Value& left, const Value& right) {
  if (!left.type || !right.type || std::max(left.type->kind, right.type->kind) > Kind::matrix) return {};
  const Token op{Token::Kind::symbol, symbol, 0};
  if (op.is_one_of("<< >>")) {
    const Value by = converted(right, scalar_type(uint32));
    if (!by.type || !is_integer(left.type->lane()) || by.type->count != left.type->count) return {};
    return computed(left.type, std::array{left, by},
                    [&](std::size_t i) { return shifted(op.is("<<"), left[i], by[i], *left.type); });
  }
  const std::vector<Value> both = in_common(std::array{left, right});
  const Value& a = both[0];
  const Value& b = both[1];
  if (!a.type) return {};
  const auto [least, most] = std::minmax(a.type->kind, b.type->kind);
  if (op.is("*") && most == Kind::matrix && least != Kind::scalar) return product(a, b);
  const TypePtr& type = a.type->kind == most ? a.type : b.type;
  const bool is_same = a.type->code == b.type->code;
  if (op.is_one_of("== != < > <= >=")) {
    if (!is_same || most == Kind::matrix) return {};
    return computed(with_scalar(type, scalar_type(bool_)), both,
                    [&](std::size_t i) { return compares(symbol, a[i], b[i]); });
  }
  const bool is_bool = type->holds(bool_);
  const bool is_allowed = op.is_one_of("&& ||")   ? is_bool && most == Kind::scalar
                          : op.is_one_of("& | ^") ? is_same && !is_floating(type->lane())
                          : most == Kind::matrix  ? (is_same ? op.is_one_of("+ -") : op.is("*"))
                                                  : !is_bool && (is_same || least == Kind::scalar);
  if (!is_allowed) return {};
  return computed(type, both, [&](std::size_t i) { return arithmetic(symbol[0], a[i], b[i], *type); });
}

Value dot_value(const Value& a, const Value& b) {
  const Value products = binary_value("*", a, b);
  if (!products.type || a.type->count != b.type->count || !products.type->is_scalar_or_vector()) return {};
  const TypePtr scalar = innermost(products.type);
  Value sum = products.part(scalar, 0);
  for (std::uint64_t i = 1; i < products.type->numbers; ++i) sum = binary_value("+", sum, products.part(scalar, i));
  return sum;
}

Value member_value(const Value& whole, std::string_view name) {
  if (!whole.type) return {};
  std::uint64_t first = 0;
  for (const Type::Member& member : whole.type->members) {
    if (member.name == name) return whole.part(member.type, first);
    first += member.type->numbers;
  }
  if (whole.type->kind != Kind::vector || name.size() > 4) return {};
  for (const std::string_view all : {"xyzw", "rgba"}) {
    const std::string_view letters = all.substr(0, whole.type->count);
    if (name.find_first_not_of(letters) != std::string_view::npos) continue;
    return computed(vector_type(whole.type->element, name.size()), {&whole, 1},
                    [&](std::size_t i) { return whole[letters.find(name[i])]; });
  }
  return {};
}

std::string literal_text(const Value& value) {
  if (!value.numbers || innermost(value.type)->kind != Kind::scalar) return "";
  const Type& type = *value.type;
  std::vector<std::string> parts;
  for (std::uint64_t i = 0; type.kind == Kind::array && i < type.count; ++i)
    parts.push_back(literal_text(value.part(type.element, i * type.element->numbers)));
  for (std::uint64_t i = 0; type.kind != Kind::array && i < type.numbers; ++i)
    parts.push_back(number_text(value[i], type));
  // Abstract types have no names.
  return text("{}({})", type.code.substr(0, type.is_abstract ? type.code.find_first_of("<A") : std::string::npos),
              join(parts));
}

}  // namespace wgx::wgsl
