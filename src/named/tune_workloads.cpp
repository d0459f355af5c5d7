#include "named/tune_workloads.hpp"

#include "wgx/conv.hpp"
#include "wgx/count.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/linear.hpp"
#include "wgx/make.hpp"
#include "wgx/nets.hpp"
#include "wgx/order.hpp"
#include "wgx/reduce.hpp"
#include "wgx/scan.hpp"
#include "wgx/take.hpp"
#include "wgx/views.hpp"

namespace wgx::named {

Workload tune_workload(const gpu::Setting& setting, const Device& device) {
  using Tensors = std::vector<Tensor>;
  // Larger than a GPU's caches, as far as the device has room. A software adapter is slow whatever it is given.
  const DeviceInfo& info = device.info();
  std::int64_t side = info.kind == "software" ? 256 : info.kind == "discrete" ? 8192 : 2048;
  while (side > 64 && std::cmp_greater(8 * side * side, info.limits.max_buffer_bytes)) side /= 2;
  const auto random = [&](const Shape& shape) { return contiguous(uniform(shape, 1, 0, {.device = device}) - 0.5); };

  const std::string_view routine = setting.routine;
  if (routine == "matmul") {
    const DType dtype = setting.name == "largest_unit_tile" ? float16 : float32;
    return [x = contiguous(astype(random({side / 2, side / 2}), dtype))] { return Tensors{matmul(x, x)}; };
  }
  if (routine == "sort") return [x = random(side * side / 8)] { return Tensors{argsort(x)}; };
  if (routine == "conv") {
    const bool depthwise = setting.name == "direct_rows";
    const std::int64_t channels = std::min<std::int64_t>(side / 16, 256);
    const Tensor x = random({depthwise ? side / 256 + 1 : 1, channels, 56, 56});
    return [=, weight = random({channels, depthwise ? 1 : channels, 3, 3})] {
      return Tensors{conv2d(x, weight, {.padding = 1, .groups = depthwise ? channels : 1})};
    };
  }
  const Tensor x = random({side, side / 2});
  if (routine == "map") return [x] { return Tensors{x * 2 + 1}; };
  if (routine == "transpose") return [x] { return Tensors{contiguous(x.T())}; };
  if (routine == "reduce") return [x] { return Tensors{sum(abs(x)), max(x, 0), max(x, 1)}; };
  if (routine == "histogram") return [x] { return Tensors{histogram(x, {.range = {-0.5, 0.5}}).counts}; };
  if (routine == "softmax")
    return [rows = reshape(x, {-1, std::min<std::int64_t>(side, 1024)})] { return Tensors{softmax(rows, -1)}; };
  if (routine == "scan") return [counts = contiguous(astype(x * 10, int32))] { return Tensors{cumsum(counts)}; };
  return [x, rows = contiguous(arange(side, {.device = device}) * 7919 % side)] { return Tensors{embedding(x, rows)}; };
}

}  // namespace wgx::named
