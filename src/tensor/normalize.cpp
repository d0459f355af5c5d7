// Softmax and the norms of rows. Rows that the back end has no kernel for are decomposed into reductions.
#include <cfloat>
#include <cmath>

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/nets.hpp"
#include "wgx/reduce.hpp"

namespace wgx {
namespace {

using ir::Normalize;
using Kind = Normalize::Kind;

// With the axis kept. It leaves a pending input pending, since that would take as much memory as the result.
Tensor over_rows(ir::Reduction reduction, const Tensor& x, std::size_t axis) {
  Shape shape = x.shape();
  shape[axis] = 1;
  return reshape(wrap(prim::reduce(reduction, node_of(x, "normalize"), 1U << axis, true)), shape);
}

Tensor softened(Kind kind, const Tensor& x, int axis) {
  const std::string_view function = name(kind);
  refuse_inside_map(function);
  const NodePtr& node = node_of(x, function);
  if (node->shape.empty()) return reshape(softened(kind, reshape(x, 1), axis), {});
  require_real(x.dtype(), function);
  const Normalize how{kind, resolve_axis(axis, node->shape.size(), function), float_dtype(x.dtype())};
  return x.size() == 0 ? astype(x, how.dtype) : wrap(bind_one(how, {as_dtype(node, widened(how.dtype))}));
}

Tensor standardized(const Tensor& x, double eps, bool centres) {
  const std::size_t axis = x.ndim() - 1;
  const auto mean_of = [&](const Tensor& values) { return over_rows(ir::Reduction::sum, values, axis) / x.shape(-1); };
  // Huge values are scaled down, so that their squares stay finite.
  const Tensor size = over_rows(ir::Reduction::max, abs(x), axis);
  const int unit = x.dtype() == float64 ? 80 : 10;
  const auto two_to = [&](int units) { return std::ldexp(1.0, units * unit); };
  const Tensor shrink = where(size > two_to(8), two_to(-9), where(size > two_to(4), two_to(-4), ones_like(size)));
  const Tensor scaled = x * shrink;
  // Beside a large mean, its own rounding error would count as variance. So the row is centred a second time.
  const Tensor near = centres ? scaled - mean_of(scaled) : scaled;
  const Tensor centred = centres ? near - mean_of(near) : near;
  return centred * rsqrt(mean_of(square(centred)) + maximum(shrink * eps * shrink, eps == 0               ? 0
                                                                                   : x.dtype() == float64 ? DBL_MIN
                                                                                                          : FLT_MIN));
}

Tensor normed(Kind kind, const Tensor& x, const LayerNormOptions& options) {
  const std::string_view function = name(kind);
  refuse_inside_map(function);
  const schedule::Node& node = *node_of(x, function);
  if (node.shape.empty()) fail<ShapeError>(function, "a 0-d tensor has no axis to work on");
  if (std::isnan(options.eps) || options.eps < 0 || options.eps > FLT_MAX)
    fail<ArgumentError>(function, "eps is {}, and must be finite and not negative", options.eps);
  DType dtype = float_dtype(node.dtype);
  for (const std::optional<Tensor>& given : {options.weight, options.bias}) {
    if (given) dtype = promote(dtype, node_of(*given, function)->dtype);
  }
  require_real(dtype, function);
  const DType lane = widened(dtype);
  const auto for_each_element = [&](const std::optional<Tensor>& given, std::string_view what, double otherwise) {
    if (!given) return prim::fill(node.backend, lane, node.shape, otherwise);
    const NodePtr& row = node_of(*given, function);
    require_same_device(node, *row, function);
    if (row->shape != Shape{node.shape.back()})
      fail<ShapeError>(function, "a {} of shape {} does not suit the last axis of shape {}", what, row->shape,
                       node.shape);
    return as_dtype(broadcast(row, node.shape), lane);
  };
  const std::array inputs{as_dtype(node_of(x, function), lane), for_each_element(options.weight, "weight", 1),
                          for_each_element(options.bias, "bias", -0.0)};
  if (x.size() == 0) return astype(x, dtype);
  return wrap(bind_one(Normalize{kind, node.shape.size() - 1, dtype, options.eps}, {inputs[0], inputs[1], inputs[2]}));
}

}  // namespace

Nodes decompose(const Normalize& how, BoundInputs inputs) {
  const auto finished = [&](const Tensor& result) { return as_dtype(node_of(result, name(how.kind)), how.dtype); };
  const Tensor x = wrap(inputs[0]);
  if (how.kind >= Kind::layer_norm)
    return finished(standardized(x, how.eps, how.kind == Kind::layer_norm) * wrap(inputs[1]) + wrap(inputs[2]));
  const Tensor below = x - over_rows(ir::Reduction::max, x, how.axis);
  const Tensor total = over_rows(ir::Reduction::sum, exp(below), how.axis);
  return finished(how.kind == Kind::softmax ? exp(below) / total : below - log(total));
}

Tensor softmax(const Tensor& x, int axis) { return softened(Kind::softmax, x, axis); }

Tensor log_softmax(const Tensor& x, int axis) { return softened(Kind::log_softmax, x, axis); }

Tensor layer_norm(const Tensor& x, const LayerNormOptions& options) { return normed(Kind::layer_norm, x, options); }

Tensor rms_norm(const Tensor& x, const RmsNormOptions& options) {
  const bool is_wide = float_dtype(node_of(x, "rms_norm")->dtype) == float64;
  return normed(Kind::rms_norm, x, {options.weight, {}, options.eps.value_or(is_wide ? DBL_EPSILON : FLT_EPSILON)});
}

}  // namespace wgx
