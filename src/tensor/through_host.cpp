// Factorisations that a GPU hands to the CPU back end.
#include "device/device_state.hpp"
#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {

Nodes decompose(ir::Factor how, BoundInputs inputs) {
  const Device device = device_of(*inputs[0]->backend);
  detail::DeviceState& state = state_of(device);
  const std::string function = text("linalg.{}", name(how.kind));
  const std::string_view why =
      how.kind >= ir::Factor::Kind::eigh ? "GPUs have no kernel for it" : "a panel of it is larger than one binding";
  if (state.options.fallback == Fallback::never)
    fail<ArgumentError>(function, "{}, and this device never falls back; move the matrix to \"cpu\"", why);
  state.journal.add_failure(function, why, true);
  log_message(LogLevel::info, text("{} runs on the CPU, because {}", function, why));

  const ir::Primitive primitive = how;
  const ir::Types types = schedule::Call{primitive, inputs, inputs[0]->backend}.results();
  std::vector<NodePtr> wide;
  for (const NodePtr& input : inputs)
    wide.push_back(as_dtype(node_of(to_device(wrap(input), "cpu"), function), promoted(input->dtype, float64)));
  how.through_host = false;
  Nodes results = wgx::bind(how, std::vector<schedule::Input>(wide.begin(), wide.end()));
  for (std::size_t i = 0; i < results.size(); ++i)
    results[i] = node_of(to_device(astype(wrap(results[i]), types[i].dtype), device), function);
  return results;
}

}  // namespace wgx
