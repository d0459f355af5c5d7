#include "formula/functions.hpp"
#include "formula/indexing.hpp"
#include "tensor/elementwise.hpp"
#include "wgx/linear.hpp"

namespace wgx::detail {

using formula::Converter;

Value call(std::size_t function, const std::vector<Value>& values, const Device& device) {
  const formula::Function& found = formula::all_functions().at(function);
  if (values.size() != found.info.parameters.size())
    fail<ArgumentError>(found.info.name, "it takes {} arguments, not {}", found.info.parameters.size(), values.size());
  return found.run({found.info, values, device});
}

Tensor get_item(const Tensor& x, const Value& index) {
  return formula::indexed(x, {index, x.device(), "index", "an index"});
}

void set_item(Tensor& x, const Value& index, const Value& value) {
  const Device device = x.device();
  formula::assign_indexed(x, {index, device, "index", "an index"},
                          Converter(value, device, "index", "the value").argument());
}

void update(Tensor& x, std::string_view function, const Value& value) {
  const Device device = x.device();
  const Converter given(value, device, function, "the value");
  for (auto op = ir::Op{}; ir::is_public(op); op = static_cast<ir::Op>(static_cast<int>(op) + 1)) {
    if (ir::info(op).name == function) return static_cast<void>(wgx::update(x, op, given.argument(), function));
  }
  if (function != "matmul") fail<ArgumentError>(function, "it is no operator");
  x = as_replacement(x, matmul(x, given.tensor()), function);
}

}  // namespace wgx::detail
