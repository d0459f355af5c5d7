#include "gpu/launch.hpp"

#include "gpu/windows.hpp"

namespace wgx::gpu {

Launch::Launch(Backend& backend, std::string_view path, std::string_view name, backend::Box& box,
               const Expression& expression, wgsl::Walk::Options options)
    : backend_(backend), path_(path), name_(name), expression_(expression), walk_(box, expression, options) {
  constexpr std::size_t usual = 8;
  settings_.reserve(usual);
  bindings_.reserve(usual);
  bindings_.push_back(bind(box.operands.back(), backend.limits()));
  for (std::size_t i = 0; i + 1 < box.operands.size(); ++i) {
    if (box.operands[i].storage == nullptr) continue;
    const webgpu::Binding binding = bind(box.operands[i], backend.limits());
    if (walk_.has_binding(i)) bindings_.push_back(binding);
  }
  walk_.add_parameters(parameters_);
}

Launch& Launch::set(const char* name, std::int64_t value, int index) {
  settings_.push_back({name, index, value});
  return *this;
}

std::int64_t Launch::add_binding(const webgpu::Binding& binding) {
  bindings_.push_back(binding);
  return std::ssize(bindings_) - 1;
}

std::shared_ptr<const webgpu::Pipeline> Launch::pipeline() {
  thread_local std::string key;
  key.assign(path_).append(name_).append(1, static_cast<char>(settings_.size()));
  for (const Setting& setting : settings_)
    key.append(reinterpret_cast<const char*>(&setting.value), sizeof(setting.value));
  walk_.add_key(key);
  if (auto found = backend_.pipelines().find(key)) return found;

  wgsl::Settings settings;
  for (const auto& [name, index, value] : settings_)
    settings.set(name + (index < 0 ? "" : std::to_string(index)), value);
  return backend_.pipelines().compile(
      key, expression_.program.title(name_),
      wgsl::link(wgsl::expand(path_, settings) + "\n" + walk_.source()) + "\n" + parameters_.declaration(),
      bindings_.size(), parameters_.words().size());
}

void Launch::run(std::int64_t workgroups, std::int64_t weight) {
  backend_.dispatch({.pipeline = pipeline(),
                     .bindings = bindings_,
                     .parameters = parameters_.words(),
                     .workgroups = static_cast<std::uint64_t>(workgroups),
                     .weight = static_cast<std::uint64_t>(weight)});
}

}  // namespace wgx::gpu
