// The functions that rearrange elements.
#include <algorithm>

#include "registry/registry.hpp"
#include "wgx/views.hpp"

namespace wgx::registry {
namespace {

std::vector<PadWidth> pad_widths(const Converter& given) {
  const auto pair = [](const Converter& item) {
    const std::vector<std::int64_t> both = item.integers();
    if (both.empty() || both.size() > 2) item.refuse("a width, (before, after), or such a pair for each axis");
    return PadWidth{both.front(), both.back()};
  };
  const std::vector<Converter> items = given.items();
  if (items.empty() || items[0].value().as<Sequence>() == nullptr) return {pair(given)};
  std::vector<PadWidth> widths;
  std::ranges::transform(items, std::back_inserter(widths), pair);
  return widths;
}

PadMode pad_mode(const Converter& given) {
  constexpr std::array<std::string_view, 4> names{"constant", "edge", "reflect", "wrap"};
  const auto found = std::ranges::find(names, given.string());
  if (found == names.end()) given.refuse("'constant', 'edge', 'reflect' or 'wrap'");
  return static_cast<PadMode>(found - names.begin());
}

}  // namespace

WGX_TAKES(std::vector<PadWidth>, "Any", plain, pad_widths(given));
WGX_TAKES(PadMode, "str", plain, pad_mode(given));

void add_shapes(Table& t) {
  t.family = "shape";
  const auto along = [&](std::string_view name, std::string_view parameters, std::string_view summary, auto* function) {
    t.add(name, parameters, summary, [=](const Tensor& x, const Axes& axes) { return function(x, axes); });
    t.last().gives_view = true;
  };
  t.add("reshape", "x, shape", "The same elements in another shape; one size may be -1",
        [](const Tensor& x, const Shape& shape) { return reshape(x, shape); });
  t.last().gives_view = true;
  along("permute_dims", "x, axes=None", "The axes in another order", permute_dims);
  t.add("broadcast_to", "x, shape", "Repeated to a shape",
        [](const Tensor& x, const Shape& shape) { return broadcast_to(x, shape); });
  t.last().gives_view = true;
  along("expand_dims", "x, axis=0", "With new axes of size 1", expand_dims);
  along("squeeze", "x, axis=None", "Without axes of size 1", squeeze);
  along("flip", "x, axis=None", "Reversed along axes", flip);
  t.add("concat", "tensors, axis=0", "Joined along an axis, or flattened and joined for None",
        [](std::vector<Tensor> parts, std::optional<int> axis) {
          for (Tensor& part : parts) part = axis ? part : reshape(part, -1);
          return concat(parts, axis.value_or(0));
        });
  t.add("stack", "tensors, axis=0", "Joined along a new axis",
        [](const std::vector<Tensor>& parts, int axis) { return stack(parts, axis); });
  t.add("roll", "x, shift, axis=None", "Moved along axes, wrapping round",
        [](const Tensor& x, const std::vector<std::int64_t>& shift, const Axes& axes) { return roll(x, shift, axes); });
  t.add("pad", "x, pad_width, mode='constant', constant_values=0",
        "With margins: 'constant', 'edge', 'reflect' or 'wrap'",
        [](const Tensor& x, const std::vector<PadWidth>& widths, PadMode mode, Scalar value) {
          return pad(x, widths, {mode, value});
        });
  t.add("astype", "x, dtype", "Cast; float to integer truncates and saturates", [](const Converter& x, DType dtype) {
    return x.value().is_number() ? x.tensor(dtype) : astype(x.tensor(), dtype);
  });
  t.add("contiguous", "x", "As dense row-major data", [](const Tensor& x) { return contiguous(x); });
  t.add("compute", "x", "Computed now, and not fused into what uses it", [](const Tensor& x) {
    compute(x);
    return x;
  });
  t.add("slice_update", "x, index, value", "A copy of x with x[index] = value",
        [](const Tensor& x, const std::vector<Index>& index, const Argument& value) {
          return slice_update(x, index, value);
        });
  using Bound = std::optional<std::int64_t>;
  t.add("slice", "start, stop, step=None", "start:stop:step, for slice_update",
        [](Bound start, Bound stop, Bound step) { return Slice{start, stop, step.value_or(1)}; });
}

}  // namespace wgx::registry
