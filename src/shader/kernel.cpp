#include "wgx/kernel.hpp"

#include "core/host_data.hpp"
#include "core/strings.hpp"
#include "device/device_state.hpp"
#include "platform/files.hpp"
#include "schedule/locked.hpp"
#include "shader/arrays.hpp"
#include "shader/attempt.hpp"
#include "shader/launch.hpp"
#include "wgx/async.hpp"
#include "wgx/make.hpp"

namespace wgx {
namespace {

using detail::Access;
using shader::Shader;
using shader::Variable;
using Kind = Variable::Kind;

constexpr const char* unnamed = "kernel";

shader::ShaderPtr read_shader(std::string_view source, const std::string& name, const shader::ShaderOptions& options) {
  shader::ShaderPtr shader = Shader::cached(source, name, options);
  for (const Variable* slot : shader->slots) {
    if (!slot->type)
      shader->module.fail_at(*slot->declaration,
                             "a kernel binds buffers; textures and samplers are for a frame filter");
  }
  return shader;
}

// `find` gives the shader. It is called inside, so that its errors enter the journal.
template <class Find>
void call(std::string_view name, Find find, const KernelArguments& given, const LaunchOptions& options,
          const detail::KernelState& kernel) {
  const StopScope scope(options.stop);
  shader::Placement placement(options.device ? options.device : kernel.options.device, name);
  for (const KernelArgument& argument : given) {
    const Tensor* tensor =
        Access::target(argument) != nullptr ? Access::target(argument) : shader::held<Tensor>(Access::input(argument));
    if (tensor != nullptr && Access::node(*tensor)) placement.add(*tensor);
  }
  const CpuFunction& cpu = options.cpu ? options.cpu : kernel.options.cpu;
  shader::Call(placement.device(), name).attempt(cpu && placement.all_on_host(), [&](const Device& device) {
    const shader::ShaderPtr shader = find();
    shader::launch({*shader, given, kernel.constants}, {options.threads, options.workgroups}, device, cpu);
  });
}

// Finds mistakes now, unless only the CPU function can run.
void compile(const detail::KernelState& kernel) {
  const Shader& shader = *kernel.shader;
  BackendPtr backend;
  try {
    backend = open(shader_device(kernel.options.device));
  } catch (const NoDeviceError&) {
    if (kernel.options.cpu) return;
    throw;
  }
  bool is_open = false;
  bool lacks_values = false;
  for (const Variable& variable : shader.variables) {
    if (variable.kind != Kind::override_ || !variable.used || kernel.constants.contains(variable.name)) continue;
    is_open = true;
    lacks_values = lacks_values || !variable.declaration->value().exists();
  }
  schedule::with_device(*backend, [&] {
    try {
      if (!lacks_values) return static_cast<void>(shader.pipeline(gpu::Backend::of(*backend), kernel.constants));
    } catch (const ShaderError&) {
      if (!is_open) throw;
    }
    shader.validate(gpu::Backend::of(*backend));
  });
}

}  // namespace

std::span<std::byte> CpuCall::find(const std::string& name, const detail::HostArray& as, bool writes) const {
  constexpr std::string_view function = "cpu function";
  const auto found = variables_.find(name);
  if (found == variables_.end()) {
    std::vector<std::string> known;
    known.reserve(variables_.size());
    for (const auto& [other, memory] : variables_) known.push_back(other);
    fail<ArgumentError>(function, "the shader uses no {}; it uses {}", quote(name), join(known));
  }
  const Memory& memory = found->second;
  if (writes && !memory.writable) fail<ArgumentError>(function, "the shader does not write {}", quote(name));
  if (as.type && memory.dtype && *as.type != *memory.dtype)
    fail<DTypeError>(function, "{} holds {}, not {}", quote(name), *memory.dtype, wgx::name(*as.type));
  if (memory.bytes.size() % as.item_bytes != 0)
    fail<ShapeError>(function, "{} has {} bytes, which is no whole number of {}", quote(name), memory.bytes.size(),
                     as.item_bytes);
  return memory.bytes;
}

void run_kernel(std::string_view source, const KernelArguments& arguments, const LaunchOptions& options) {
  call(unnamed, [&] { return read_shader(source, unnamed, {options.entry, options.bounds}); }, arguments, options, {});
}

Kernel::Kernel(std::string_view source, const KernelOptions& options) {
  auto state = std::make_shared<detail::KernelState>(detail::KernelState{std::string(source), options});
  if (options.name.empty()) state->options.name = unnamed;
  state->shader = read_shader(source, state->options.name, {options.entry, options.bounds});
  for (const auto& [name, value] : options.constants)
    state->constants[name] = override_value(*state->shader, name, value);
  compile(*state);
  state_ = std::move(state);
}

Kernel Kernel::load(const std::filesystem::path& path, const KernelOptions& options) {
  KernelOptions named = options;
  if (named.name.empty()) named.name = platform::to_text(path);
  return Kernel(shader::read_shader_file(path, unnamed), named);
}

void Kernel::operator()(const KernelArguments& arguments, const LaunchOptions& options) const {
  const auto find = [&] {
    if (options.entry.empty() && options.bounds.empty()) return state_->shader;
    const KernelOptions& own = state_->options;
    return read_shader(
        state_->source, own.name,
        {options.entry.empty() ? own.entry : options.entry, options.bounds.empty() ? own.bounds : options.bounds});
  };
  call(state_->options.name, find, arguments, options, *state_);
}

std::vector<VariableInfo> Kernel::variables() const {
  std::vector<VariableInfo> list;
  for (const Variable& variable : state_->shader->variables) {
    if (!variable.type) continue;
    const char* kind = variable.kind == Kind::storage   ? "storage"
                       : variable.kind == Kind::uniform ? "uniform"
                                                        : "override";
    list.push_back({variable.name, kind, variable.type->name, variable.group, variable.binding, variable.used,
                    variable.written, variable.type->dtype()});
  }
  return list;
}

Tensor Kernel::zeros(const std::string& name, std::int64_t count) const {
  const Shader& shader = *state_->shader;
  const auto found = std::ranges::find(shader.variables, name, &Variable::name);
  if (found == shader.variables.end() || found->kind != Kind::storage)
    shader.refuse(text("there is no storage buffer {}", quote(name)));
  const shader::ArrayForm form = shader::form_for(*found->type, count, shader.label);
  const auto own_count = static_cast<std::int64_t>(shader::element_count(*found->type, 0).value_or(1));
  if (!found->type->is_open && count != own_count)
    shader.refuse<ShapeError>(text("{} has a fixed count of {}, not {}", quote(name), own_count, count));
  return wgx::zeros(form.shape, {form.dtype, state_->options.device});
}

void detail::finish(const KernelArguments& arguments) {
  for (const KernelArgument& argument : arguments) {
    const Tensor* tensor = Access::target(argument);
    if (tensor != nullptr && Access::node(*tensor)) tensor->device().synchronize();
  }
}

}  // namespace wgx
