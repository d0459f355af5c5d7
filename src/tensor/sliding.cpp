#include "tensor/sliding.hpp"

#include "core/numbers.hpp"
#include "core/strings.hpp"
#include "wgx/linear.hpp"
#include "wgx/views.hpp"

namespace wgx {

Padding::Padding(std::string_view name) {
  if (name != "same" && name != "valid")
    fail<ArgumentError>("padding", "{} is neither 'same' nor 'valid'", quote(name));
  if (name == "valid") widths.emplace_back(0, 0);
}

Sliding::Sliding(std::string_view function, const Shape& input, std::size_t axes)
    : function_(function), input_(input), axes_(axes) {
  const std::size_t rank = input.size();
  if (rank != axes + 1 && rank != axes + 2) {
    fail<ShapeError>(function, "the input has shape {}, and must be (batch, channels, {}), with or without the batch",
                     input, axes == 1 ? "length" : "height, width");
  }
  images_ = {rank == axes + 2 ? input[0] : 1, input[rank - axes - 1], axes == 2 ? input[rank - 2] : 1, input.back()};
}

std::array<std::int64_t, 2> Sliding::both(const PerAxis& given, std::string_view what, std::int64_t least) const {
  const std::vector<std::int64_t>& values = given.values;
  if (values.empty() || values.size() > axes_)
    fail<ArgumentError>(function_, "{} has {} values, and the input's spatial axes are {}", what, values.size(), axes_);
  for (const std::int64_t value : values) {
    if (value < least || value > max_elements)
      fail<ArgumentError>(function_, "{} is {}, and must be from {} to {}", what, value, least, max_elements);
  }
  return {axes_ == 2 ? values.front() : least, values.back()};
}

std::array<PadWidth, 2> Sliding::widths(const Padding& padding) const {
  const std::vector<PadWidth>& list = padding.widths;
  if (list.size() > 2 || (axes_ == 1 && list.size() == 2 && !padding.is_numbers)) {
    fail<ArgumentError>(function_, "padding has {} pairs, and the input's spatial axes are {}", list.size(), axes_);
  }
  for (const PadWidth& width : list) {
    for (const std::int64_t side : {width.before, width.after}) static_cast<void>(both(side, "padding", 0));
  }
  if (axes_ == 2) return {list.front(), list.back()};
  return {PadWidth(0, 0), PadWidth(list.front().before, list.back().after)};
}

void Sliding::set_windows(std::array<std::int64_t, 2> taps, const PerAxis& stride, const Padding& padding,
                          const PerAxis& dilation) {
  for (std::size_t axis = 0; axis < 2; ++axis) {
    ir::Window& window = windows_[axis];
    window = {both(stride, "stride")[axis], both(dilation, "dilation")[axis]};
    const std::int64_t size = images_[2 + axis];
    const std::int64_t reach = (taps[axis] - 1) * window.dilation + 1;
    const std::int64_t same =
        std::max<std::int64_t>(0, (ceil_div(size, window.stride) - 1) * window.stride + reach - size);
    const PadWidth width = padding.widths.empty() ? PadWidth(same / 2, same - same / 2) : widths(padding)[axis];
    const std::int64_t padded = size + width.before + width.after;
    const char* what = axes_ == 1 ? "length" : axis == 0 ? "height" : "width";
    if (padded > max_elements)
      fail<LimitError>(function_, "the {} is {} with its padding, and the limit is {}", what, padded, max_elements);
    if (size == 0) fail<ShapeError>(function_, "the input of shape {} has a {} of 0", input_, what);
    if (padded < reach) {
      fail<ShapeError>(
          function_, "a kernel of {0} {1}{2} does not fit in the input of shape {3}, whose {0} is {4} with its padding",
          what, taps[axis], reach > taps[axis] ? text(", which spans {} with its dilation,", reach) : "", input_,
          padded);
    }
    window.before = width.before;
    window.outputs = (padded - reach) / window.stride + 1;
    // What has no effect is 1, so that it picks no slower kernel and reaches nowhere.
    if (taps[axis] == 1) window.dilation = 1;
    if (window.outputs == 1) window.stride = 1;
  }
}

Shape Sliding::result_shape(std::int64_t filters) const {
  Shape shape = input_;
  for (std::size_t i = 1; i <= axes_; ++i) shape[shape.size() - i] = windows_[2 - i].outputs;
  shape[shape.size() - axes_ - 1] = filters;
  check_shape(shape, function_);
  return shape;
}

NodePtr Sliding::grouped(const NodePtr& input, std::int64_t groups) const {
  prim::compute(input);
  return prim::reshape(input, {images_[0], groups, channels() / groups, images_[2], images_[3]});
}

// The kernels of ir::Conv work in float32. For float64, a matmul takes copies of the patches, a bounded number at a
// time.
Tensor Sliding::multiply_patches(const NodePtr& input, const NodePtr& weight) const {
  constexpr std::int64_t most_copied = std::int64_t{1} << 23;
  const Shape& filters = weight->shape;
  std::vector<PadWidth> widths(3, {0, 0});
  for (std::size_t i = 0; i < 2; ++i) {
    const ir::Window& window = windows_[i];
    const std::int64_t reach = (window.outputs - 1) * window.stride + (filters[3 + i] - 1) * window.dilation + 1;
    widths.emplace_back(window.before, std::max<std::int64_t>(0, reach - window.before - images_[2 + i]));
  }
  const NodePtr padded = node_of(pad(wrap(input), widths), function_);
  // (image, group, channel, kernel row, kernel column, row, column)
  Layout patches = Layout::dense(padded->shape);
  for (std::size_t i = 0; i < 2; ++i) {
    patches.add_axis(windows_[i].outputs, patches.strides[3 + i] * windows_[i].stride);
    patches.slice(3 + i, 0, filters[3 + i], windows_[i].dilation);
  }
  const Tensor rows = reshape(wrap(weight), {filters[0], filters[1], -1});
  const std::function<Tensor(const Layout&)> multiply = [&](const Layout& part) {
    const Shape& sizes = part.shape;
    const std::size_t axis = sizes[0] > 1 ? 0 : sizes[5] > 1 ? 5 : 6;
    if (part.count() <= most_copied || sizes[axis] == 1) {
      const Tensor columns =
          reshape(wrap(bind_one(ir::View{part}, {padded})), {sizes[0], sizes[1], -1, sizes[5] * sizes[6]});
      return contiguous(reshape(matmul(rows, columns), {sizes[0], sizes[1], -1, sizes[5], sizes[6]}));
    }
    std::array halves{part, part};
    halves[0].slice(axis, 0, sizes[axis] / 2);
    halves[1].slice(axis, sizes[axis] / 2, sizes[axis] - sizes[axis] / 2);
    return concat({multiply(halves[0]), multiply(halves[1])}, axis == 0 ? 0 : static_cast<int>(axis) - 2);
  };
  return multiply(patches);
}

Tensor Sliding::convolve(const NodePtr& input, const NodePtr& weight) const {
  const Shape shape = result_shape(weight->shape[0] * weight->shape[1]);
  if (input->dtype == float64) return reshape(multiply_patches(grouped(input, weight->shape[0]), weight), shape);
  return wrap(prim::reshape(bind_one(ir::Conv{windows_}, {grouped(input, weight->shape[0]), weight}), shape));
}

Tensor Sliding::max_pool(const NodePtr& input, const Shape& taps) const {
  const Shape shape = result_shape(channels());
  return wrap(prim::reshape(bind_one(ir::Conv{windows_, taps}, {grouped(input, channels())}), shape));
}

}  // namespace wgx
