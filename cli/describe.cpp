// wgx info and wgx ops
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <iostream>

#include "commands.hpp"
#include "json.hpp"

namespace cli {
namespace {

Json limits_of(const wgx::DeviceInfo& device) {
  const wgx::DeviceLimits& limits = device.limits;
  if (device.backend == "cpu") return {{"max_buffer_bytes", limits.max_buffer_bytes}};
  return {{"max_buffer_bytes", limits.max_buffer_bytes},
          {"max_binding_bytes", limits.max_binding_bytes},
          {"max_storage_buffers", limits.max_storage_buffers},
          {"max_workgroup_bytes", limits.max_workgroup_bytes},
          {"max_workgroup_threads", limits.max_workgroup_threads},
          {"max_workgroups_per_axis", limits.max_workgroups_per_axis}};
}

// Empty if the default device does not exist, which is no reason to list nothing.
std::string default_id() {
  try {
    return wgx::default_device().info().id;
  } catch (const wgx::NoDeviceError&) {
    return "";
  }
}

std::string line_for(const auto& function) {
  std::vector<std::string> parameters;
  parameters.reserve(function.parameters.size());
  for (const auto& [name, default_value] : function.parameters)
    parameters.push_back(default_value ? name + "=" + *default_value : name);
  return fmt::format("  {:<44}  {}\n", fmt::format("{}({})", function.name, fmt::join(parameters, ", ")),
                     function.summary);
}

Json to_json(const std::vector<wgx::ParameterInfo>& parameters) {
  Json list = Json::array();
  for (const auto& [name, default_value] : parameters) {
    list.push_back({{"name", name}});
    if (default_value) list.back()["default"] = *default_value;
  }
  return list;
}

}  // namespace

void print_info(bool json) {
  const std::string chosen = default_id();
  const std::string advice = wgx::missing_gpu_advice();
  Json list = Json::array();
  for (const wgx::DeviceInfo& device : wgx::devices()) {
    const Json limits = limits_of(device);
    list.push_back({{"id", device.id},
                    {"name", device.name},
                    {"backend", device.backend},
                    {"kind", device.kind},
                    {"api", device.api},
                    {"driver", device.driver},
                    {"limits", limits},
                    {"features", device.features},
                    {"runtime", device.runtime},
                    {"has_matrix_units", device.has_matrix_units},
                    {"has_native_float64", device.has_native_float64}});
    if (json) continue;
    std::cout << fmt::format("{}: {}{}\n  {}, {}, {}\n", device.id, device.name,
                             device.id == chosen ? "  [default]" : "", device.kind, device.api, device.driver);
    for (const auto& limit : limits.items())
      std::cout << fmt::format("  {:<24} {}\n", limit.key(), limit.value().dump());
    if (!device.runtime.empty()) {
      std::cout << fmt::format("  {:<24} {}\n  {:<24} {}\n  {:<24} {}\n", "runtime", device.runtime, "matrix units",
                               device.has_matrix_units ? "yes" : "no", "float64",
                               device.has_native_float64 ? "native" : "as 32-bit words");
    }
    if (!device.features.empty())
      std::cout << fmt::format("  {:<24} {}\n", "features", fmt::join(device.features, ", "));
  }
  if (json) {
    std::cout << to_text({{"version", wgx::version()}, {"default", chosen}, {"devices", list}, {"advice", advice}}, 2)
              << '\n';
  } else if (!advice.empty()) {
    std::cout << "\nThere is no GPU. " << advice << '\n';
  }
}

void print_ops(bool json) {
  Json functions = Json::array();
  std::string lines;
  std::string family;
  for (const wgx::FunctionInfo& function : wgx::functions()) {
    functions.push_back({{"name", function.name},
                         {"family", function.family},
                         {"parameters", to_json(function.parameters)},
                         {"summary", function.summary}});
    if (function.family != family) lines += fmt::format("{}{}\n", family.empty() ? "" : "\n", function.family);
    family = function.family;
    lines += line_for(function);
  }
  Json operations = Json::array();
  lines += "\nnamed operations, for wgx run\n";
  for (const wgx::OperationInfo& operation : wgx::operations()) {
    operations.push_back({{"name", operation.name},
                          {"parameters", to_json(operation.parameters)},
                          {"outputs", operation.outputs},
                          {"summary", operation.summary}});
    lines += line_for(operation);
  }
  std::cout << (json ? to_text({{"functions", functions}, {"operations", operations}}, 2) + "\n" : lines);
}

}  // namespace cli
