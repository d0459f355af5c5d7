// wgx._native. It promises nothing: python/wgx/ gives it its names, defaults and documentation.
#include "casts.hpp"

NB_MODULE(_native, module) {  // NOLINT(performance-unnecessary-value-param)
  module.attr("version") = std::string(wgx::version());
  native::bind_interpreter(module);
  native::bind_devices(module);
  native::bind_tensor(module);
  native::bind_functions(module);
  native::bind_indexing(module);
  native::bind_kernels(module);
  native::bind_operations(module);
  native::bind_video(module);
  native::bind_tracing(module);
  native::bind_observing(module);
}
