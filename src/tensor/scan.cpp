#include "wgx/scan.hpp"

#include "schedule/routines.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using backend::Reduction;

Tensor scanned(Reduction reduction, const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  const backend::Scan scan{.reduction = reduction, .exclusive = options.exclusive, .reverse = options.reverse};
  refuse_inside_map(scan.name());
  NodePtr node = node_of(x, scan.name());
  if (node->shape.empty()) node = schedule::reshape(node, {1});
  const auto along = axis ? std::optional(resolve_axis(*axis, node->shape.size(), scan.name())) : std::nullopt;
  const bool widens = reduction < Reduction::min;
  if (widens && node->dtype == bool_) node = as_dtype(node, int32);
  const DType dtype = widens && node->dtype == uint8 ? uint32 : node->dtype;
  const Tensor result = wrap(x.size() == 0 ? schedule::scalar(node->backend, dtype, node->shape, 0)
                                           : schedule::scan(scan, node, along, dtype));
  return axis ? result : reshape(result, x.size());
}

}  // namespace

Tensor cumsum(const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  return scanned(Reduction::sum, x, axis, options);
}
Tensor cumprod(const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  return scanned(Reduction::prod, x, axis, options);
}
Tensor cummin(const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  return scanned(Reduction::min, x, axis, options);
}
Tensor cummax(const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  return scanned(Reduction::max, x, axis, options);
}

}  // namespace wgx
