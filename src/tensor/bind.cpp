#include "tensor/bind.hpp"

#include <utility>

#include "schedule/schedule.hpp"

namespace wgx {
namespace {

thread_local Recorder* recorder = nullptr;

}  // namespace

Recorder::Recorder() : outer_(std::exchange(recorder, this)) {}
Recorder::~Recorder() { recorder = outer_; }
Recorder* Recorder::current() { return recorder; }

Recorder::Pause::Pause() : paused_(std::exchange(recorder, nullptr)) {}
Recorder::Pause::~Pause() { recorder = paused_; }

Nodes bind(const ir::Primitive& primitive, BoundInputs inputs, const BackendPtr& backend) {
  const schedule::Call call{primitive, inputs, backend};
  if (recorder != nullptr) return recorder->record(call);

  const auto* elementwise = std::get_if<ir::Elementwise>(&primitive);
  bool has_complex = elementwise != nullptr && is_complex(elementwise->dtype);
  for (const schedule::Input& input : inputs) {
    if (input->is_traced) schedule::require_value(*input, title(primitive));
    has_complex = has_complex || is_complex(input->dtype);
  }
  if (has_complex) {
    if (Nodes lowered = lower_complex(primitive, inputs); !lowered.empty()) return lowered;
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
