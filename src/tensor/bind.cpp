#include "tensor/bind.hpp"

#include <utility>

#include "schedule/schedule.hpp"

namespace wgx {
namespace {

thread_local Recorder* recorder = nullptr;

}  // namespace

Recorder::Recorder() : outer_(std::exchange(recorder, this)) {}
Recorder::~Recorder() { recorder = outer_; }

Nodes bind(const ir::Primitive& primitive, BoundInputs inputs, const BackendPtr& backend) {
  const schedule::Call call{primitive, inputs, backend};
  if (recorder != nullptr) return recorder->record(call);

  for (const schedule::Input& input : inputs) {
    if (input->is_traced) schedule::require_value(*input, title(primitive));
  }
  Nodes outputs = schedule::run(call);
  if (!outputs.empty()) return outputs;
  const auto decomposed = [&](const auto& routine) -> Nodes {
    if constexpr (requires { decompose(routine, inputs); }) return decompose(routine, inputs);
    return {};
  };
  return std::visit(decomposed, primitive);
}

}  // namespace wgx
