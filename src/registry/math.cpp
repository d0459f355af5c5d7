// The elementwise functions.
#include "registry/registry.hpp"
#include "tensor/elementwise.hpp"
#include "wgx/elementwise.hpp"

namespace wgx::registry {
namespace {

Value run_op(ir::Op op, const Call& call) {
  std::array<std::optional<Argument>, ir::max_arity> arguments;
  std::array<const Argument*, ir::max_arity> pointers{};
  for (std::size_t i = 0; i < call.values.size(); ++i) pointers.at(i) = &arguments.at(i).emplace(call[i].argument());
  return apply(op, {pointers.data(), call.values.size()}, {}, call.device);
}

}  // namespace

void add_math(Table& t) {
  for (auto op = ir::Op{}; ir::is_public(op); op = static_cast<ir::Op>(static_cast<int>(op) + 1)) {
    const ir::OpInfo& row = ir::info(op);
    t.family = op < ir::Op::negative ? "operators" : "math";
    t.add(row.name, row.parameters, row.summary, std::vector(row.arity, Takes<Argument>::type()),
          Gives<Tensor>::annotation, [op](const Call& call) { return run_op(op, call); });
    t.last().is_ufunc = op != ir::Op::where;
  }
  const auto part = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x", summary, [=](const Tensor& x) { return function(x); });
  };
  part("real", "The real parts", real);
  part("imag", "The imaginary parts", imag);
  part("conj", "With the imaginary parts negated", conj);
  t.last().is_ufunc = true;
  t.add("clip", "x, min=None, max=None", "Kept between bounds; NaN wins",
        [](const Tensor& x, const std::optional<Argument>& min, const std::optional<Argument>& max) {
          return clip(x, min, max);
        });
  t.add("gelu", "x, approximate='none'", "x times the normal distribution function of x, or its 'tanh' form",
        [](const Tensor& x, const std::string& approximate) { return gelu(x, approximate); });
}

}  // namespace wgx::registry
