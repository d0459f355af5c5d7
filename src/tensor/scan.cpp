#include "wgx/scan.hpp"

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Reduction;

Tensor scanned(Reduction reduction, const Tensor& x, std::optional<int> axis, const ScanOptions& options) {
  const std::string_view function = scan_name(reduction);
  refuse_inside_map(function);
  NodePtr node = node_of(x, function);
  if (node->shape.empty()) node = prim::reshape(node, {1});
  const auto along = axis ? std::optional(resolve_axis(*axis, node->shape.size(), function)) : std::nullopt;
  const bool widens = reduction < Reduction::min;
  if (widens && node->dtype == bool_) node = as_dtype(node, int32);
  const DType dtype = widens && !is_floating(node->dtype) ? widened(node->dtype) : node->dtype;
  const Tensor result =
      wrap(x.size() == 0 ? prim::fill(node->backend, dtype, node->shape, 0)
                         : bind_one(ir::Scan{reduction, dtype, along, options.exclusive, options.reverse}, {node}));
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
