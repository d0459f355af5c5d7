// The rule of ir::Shader: running a shader, or its CPU function, on arrays that are on its device.
#include <algorithm>

#include "core/strings.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "shader/arrays.hpp"
#include "shader/grid.hpp"
#include "shader/launch.hpp"

namespace wgx::shader {
namespace {

using Kind = Variable::Kind;

constexpr std::uint64_t binding_alignment = 256;

NodePtr for_reading(const NodePtr& node) {
  const NodePtr data = schedule::dense(node);
  return data->layout.offset * itemsize(data->dtype) % binding_alignment == 0 ? data : schedule::writable(data);
}

NodePtr for_writing(const NodePtr& node) {
  if (!is_zeros(*node)) return schedule::writable(node);
  // That takes no dispatch.
  NodePtr zeros = schedule::empty(node->backend, *node);
  if (zeros->bytes() > 0)
    schedule::with_device(*node->backend, [&] { node->backend->runtime().fill_with_zeros(*zeros->storage); });
  return zeros;
}

// For each input, the data that the shader gets.
std::vector<NodePtr> arrays_for(const ir::Shader& launch, const schedule::Call& call) {
  std::vector<NodePtr> arrays(call.inputs.size());
  // Readers come first: each holds its data, so a tensor that is also written is copied, and they see the old values.
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (std::ranges::count(launch.written, i) == 0) arrays[i] = for_reading(call.inputs[i]);
  }
  for (const std::size_t i : launch.written) arrays[i] = for_writing(call.inputs[i]);
  return arrays;
}

// What is written depends on the indices that any array depends on. The caller holds the mutex.
void pass_tickets_on(const ir::Shader& launch, const std::vector<NodePtr>& arrays) {
  for (const std::size_t i : launch.written) {
    for (const NodePtr& other : arrays) arrays[i]->tickets.add(other->tickets);
  }
}

bool has_no_threads(const ir::Shader& launch) {
  return launch.elements == 0 && launch.threads.empty() && launch.workgroups.empty();
}

Twins twins_of(const Shader& shader, const ir::Shader& launch, const gpu::Backend& backend) {
  Twins twins;
  for (std::size_t later = 0; later < launch.arrays.size(); ++later) {
    const std::size_t earlier =
        std::ranges::find(launch.arrays, launch.arrays[later].input, &ir::Shader::Array::input) - launch.arrays.begin();
    if (earlier == later) continue;
    const Variable& a = *shader.slots[earlier];
    const Variable& b = *shader.slots[later];
    if (a.type->code == b.type->code) {
      twins[later] = earlier;
    } else if (const webgpu::Capabilities& has = backend.runtime().context().capabilities(); !has.aliases_writes) {
      shader.refuse(text(
          "{} and {} are both written and are the same memory, which the runtime {} only allows if they have one type",
          quote(a.name), quote(b.name), has.info.runtime));
    }
  }
  return twins;
}

std::vector<NodePtr> run_on_gpu(const Shader& shader, const ir::Shader& launch, const schedule::Call& call) {
  gpu::Backend& backend = gpu::Backend::of(*call.backend);
  std::shared_ptr<const webgpu::Pipeline> pipeline;
  const Twins twins = twins_of(shader, launch, backend);
  schedule::with_device(backend, [&] { pipeline = shader.pipeline(backend, launch.overrides, twins); });
  std::vector<NodePtr> arrays = arrays_for(launch, call);
  if (has_no_threads(launch)) return arrays;

  Resources resources;
  resources.buffers.reserve(launch.arrays.size() + 1);
  resources.uniforms.reserve(shader.slots.size() - launch.arrays.size() + 1);
  for (const Variable* slot : shader.slots) {
    if (slot->kind == Kind::uniform) resources.uniforms.emplace_back(launch.uniforms[slot - shader.variables.data()]);
    if (slot->kind != Kind::storage) continue;
    const auto [input, bytes] = launch.arrays[resources.buffers.size()];
    check_binding(backend, shader, *slot, bytes);
    resources.add_buffer(*slot, *arrays[input], bytes);
  }
  // With nothing written, no read would tell of a fault.
  backend::Tickets unread;
  backend::Tickets& tickets = launch.written.empty() ? unread : arrays[launch.written[0]]->tickets;
  Printed printed;
  schedule::with_device(backend, [&] {
    std::vector<std::shared_ptr<backend::Storage>> unused;
    for (const auto& [later, earlier] : twins)
      resources.buffers[later] =
          webgpu::Binding::whole(*unused.emplace_back(backend.allocate(shader.slots[later]->type->size)));
    printed = dispatch(backend, shader, pipeline, {launch.threads, launch.workgroups, launch.elements},
                       std::move(resources), tickets);
    pass_tickets_on(launch, arrays);
    unread.send();
  });
  show_printed(backend, shader, printed);
  unread.check();
  return arrays;
}

std::vector<NodePtr> run_on_cpu(const Shader& shader, const ir::Shader& launch, const schedule::Call& call) {
  const CpuFunction& function = *static_cast<const CpuFunction*>(launch.cpu_function.get());
  std::vector<NodePtr> arrays = arrays_for(launch, call);
  schedule::with_device(*call.backend, [&] { pass_tickets_on(launch, arrays); });
  std::vector<std::vector<std::byte>> small(shader.variables.size());
  std::vector<std::span<std::byte>> memory(shader.variables.size());
  // Storage variables are the first slots.
  for (std::size_t i = 0; i < launch.arrays.size(); ++i) {
    if (!has_no_threads(launch)) check_size(shader, *shader.slots[i], launch.arrays[i].bytes);
    memory[shader.slots[i] - shader.variables.data()] = {host_memory(*arrays[launch.arrays[i].input]),
                                                         static_cast<std::size_t>(launch.arrays[i].bytes)};
  }
  const wgsl::Analysis known(shader.module, launch.overrides);
  std::map<std::string, CpuCall::Memory> named;
  for (const auto& [name, target] : shader.targets) {
    const Variable& variable = shader.variables[target.variable];
    if (!variable.used || !variable.type || target.ambiguous) continue;
    std::vector<std::byte>& bytes = small[target.variable];
    if (variable.kind == Kind::override_) {
      bytes.resize(8);
      const auto& numbers = known[*variable.declaration].numbers;
      if (!numbers) shader.module.fail_at(*variable.declaration, "this has no value that its type can hold");
      encode(shader, target, *numbers, bytes.data());
    } else if (bytes.empty()) {
      bytes = launch.uniforms[target.variable];
    }
    const std::span<std::byte> whole = variable.kind == Kind::storage ? memory[target.variable] : bytes;
    const std::span<std::byte> rest = whole.subspan(std::min<std::uint64_t>(target.offset, whole.size()));
    const DType dtype = target.type->dtype().value_or(bool_);
    named[name] = {target.type->is_open ? rest : rest.first(std::min<std::uint64_t>(target.type->size, rest.size())),
                   target.type->holds(bool_) ? uint32
                   : dtype == bool_          ? std::nullopt
                                             : std::optional(dtype),
                   variable.written, target.type->kind == Type::Kind::scalar};
  }
  function(CpuCall(std::move(named)));
  return arrays;
}

}  // namespace

bool is_zeros(const schedule::Node& node) {
  const std::scoped_lock lock(node.backend->runtime().mutex);
  return node.kind == schedule::Node::Kind::scalar && node.bits == 0;
}

schedule::Nodes Shader::run(const ir::Shader& launch, const schedule::Call& call) const {
  std::vector<NodePtr> arrays = (launch.cpu_function ? run_on_cpu : run_on_gpu)(*this, launch, call);
  schedule::Nodes outputs;
  for (const std::size_t i : launch.written) outputs.push_back(std::move(arrays[i]));
  return outputs;
}

}  // namespace wgx::shader
