// Tensors that are put together from pieces. Each piece's pending work runs in the kernel that writes it.
#include "tensor/rules.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

// The pieces of an ir::Concat.
class Assembly {
 public:
  explicit Assembly(const Shape& shape) : concat_{shape} {}

  void add(NodePtr piece, const Shape& corner) {
    pieces_.push_back(std::move(piece));
    concat_.corners.push_back(corner);
  }
  [[nodiscard]] Tensor finish() const {
    return wrap(bind_one(concat_, std::vector<schedule::Input>(pieces_.begin(), pieces_.end())));
  }

 private:
  ir::Concat concat_;
  std::vector<NodePtr> pieces_;
};

Shape origin_of(const Shape& shape) { return Layout().broadcast(shape).strides; }

Tensor joined(const std::vector<Tensor>& tensors, std::int64_t given_axis, std::string_view function) {
  if (tensors.empty()) fail<ArgumentError>(function, "needs at least one tensor");
  const schedule::Node& first = *node_of(tensors[0], function);
  const std::size_t axis = resolve_axis(given_axis, first.shape.size(), function);
  // Floats come first, since two integers may promote to more than each does with them.
  DType dtype = bool_;
  for (const Tensor& tensor : tensors) {
    if (const DType own = node_of(tensor, function)->dtype; is_inexact(own)) dtype = promote(dtype, own);
  }
  Shape shape = first.shape;
  shape[axis] = 0;
  for (const Tensor& tensor : tensors) {
    const schedule::Node& node = *node_of(tensor, function);
    require_same_device(first, node, function);
    Shape others = node.shape;
    if (others.size() == shape.size()) others[axis] = shape[axis];
    if (others != shape)
      fail<ShapeError>(function, "cannot join shapes {} and {} along axis {}", first.shape, node.shape, axis);
    shape[axis] += node.shape[axis];
    dtype = promote(dtype, node.dtype);
  }
  check_shape(shape, function);

  Assembly assembly(shape);
  Shape corner = origin_of(shape);
  for (const Tensor& tensor : tensors) {
    assembly.add(as_dtype(node_of(tensor, function), dtype), corner);
    corner[axis] += tensor.shape()[axis];
  }
  return assembly.finish();
}

Tensor stretch(const Tensor& x, std::size_t axis, std::int64_t start, std::int64_t size, std::int64_t step = 1) {
  return wrap(prim::view(node_of(x, "index"), [&](Layout layout) {
    layout.slice(axis, start, size, step);
    return layout;
  }));
}

// The elements that pad one side of an axis.
Tensor margin(const Tensor& x, std::size_t axis, std::int64_t width, bool before, PadMode mode) {
  const std::int64_t size = x.shape()[axis];
  if (mode == PadMode::edge || size == 1) return stretch(x, axis, before ? 0 : size - 1, width, 0);
  if (mode == PadMode::reflect && width < size) return stretch(x, axis, before ? width : size - 2, width, -1);

  // Whole periods of the pattern. `x` starts where they start.
  const auto signed_axis = static_cast<std::int64_t>(axis);
  Tensor periods =
      mode == PadMode::wrap ? x : joined({x, stretch(x, axis, size - 2, size - 2, -1)}, signed_axis, "pad");
  const std::int64_t start = mode == PadMode::wrap ? 0 : size;
  while (periods.shape()[axis] < start + width) periods = joined({periods, periods}, signed_axis, "pad");
  return stretch(periods, axis, before ? periods.shape()[axis] - width : start, width);
}

Tensor pad_with_constant(const NodePtr& node, const std::vector<PadWidth>& widths, const Shape& shape, Scalar value) {
  Assembly assembly(shape);
  // What the margins so far have left.
  Shape corner = origin_of(shape);
  Shape inside = shape;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    const auto [before, after] = widths[axis];
    for (const auto& [start, size] : {std::pair(std::int64_t{0}, before), std::pair(shape[axis] - after, after)}) {
      corner[axis] = start;
      inside[axis] = size;
      if (size > 0) assembly.add(prim::fill(node->backend, node->dtype, inside, value), corner);
    }
    corner[axis] = before;
    inside[axis] = node->shape[axis];
  }
  assembly.add(node, corner);
  return assembly.finish();
}

}  // namespace

Tensor concat(const std::vector<Tensor>& tensors, int axis) { return joined(tensors, axis, "concat"); }

Tensor stack(const std::vector<Tensor>& tensors, int axis) {
  std::vector<Tensor> expanded;
  for (const Tensor& tensor : tensors) {
    const Shape& shape = node_of(tensor, "stack")->shape;
    if (shape != tensors[0].shape()) fail<ShapeError>("stack", "shapes {} and {} differ", tensors[0].shape(), shape);
    if (shape.size() == max_ndim)
      fail<LimitError>("stack", "{} dimensions are over the limit of {}", max_ndim + 1, max_ndim);
    expanded.push_back(expand_dims(tensor, resolve_axis(axis, shape.size() + 1, "stack")));
  }
  return joined(expanded, axis, "stack");
}

Tensor roll(const Tensor& x, std::int64_t shift, const Axes& axes) { return roll(x, std::vector{shift}, axes); }

Tensor roll(const Tensor& x, const std::vector<std::int64_t>& shifts, const Axes& axes) {
  const Shape shape = node_of(x, "roll")->shape;
  if (axes.all()) return reshape(roll(reshape(x, -1), shifts, 0), shape);
  const std::vector<std::int64_t>& list = axes.list();
  if (shifts.size() != list.size() && shifts.size() != 1 && list.size() != 1) {
    fail<ArgumentError>("roll", "there are {} shifts for {} axes", shifts.size(), list.size());
  }
  Tensor result = x;
  for (std::size_t i = 0; i < (shifts.size() == 1 ? list.size() : shifts.size()); ++i) {
    const std::size_t axis = resolve_axis(list[i % list.size()], shape.size(), "roll");
    const std::int64_t size = shape[axis];
    const std::int64_t shift = size == 0 ? 0 : (shifts[i % shifts.size()] % size + size) % size;
    if (shift != 0 && x.size() > 0) result = wrap(bind_one(ir::Roll{axis, shift}, {node_of(result, "roll")}));
  }
  return result;
}

Tensor pad(const Tensor& x, const std::vector<PadWidth>& widths, const PadOptions& options) {
  const NodePtr& node = node_of(x, "pad");
  if (options.mode > PadMode::wrap) fail<ArgumentError>("pad", "there is no mode {}", static_cast<int>(options.mode));
  Shape shape = node->shape;
  if (widths.size() != shape.size() && widths.size() != 1)
    fail<ShapeError>("pad", "there are {} pairs of widths for shape {}", widths.size(), shape);
  const std::vector<PadWidth> each = widths.size() == 1 ? std::vector(shape.size(), widths[0]) : widths;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    for (const std::int64_t width : {each[axis].before, each[axis].after}) {
      if (width < 0) fail<ArgumentError>("pad", "the width {} is negative", width);
      if (width > 0 && node->shape[axis] == 0 && options.mode != PadMode::constant) {
        fail<ShapeError>("pad", "axis {} of shape {} is empty, so only a constant can pad it", axis, node->shape);
      }
      check_shape({width}, "pad");
      shape[axis] += width;
    }
  }
  check_shape(shape, "pad");
  if (options.mode == PadMode::constant) {
    require_whole(options.constant_values, node->dtype, "pad");
    return pad_with_constant(node, each, shape, value_as(options.constant_values, node->dtype, "pad"));
  }

  Tensor result = x;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == node->shape[axis]) continue;
    result = joined({margin(result, axis, each[axis].before, true, options.mode), result,
                     margin(result, axis, each[axis].after, false, options.mode)},
                    static_cast<std::int64_t>(axis), "pad");
  }
  return result;
}

Tensor pad(const Tensor& x, std::int64_t width, const PadOptions& options) {
  return pad(x, {PadWidth{width, width}}, options);
}

}  // namespace wgx
