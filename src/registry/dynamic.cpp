#include "core/fail.hpp"
#include "registry/registry.hpp"
#include "wgx/linear.hpp"

namespace wgx::detail {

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

}  // namespace wgx::detail
