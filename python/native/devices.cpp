// Devices, and what they report.
#include <nanobind/operators.h>
#include <nanobind/stl/filesystem.h>

#include "casts.hpp"
#include "wgx/detail/dawn.hpp"

namespace native {
namespace {

nb::dict describe(const wgx::DeviceInfo& info) {
  const wgx::DeviceLimits& l = info.limits;
  nb::dict all =
      fields(WGX_FIELD(info, id), WGX_FIELD(info, name), WGX_FIELD(info, backend), WGX_FIELD(info, kind),
             WGX_FIELD(info, api), WGX_FIELD(info, driver), WGX_FIELD(info, features), WGX_FIELD(info, runtime),
             WGX_FIELD(info, has_matrix_units), WGX_FIELD(info, has_native_float64));
  all["limits"] = fields(WGX_FIELD(l, max_buffer_bytes), WGX_FIELD(l, max_binding_bytes),
                         WGX_FIELD(l, max_storage_buffers), WGX_FIELD(l, max_workgroup_bytes),
                         WGX_FIELD(l, max_workgroup_threads), WGX_FIELD(l, max_workgroups_per_axis));
  return all;
}

nb::dict describe(const wgx::Counters& c) {
  return fields(WGX_FIELD(c, dispatches), WGX_FIELD(c, submits), WGX_FIELD(c, compiles), WGX_FIELD(c, bytes_uploaded),
                WGX_FIELD(c, bytes_downloaded), WGX_FIELD(c, peak_bytes), WGX_FIELD(c, fallbacks),
                WGX_FIELD(c, live_bytes), WGX_FIELD(c, pooled_bytes));
}

nb::dict describe(const wgx::KernelProfile& k) {
  return fields(WGX_FIELD(k, name), WGX_FIELD(k, source), WGX_FIELD(k, launches), WGX_FIELD(k, bytes),
                WGX_FIELD(k, seconds));
}

nb::dict describe(const wgx::CallRecord& c) {
  return fields(WGX_FIELD(c, name), WGX_FIELD(c, calls), WGX_FIELD(c, failures), WGX_FIELD(c, fallbacks),
                WGX_FIELD(c, seconds));
}

nb::dict describe(const wgx::Failure& f) {
  return fields(WGX_FIELD(f, name), WGX_FIELD(f, message), WGX_FIELD(f, time), WGX_FIELD(f, fell_back));
}

template <class T>
nb::list describe(const std::vector<T>& items) {
  nb::list all;
  for (const T& item : items) all.append(describe(item));
  return all;
}

// Enums come as their numbers.
wgx::Device from_options(const std::string& name, const nb::dict& given) {
  wgx::DeviceOptions options{.device = name};
  const auto set = [&]<class T>(const char* key, T& field) {
    if (!given.contains(key)) return;
    if constexpr (std::is_enum_v<T>) {
      field = static_cast<T>(nb::cast<int>(given[key]));
    } else if (!nb::try_cast(given[key], field)) {
      throw wgx::ArgumentError(
          std::string("[device] ").append(key).append(" cannot be ").append(nb::repr(given[key]).c_str()));
    }
  };
#define WGX_SET(name) set(#name, options.name)
  WGX_SET(baseline_limits);
  WGX_SET(max_binding_bytes);
  WGX_SET(max_buffer_bytes);
  WGX_SET(max_pool_bytes);
  WGX_SET(max_memory_bytes);
  WGX_SET(power_preference);
  WGX_SET(graphics_api);
  WGX_SET(workgroup_size);
  WGX_SET(fallback);
  WGX_SET(cache_dir);
  WGX_SET(runtime);
#undef WGX_SET
  return unlocked([&] { return wgx::Device(options); });
}

nb::dict inspect(const wgx::Device& device) {
  const wgx::Inspection seen = unlocked([&] { return wgx::inspect(device); });
  nb::dict all = fields(WGX_FIELD(seen, operations));
  all["counters"] = describe(seen.counters);
  all["calls"] = describe(seen.calls);
  all["failures"] = describe(seen.failures);
  return all;
}

}  // namespace

void bind_devices(nb::module_& module) {
  using wgx::Device;
  nb::class_<Device>(module, "Device")
      .def(nb::self == nb::self)  // NOLINT(misc-redundant-expression)
      .def("info", [](const Device& device) { return describe(device.info()); })
      .def(
          "status", [](const Device& device) { return static_cast<int>(device.status()); }, WithoutGil())
      .def("counters", [](const Device& device) { return describe(unlocked([&] { return device.counters(); })); })
      .def("inspect", inspect)
      .def("reset_counters", &Device::reset_counters, WithoutGil())
      .def("synchronize", &Device::synchronize, WithoutGil())
      .def("close", &Device::close, WithoutGil())
      .def("start_profile", &Device::start_profile, WithoutGil())
      .def("stop_profile", &Device::stop_profile, WithoutGil());
  nb::class_<wgx::Profile>(module, "Profile")
      .def(nb::init())
      .def("kernels", [](const wgx::Profile& profile) { return describe(profile.kernels); })
      .def("steps", [](const wgx::Profile& profile) { return describe(profile.steps); })
      .def("table", &wgx::Profile::table)
      .def("save_trace", &wgx::Profile::save_trace, WithoutGil());
  module.def("named_device", [](const std::string& name) { return Device(name); }, WithoutGil());
  module.def("new_device", from_options);
  module.def("devices", [] { return describe(unlocked(wgx::devices)); });
  module.def("default_device", wgx::default_device, WithoutGil());
  module.def("set_default_device", [](const wgx::Device& device) {
    unlocked([&] { wgx::set_default_device(device); });
    ++defaults_version;
  });
  module.def("shader_device", wgx::shader_device, nb::arg().none(), WithoutGil());
  module.def("synchronize", wgx::synchronize, WithoutGil());
  module.def("set_dawn_library", wgx::detail::set_dawn_library);
}

}  // namespace native
