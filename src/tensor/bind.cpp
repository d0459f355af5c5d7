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
  SmallVector<const ir::Type*, ir::max_arity> types;
  for (const schedule::Input& input : inputs) types.push_back(&*input);
  const ir::Types results = ir::infer(primitive, types);
  const schedule::Call call{inputs, results, backend};
  if (recorder != nullptr) return recorder->record(primitive, call);

  for (const schedule::Input& input : inputs) {
    if (input->is_traced) schedule::require_value(*input, title(primitive));
  }
  Nodes outputs = schedule::run(primitive, call);
  if (outputs.size() == results.size()) return outputs;
  const auto decomposed = [&](const auto& routine) -> Nodes {
    if constexpr (requires { decompose(routine, inputs); }) return decompose(routine, inputs);
    fail<Error>(routine.title, "this device cannot run it");
  };
  return std::visit(decomposed, primitive);
}

}  // namespace wgx
