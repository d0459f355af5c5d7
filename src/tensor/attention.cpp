// Attention. Where the back end has no kernel, it is decomposed for a few queries at a time.
#include <cmath>

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/linear.hpp"
#include "wgx/nets.hpp"
#include "wgx/reduce.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

constexpr std::string_view function = "scaled_dot_product_attention";

Shape leading(const Tensor& x, int last) {
  const Shape shape = x.shape();
  return std::span(shape).first(std::max(0, x.ndim() - last));
}

std::int64_t heads_of(const Tensor& x) { return x.ndim() > 2 ? x.shape(-3) : 1; }

Shape followed_by(Shape shape, std::initializer_list<std::int64_t> more) {
  for (const std::int64_t size : more) shape.push_back(size);
  return shape;
}

// As (batch, heads, rows, columns). A batch of one stays that.
Tensor with_four_axes(const Tensor& x, const Shape& batch, bool may_stay_one = false) {
  const std::int64_t rows = x.ndim() > 1 ? x.shape(-2) : 1;
  const std::int64_t columns = x.ndim() > 0 ? x.shape(-1) : 1;
  if (may_stay_one && element_count(leading(x, 3)) == 1) return reshape(x, {1, heads_of(x), rows, columns});
  return reshape(broadcast_to(x, followed_by(batch, {heads_of(x), rows, columns})),
                 {element_count(batch), heads_of(x), rows, columns});
}

Tensor with_whole_octets(const Tensor& x) {
  const std::int64_t missing = std::max<std::int64_t>(8, round_up(x.shape(3), 8)) - x.shape(3);
  return missing == 0 ? x : pad(x, {{0, 0}, {0, 0}, {0, 0}, {0, missing}});
}

Tensor bias_of(const Tensor& mask, const Shape& scores, DType lane) {
  if (mask.dtype() != bool_ && !is_floating(mask.dtype()))
    fail<DTypeError>(function, "a mask is of bool or of floats, and this one is of {}; cast it with astype",
                     mask.dtype());
  if (broadcast_shapes(mask.shape(), scores, function) != scores)
    fail<ShapeError>(function, "a mask of shape {} does not suit scores of shape {}", mask.shape(), scores);
  if (mask.dtype() != bool_) return astype(mask, lane);
  return where(mask, wrap(prim::fill(node_of(mask, function)->backend, lane, {}, 0)), -HUGE_VAL);
}

}  // namespace

Nodes decompose(const ir::Attention& how, BoundInputs inputs) {
  constexpr std::int64_t most_scores = 1 << 22;
  const DType lane = widened(inputs[0]->dtype);
  const Shape& shape = inputs[0]->shape;
  const std::int64_t groups = inputs[1]->shape[1];
  const std::int64_t count = inputs[1]->shape[2];
  const auto grouped = [&](const Tensor& x) { return reshape(x, {shape[0], groups, -1, x.shape(2), x.shape(3)}); };
  const Tensor keys = permute_dims(grouped(astype(wrap(inputs[1]), lane)), {0, 1, 2, 4, 3});
  const Tensor values = grouped(astype(wrap(inputs[2]), lane));
  const std::int64_t most = std::max<std::int64_t>(1, most_scores / (shape[0] * shape[1] * count));
  std::vector<Tensor> parts;
  for (std::int64_t first = 0; first < shape[2]; first += most) {
    const std::int64_t rows = std::min(most, shape[2] - first);
    const auto own = [&](const Tensor& x) {
      return x.shape(2) == 1 ? x : x.index({Slice{}, Slice{}, Slice{first, first + rows}});
    };
    Tensor scores =
        reshape(matmul(grouped(astype(own(wrap(inputs[0])), lane)), keys), {shape[0], shape[1], rows, count}) *
        how.scale;
    if (inputs.size() > 3) scores = scores + own(wrap(inputs[3]));
    const auto numbers = [&](const Layout& layout) { return wrap(prim::positions(inputs[0]->backend, layout)); };
    if (how.is_causal)
      scores = where(numbers({{count}, {1}}) <= numbers({{rows, 1}, {1, 0}, first}), scores, -HUGE_VAL);
    scores = contiguous(scores);
    const Tensor shares = where(max(scores, 3, {.keepdims = true}) == -HUGE_VAL, 0, softmax(scores));
    parts.push_back(
        contiguous(astype(reshape(matmul(grouped(shares), values), {shape[0], shape[1], rows, -1}), inputs[0]->dtype)));
  }
  return node_of(permute_dims(parts.size() == 1 ? parts[0] : concat(parts, 2), {0, 2, 1, 3}), function);
}

Tensor scaled_dot_product_attention(const Tensor& q, const Tensor& k, const Tensor& v,
                                    const AttentionOptions& options) {
  refuse_inside_map(function);
  const schedule::Node& first = *node_of(q, function);
  for (const Tensor& other : {k, v, options.mask.value_or(q)})
    require_same_device(first, *node_of(other, function), function);
  const auto refuse = [&](std::string_view why) {
    fail<ShapeError>(function, "q, k and v have the shapes {}, {} and {}: {}", q.shape(), k.shape(), v.shape(), why);
  };
  const int rank = std::max({q.ndim(), k.ndim(), v.ndim()});
  if (std::min({q.ndim(), k.ndim(), v.ndim()}) < 2) refuse("each needs an axis of tokens and one of features");
  if (q.shape(-1) != k.shape(-1)) refuse("q and k differ in their features");
  if (k.shape(-2) != v.shape(-2)) refuse("k and v differ in their tokens");
  if (heads_of(k) != heads_of(v) && heads_of(k) != 1 && heads_of(v) != 1) refuse("k and v differ in their heads");
  const std::int64_t groups = heads_of(k) == 1 ? heads_of(v) : heads_of(k);
  const std::int64_t heads = heads_of(q) == 1 ? groups : heads_of(q);
  if (groups == 0 ? heads != 0 : heads % groups != 0) refuse("the heads of q are no multiple of those of k and v");
  const double scale =
      options.scale.value_or(1 / std::sqrt(static_cast<double>(std::max<std::int64_t>(1, q.shape(-1)))));
  if (!std::isfinite(static_cast<float>(scale)))
    fail<ArgumentError>(function, "the scale is {}, and must be finite in float32", scale);
  const DType dtype = float_dtype(promote(promote(q.dtype(), k.dtype()), v.dtype()));
  require_real(dtype, function);

  const Shape batch =
      broadcast_shapes(broadcast_shapes(leading(q, 3), leading(k, 3), function), leading(v, 3), function);
  const Shape before = rank > 2 ? followed_by(batch, {heads}) : batch;
  const Shape result = followed_by(before, {q.shape(-2), v.shape(-1)});
  check_shape(result, function);
  const Tensor bias =
      options.mask ? bias_of(*options.mask, followed_by(before, {q.shape(-2), k.shape(-2)}), widened(dtype)) : Tensor();
  if (element_count(result) == 0 || k.shape(-2) == 0) return wrap(prim::fill(first.backend, dtype, result, 0));

  const auto prepared = [&](const Tensor& x, std::int64_t count) {
    const Tensor own = with_whole_octets(with_four_axes(astype(x, dtype), batch));
    return node_of(broadcast_to(own, {own.shape(0), count, own.shape(2), own.shape(3)}), function);
  };
  std::vector nodes{prepared(q, heads), prepared(k, groups), prepared(v, groups)};
  if (options.mask) nodes.push_back(node_of(with_four_axes(bias, batch, true), function));
  const Tensor mixed =
      wrap(bind_one(ir::Attention{scale, options.is_causal}, std::vector<schedule::Input>(nodes.begin(), nodes.end())));
  return reshape(permute_dims(mixed, {0, 2, 1, 3}).index({Slice{}, Slice{}, Slice{}, Slice{0, v.shape(-1)}}), result);
}

}  // namespace wgx
