// A trace as text, and what the passes make of it.
#include "support/array.hpp"
#include "transform/simplify.hpp"
#include "transform/trace.hpp"

namespace test {
namespace {

using namespace wgx;

ir::Function traced(const std::function<Tensor(const Tensor&)>& body, const Tensor& input) {
  transform::Tracer tracer;
  const Tensor result = body(input);
  const ir::Variable output = tracer.variable_of(detail::Access::node(result));
  ir::Function function = tracer.take().traced.function;
  function.outputs = {output};
  return function;
}

TEST(Trace, PrintsItsEquationsAndRunsNothing) {
  const Tensor weight = asarray({1.0, 2.0, 3.0});
  const auto body = [&](const Tensor& x) { return sum(tanh(x) * weight, 1, {.keepdims = true}); };
  std::string listing;
  EXPECT_EQ(counted([&] { listing = to_string(traced(body, zeros({2, 3}))); }).dispatches, 0);
  EXPECT_EQ(listing,
            "function(%0: float32(2, 3), %2: float32(3,))\n"
            "  %1: float32(2, 3) = elementwise[op=tanh](%0)\n"
            "  %3: float32(2, 3) = view[layout=(0, 1) from 0](%2)\n"
            "  %4: float32(2, 3) = elementwise[op=multiply](%1, %3)\n"
            "  %5: float32(2,) = reduce[reduction=sum, axes=2, again=false](%4)\n"
            "  %6: float32(2, 1) = view[layout=(1, 1) from 0](%5)\n"
            "  return %6\n");
}

TEST(Passes, DropDeadAndRepeatedWorkAndFoldConstants) {
  const auto body = [](const Tensor& x) {
    const Tensor unused = sort(x);
    const Tensor six = full({}, 2, {int32}) * 3;
    const Tensor first = cumsum(x, 0, {.dtype = int32});
    return (first + cumsum(reshape(x, 4), 0, {.dtype = int32})) * six;
  };
  const ir::Function simpler = transform::without_dead_work(transform::without_repeated_work(traced(body, arange(4))));
  std::vector<std::string> titles;
  titles.reserve(simpler.equations.size());
  for (const ir::Equation& equation : simpler.equations)
    titles.push_back(ir::to_string(equation.primitive).substr(0, 18));
  EXPECT_EQ(titles, (std::vector<std::string>{"scan[reduction=sum", "elementwise[op=add", "fill[bits=6]",
                                              "elementwise[op=mul"}));
}

}  // namespace
}  // namespace test
