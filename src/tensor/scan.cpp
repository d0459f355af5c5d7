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
  const DType usual = reduction < Reduction::min ? total_dtype(node->dtype) : node->dtype;
  const DType wanted = options.dtype.value_or(usual);
  // A count fits in 32 bits.
  const bool counts = reduction < Reduction::min && (options.dtype ? wanted : node->dtype) == bool_;
  const DType dtype = counts ? int32 : wanted;
  node = as_dtype(counts ? as_dtype(node, bool_) : node, dtype);
  const Tensor result = astype(
      wrap(x.size() == 0 ? node
                         : bind_one(ir::Scan{reduction, dtype, along, options.exclusive, options.reverse}, {node})),
      wanted);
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
