// Primitives on complex numbers, as primitives on reals. Only those of ir/science.hpp keep them.
#include "tensor/complex_math.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/wgx.hpp"

namespace wgx {
namespace {

using ir::Reduction;

NodePtr node(const Tensor& x) { return node_of(x, "complex"); }

// For a primitive that is linear: binds it to the real parts of its complex inputs, and then to the imaginary ones.
Nodes by_parts(const ir::Primitive& primitive, BoundInputs inputs) {
  const auto run = [&](bool imaginary) {
    std::vector<NodePtr> parts;
    for (const NodePtr& input : inputs)
      parts.push_back(is_complex(input->dtype) ? prim::part(input, imaginary) : input);
    return bind_one(primitive, std::vector<schedule::Input>(parts.begin(), parts.end()));
  };
  const NodePtr real = run(false);
  return prim::complex(real, run(true));
}

Tensor stretch(const Tensor& x, std::size_t axis, const Slice& slice) {
  std::vector<Index> index(axis, Slice{});
  index.emplace_back(slice);
  return x.index(index);
}

Tensor combined(Reduction reduction, const Tensor& a, const Tensor& b) {
  if (reduction == Reduction::prod) return a * b;
  return reduction == Reduction::min || reduction == Reduction::argmin ? minimum(a, b) : maximum(a, b);
}

Nodes lower(const ir::Elementwise& how, BoundInputs inputs) {
  if (!ir::is_cast(how.op)) {
    std::vector<Tensor> arguments;
    for (const NodePtr& input : inputs) arguments.push_back(wrap(input));
    return node(complex_op(how.op, arguments));
  }
  if (inputs.size() == 2) return {};
  const Tensor z = wrap(inputs[0]);
  if (how.dtype == bool_) return node((real(z) != 0) | (imag(z) != 0));
  const auto cast = [&](const Tensor& part) { return prim::cast(node(part), real_dtype(how.dtype)); };
  return is_complex(how.dtype) ? prim::complex(cast(real(z)), cast(imag(z))) : cast(real(z));
}

Nodes lower(const ir::Combine& how, BoundInputs inputs) {
  const NodePtr& target = inputs[0];
  const auto updated = [&](const NodePtr& old) {
    return as_dtype(prim::apply(how.op, inputs[1]->dtype, {as_dtype(old, inputs[1]->dtype), inputs[1]}), target->dtype);
  };
  if (!how.where) return updated(target);
  const NodePtr value = updated(bind_one(ir::View{*how.where}, {target}));
  return bind_one(ir::Update{*how.where}, {target, value});
}

// Neighbours are combined until one is left, so the first NaN wins.
Nodes lower(const ir::Reduce& how, BoundInputs inputs) {
  if (how.reduction == Reduction::sum) return by_parts(how, inputs);
  const Tensor z = wrap(inputs[0]);
  Tensor best = z;
  for (std::size_t axis = z.ndim(); axis-- > 0;) {
    for (std::int64_t size = z.shape()[axis]; ir::has_axis(how.axes, axis) && size > 1; size = (size + 1) / 2) {
      const Tensor pairs =
          combined(how.reduction, stretch(best, axis, {0, size - 1, 2}), stretch(best, axis, {1, size, 2}));
      best = size % 2 == 0 ? contiguous(pairs) : concat({pairs, stretch(best, axis, {-1})}, static_cast<int>(axis));
    }
  }
  if (gives_position(how.reduction)) return prim::reduce(Reduction::argmax, node((z == best) | isnan(z)), how.axes);
  return prim::reshape(node(best), how.infer(std::array<const ir::Type*, 1>{&*inputs[0]})[0].shape);
}

// Each turn doubles how far back a total reaches.
Nodes lower(ir::Scan how, BoundInputs inputs) {
  const DType dtype = std::exchange(how.dtype, real_dtype(how.dtype));
  if (how.reduction == Reduction::sum) return by_parts(how, inputs);
  const int axis = static_cast<int>(how.axis.value_or(0));
  const auto ordered = [&](const Tensor& x) { return how.reverse ? flip(x, axis) : x; };
  Tensor totals = ordered(how.axis ? wrap(inputs[0]) : reshape(wrap(inputs[0]), -1));
  for (std::int64_t back = 1; back < totals.shape(axis); back *= 2) {
    totals = concat({stretch(totals, axis, {0, back}),
                     combined(how.reduction, stretch(totals, axis, {0, -back}), stretch(totals, axis, {back}))},
                    axis);
  }
  if (how.exclusive) {
    const double start = how.reduction == Reduction::prod ? 1 : how.reduction == Reduction::min ? HUGE_VAL : -HUGE_VAL;
    totals = concat({full_like(stretch(totals, axis, {0, 1}), start, {dtype}), stretch(totals, axis, {0, -1})}, axis);
  }
  return prim::reshape(node(ordered(totals)), inputs[0]->shape);
}

Nodes lower(const ir::Matmul& /*matmul*/, BoundInputs inputs) {
  const auto parts = [](const NodePtr& side) {
    prim::compute(side);
    return std::pair(real(wrap(side)), imag(wrap(side)));
  };
  const auto [a, b] = parts(inputs[0]);
  const auto [c, d] = parts(inputs[1]);
  return node(from_parts(matmul(a, c) - matmul(b, d), matmul(a, d) + matmul(b, c)));
}

// Stable sorts, from the least significant key. As in NumPy, a NaN in either part comes last.
Nodes lower(const ir::Sort& how, BoundInputs inputs) {
  const Tensor rows = contiguous(reshape(wrap(inputs[0]), {-1, how.length}));
  const Defaults narrow(false);
  Tensor order = argsort(imag(rows), -1, {how.descending});
  const auto then_by = [&](const Tensor& keys, bool descending) {
    order = take_along_axis(order, argsort(take_along_axis(keys, order), -1, {descending}));
  };
  then_by(real(rows), how.descending);
  then_by(astype(isnan(real(rows)), uint8) * 2 + isnan(imag(rows)), false);
  Nodes results = prim::reshape(node(take_along_axis(rows, order)), inputs[0]->shape);
  if (how.with_indices) results.push_back(prim::reshape(node(order), inputs[0]->shape));
  return results;
}

Nodes lower(const ir::Search& how, BoundInputs inputs) {
  const Tensor wanted = wrap(inputs[0]);
  const Tensor row = wrap(inputs[1]);
  Tensor first = zeros_like(wanted, {int32});
  for (std::int64_t left = row.size(); left > 0; left /= 2) {
    const std::int64_t step = (left + 1) / 2;
    const Tensor seen = take(row, first + (step - 1));
    const Tensor is_before =
        (how.right ? seen <= wanted : seen < wanted) | (isnan(wanted) & (how.right | ~isnan(seen)));
    first = where(is_before, first + step, first);
  }
  return node(first);
}

template <class Primitive>
Nodes lower(const Primitive& primitive, BoundInputs inputs) {
  if constexpr (std::same_as<Primitive, ir::Gather> || std::same_as<Primitive, ir::Select> ||
                std::same_as<Primitive, ir::Scatter> || std::same_as<Primitive, ir::Roll>) {
    return by_parts(primitive, inputs);
  } else {
    return {};
  }
}

}  // namespace

Nodes lower_complex(const ir::Primitive& primitive, BoundInputs inputs) {
  return std::visit([&](const auto& each) { return lower(each, inputs); }, primitive);
}

}  // namespace wgx
