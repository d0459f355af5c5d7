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
  // Vulkan leaves it undefined for negative numbers.
  if (op.is("%") && kind_of(dtype) == DTypeKind::signed_) {
    return for_each_component(
        type, type,
        text("let rest = i{0}(u{0}(abs(x0)) % u{0}(abs(x1))); return select(rest, -rest, x0 < 0);",
             8 * itemsize(dtype)),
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

}  // namespace wgx::shader
