// Operators and built-in functions that compilers or drivers get wrong, or less exact than the tensor functions.
#include <algorithm>

#include "core/strings.hpp"
#include "ir/op.hpp"
#include "shader/rewrite/writer.hpp"

namespace wgx::shader {
namespace {

// Compilers assume that NaN does not occur, but leave its bits alone.
std::string is_number(std::string_view x, DType dtype) {
  if (dtype == float64) return text("((bitcast<u64>({}) << 1u) <= 0xffe0000000000000lu)", x);
  return text("!is_nan(f32({}))", x);
}

// The body of a function that gives the bits of `x` as a type whose numbers have another size.
std::string resized_bits(const Type& from, const Type& to) {
  const auto part = [&](std::uint64_t i) { return from.numbers == 1 ? std::string("x") : text("x[{}]", i); };
  const std::uint64_t given = itemsize(from.lane());
  std::string body;
  for (std::uint64_t w = 0; w < from.size / 4; ++w) {
    body += text("let w{} = {};\n", w,
                 given == 2   ? text("pack2x16float(vec2f(vec2({}, {})))", part(2 * w), part(2 * w + 1))
                 : given == 4 ? text("bitcast<u32>({})", part(w))
                              : text("u32(bitcast<u64>({}) >> {})", part(w / 2), 32 * (w % 2)));
  }
  const std::string scalar = wgsl::scalar_type(to.lane())->code;
  std::vector<std::string> numbers;
  numbers.reserve(to.numbers);
  for (std::uint64_t i = 0; i < to.numbers; ++i) {
    numbers.push_back(to.holds(float16) ? text("f16(unpack2x16float(w{})[{}])", i / 2, i % 2)
                      : itemsize(to.lane()) == 4
                          ? text("bitcast<{}>(w{})", scalar, i)
                          : text("bitcast<{}>(u64(w{}) | (u64(w{}) << 32))", scalar, 2 * i, 2 * i + 1));
  }
  return text("{}return {}({});", body, to.code, join(numbers));
}

}  // namespace

std::string Writer::helper(const std::string& definition) {
  return helpers_.try_emplace(definition, text("wgx_helper{}", helpers_.size())).first->second;
}

std::string Writer::for_each_component(const TypePtr& type, const TypePtr& result, const std::string& body,
                                       const Texts& arguments) {
  const auto listed = [&](const auto& make) {
    Texts items;
    for (std::size_t k = 0; k < arguments.size(); ++k) items.push_back(make(k));
    return join(items);
  };
  const auto define = [&](const Type& of, const Type& gives, const std::string& code) {
    return helper(text("({}) -> {} {{ {} }}", listed([&](std::size_t k) { return text("x{}: {}", k, of.code); }),
                       gives.code, code));
  };
  std::string own = define(*innermost(type), *innermost(result), body);
  if (type->kind == Type::Kind::scalar) return text("{}({})", own, join(arguments));
  Texts components;
  for (std::size_t i = 0; i < type->count; ++i)
    components.push_back(text("{}({})", own, listed([&](std::size_t k) { return text("x{}[{}]", k, i); })));
  own = define(*type, *result, text("return {}({});", result->code, join(components)));
  return text("{}({})", own, listed([&](std::size_t k) { return text("{}({})", type->code, arguments[k]); }));
}

std::string Writer::operation(std::string_view symbol, const TypePtr& type, const std::string& a,
                              const std::string& b) {
  const wgsl::Token op{wgsl::Token::Kind::symbol, symbol, 0};
  const DType dtype = type->lane();
  if (op.is_one_of("<< >>")) {
    return text("{0}({1}) {2} ({3}({4}) & {3}({5}))", type->code, a, symbol,
                with_scalar(type, wgsl::scalar_type(uint32))->code, b, 8 * itemsize(dtype) - 1);
  }
  // Vulkan leaves these undefined for a divisor of 0, for overflow, and % for negative numbers.
  if (op.is_one_of("/ %") && !is_floating(dtype)) {
    return for_each_component(
        type, type,
        text("let size = {0}(u{1}(abs(x0)) {2} max(u{1}(abs(x1)), 1)); return select(size, 0 - size, {3});",
             innermost(type)->code, 8 * itemsize(dtype), symbol, op.is("%") ? "x0 < 0" : "(x0 < 0) != (x1 < 0)"),
        {a, b});
  }
  if (op.is_one_of("== != < > <= >=") && is_floating(dtype)) {
    return for_each_component(type, with_scalar(type, wgsl::scalar_type(bool_)),
                              text("return {}({} & {} & (x0 {} x1));", op.is("!=") ? "!" : "", is_number("x0", dtype),
                                   is_number("x1", dtype), op.is("!=") ? "==" : symbol),
                              {a, b});
  }
  return text("{} {} {}", a, symbol, b);
}

std::optional<std::string> Writer::exact_math(const Node& call) {
  if (!call.calls_built_in("acos acosh asin asinh atan atan2 atanh cos cosh exp exp2 log log2 pow sin sinh tan tanh "
                           "degrees radians"))
    return {};
  const TypePtr& type = type_of(call);
  const Texts arguments = expressions(call.arguments());
  if (call.token->is_one_of("degrees radians")) return text("(({}) * {}(1.0))", arguments[0], call.name());
  const bool is_long = type->holds(float64);
  std::string body;
  for (std::size_t k = 0; k < arguments.size(); ++k)
    body += text("let {} = {}(x{}); ", "ab"[k], is_long ? "f64_words" : "f32", k);
  const ir::OpInfo& op = *std::ranges::find(ir::op_table, call.name(), &ir::OpInfo::name);
  body += text("return {}({});", is_long ? "as_f64" : innermost(type)->code, op.wgsl(lane_of(type->lane())));
  return for_each_component(type, type, body, arguments);
}

std::optional<std::string> Writer::missing_built_in(const Node& call) {
  const TypePtr& type = facts(call).type;
  if (!type) return {};
  if (call.calls_built_in("subgroupElect") && call.arguments().empty()) return "(subgroupExclusiveAdd(1u) == 0u)";
  if (call.calls_built_in(
          "subgroupBroadcast subgroupShuffle subgroupShuffleDown subgroupShuffleUp subgroupShuffleXor quadBroadcast") &&
      call.arguments().size() == 2)
    return text("{}({}, u32({}))", call.name(), expression(call[1]), expression(call[2]));
  if (!call.calls_built_in("bitcast")) return {};
  const TypePtr from = concrete(facts(call[1]).type);
  if (from->numbers == type->numbers) return {};
  return text("{}({})", helper(text("(x: {}) -> {} {{\n{}\n}}", from->code, type->code, resized_bits(*from, *type))),
              expression(call[1]));
}

}  // namespace wgx::shader
