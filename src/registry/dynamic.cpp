#include "registry/registry.hpp"
#include "tensor/elementwise.hpp"
#include "wgx/linear.hpp"

namespace wgx::detail {

using registry::Converter;

std::vector<Signature> signatures() {
  std::vector<Signature> list;
  for (const registry::Function& function : registry::all_functions()) list.push_back(function.signature);
  return list;
}

Value call(std::size_t function, const std::vector<Value>& values, const Device& device) {
  const registry::Function& found = registry::all_functions().at(function);
  if (values.size() != found.signature.parameters.size())
    fail<ArgumentError>(found.signature.name, "it takes {} arguments, not {}", found.signature.parameters.size(),
                        values.size());
  return found(values, device);
}

Tensor get_item(const Tensor& x, const Value& index) {
  return x.index(Converter(index, x.device(), "index", "an index").index());
}

void set_item(Tensor& x, const Value& index, const Value& value) {
  const Device device = x.device();
  x.assign(Converter(index, device, "index", "an index").index(),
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
