#include "wgx/tune.hpp"

#include "core/strings.hpp"
#include "device/device_state.hpp"
#include "gpu/kernels/settings.hpp"
#include "named/contest.hpp"
#include "named/plan.hpp"
#include "named/tune_workloads.hpp"
#include "shader/inputs.hpp"
#include "wgx/stop.hpp"

namespace wgx {
namespace {

// Sets a part of a device's policy, and gives what it was.
int exchange(backend::Backend& backend, const gpu::Setting& setting, int value) {
  const std::scoped_lock lock(backend.runtime().mutex);
  return std::exchange(setting.field(gpu::Backend::of(backend).policy), value);
}

TuneResult tune_setting(const gpu::Setting& setting, int runs, const Device& device,
                        const std::function<void()>& step) {
  const BackendPtr backend = open(device);
  const named::Workload workload = named::tune_workload(setting, device);
  const int before = exchange(*backend, setting, setting.values[0]);
  const auto work = [&](int value) {
    exchange(*backend, setting, value);
    std::vector<Tensor> results = workload();
    compute(results);
    return results;
  };
  try {
    TuneResult result = named::decide({setting.title(), setting.values, runs, work, before, step}, device);
    exchange(*backend, setting, result.best);
    state_of(device).tuning.keep({{setting.key(), result.best}});
    return result;
  } catch (...) {
    exchange(*backend, setting, before);
    throw;
  }
}

std::function<void()> counter(const Progress& progress, std::size_t total) {
  return [progress, total, done = std::make_shared<std::size_t>(0)] {
    if (progress) progress(++*done, total);
  };
}

}  // namespace

TuneResult autotune(const Operation& operation, const Inputs& inputs, const AutotuneOptions& options) {
  const StopScope scope(options.stop);
  const std::string& name = detail::Access::name(operation);
  const named::DefinitionPtr definition = named::definition_of(operation);
  if (definition->tuning_key.empty())
    fail<ArgumentError>("autotune", "{} is a {} operation, and only a declaration has a workgroup size to tune",
                        quote(name), definition->form);
  if (std::ranges::any_of(options.workgroup_sizes, [](int size) { return size < 1; }))
    fail<ArgumentError>("autotune", "a workgroup size is at least 1");

  Inputs placed = named::checked_inputs(name, *definition, inputs);
  shader::Placement placement(options.device, "autotune");
  for (const auto& [key, input] : placed) {
    if (const auto* tensor = shader::held<Tensor>(input)) placement.add(*tensor);
  }
  const Device device = shader_device(placement.device());
  // Arrays are uploaded once, so that only the kernel is timed.
  for (const shader::Variable& variable : definition->shader->variables) {
    const auto found = placed.find(variable.name);
    if (found != placed.end() && variable.kind == shader::Variable::Kind::storage &&
        shader::held<Scalar>(found->second) == nullptr)
      found->second = contiguous(shader::to_tensor(found->second, device, name, variable.name));
  }
  const RunOptions run_options{.shape = options.shape};
  const auto work = [&](int size) { return definition->run({name, placed, run_options, device, size}); };
  TuneResult result = named::decide({"workgroup_size", options.workgroup_sizes, options.runs, work, std::nullopt,
                                     counter(options.progress, options.workgroup_sizes.size())},
                                    device);
  state_of(device).tuning.keep({{definition->tuning_key, result.best}});
  return result;
}

std::vector<TuneResult> tune(const TuneOptions& options) {
  const StopScope scope(options.stop);
  const Device device = options.device ? *options.device : default_device();
  std::vector<std::string> routines;
  std::vector<const gpu::Setting*> chosen;
  std::size_t total = 0;
  for (const gpu::Setting& setting : gpu::settings()) {
    if (routines.empty() || routines.back() != setting.routine) routines.emplace_back(setting.routine);
    if (!options.routines.empty() && std::ranges::count(options.routines, setting.routine) == 0) continue;
    if (setting.name == "largest_unit_tile" && !device.info().has_matrix_units) continue;
    chosen.push_back(&setting);
    total += setting.values.size();
  }
  for (const std::string& routine : options.routines) {
    if (std::ranges::count(routines, routine) == 0)
      fail<ArgumentError>("tune", "there is no routine {}; there are {}", quote(routine), join(routines));
  }
  if (is_cpu(device)) return {};
  const std::function<void()> step = counter(options.progress, total);
  std::vector<TuneResult> results;
  results.reserve(chosen.size());
  for (const gpu::Setting* setting : chosen) results.push_back(tune_setting(*setting, options.runs, device, step));
  return results;
}

}  // namespace wgx
