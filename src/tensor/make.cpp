// Constants and ramps.
#include "wgx/make.hpp"

#include <bit>
#include <cmath>

#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

Tensor filled(const Shape& shape, Scalar value, DType dtype, const std::optional<Device>& device,
              std::string_view function) {
  check_shape(shape, function);
  const double held = value_as(value, dtype, function);
  return wrap(prim::fill(open(device), dtype, shape, held));
}

Tensor filled_like(const Tensor& x, Scalar value, const MakeOptions& options, std::string_view function) {
  const schedule::Node& node = *node_of(x, function);
  return filled(node.shape, value, options.dtype.value_or(node.dtype), options.device.value_or(x.device()), function);
}

// start + i * step in wrapping 32-bit arithmetic.
Tensor integer_ramp(std::int64_t start, std::int64_t step, std::int64_t count, const BackendPtr& backend) {
  const Tensor i = wrap(prim::positions(backend, Layout::dense({count})));
  return i * static_cast<std::uint32_t>(step) + static_cast<std::uint32_t>(start);
}

// start + i * step, nearly as if in doubles.
Tensor float_ramp(double start, double step, std::int64_t count, const BackendPtr& backend) {
  // Counting from the element nearest to 0 leaves nothing to cancel.
  const double crossing = step == 0 || !std::isfinite(start / step) ? 0 : std::round(-start / step);
  const auto anchor =
      static_cast<std::int64_t>(std::clamp(crossing, 0.0, static_cast<double>(std::max<std::int64_t>(count - 1, 0))));
  const double base = start + static_cast<double>(anchor) * step;
  const Tensor k = astype(astype(wrap(prim::positions(backend, {{count}, {1}, -anchor})), int32), float32);

  // Heads on a grid so coarse that their sum is exact, and small rests.
  const double reach = std::abs(base) + std::abs(step) * static_cast<double>(count);
  const double grid = std::isnormal(reach) ? std::ldexp(1.0, std::ilogb(reach) - 23) : 1;
  const auto head = [&](double value) { return std::isfinite(value) ? std::trunc(value / grid) * grid : 0; };
  return (k * head(step) + head(base)) + (k * (step - head(step)) + (base - head(base)));
}

}  // namespace

Tensor asarray(const std::vector<bool>& data, const Shape& shape, const MakeOptions& options) {
  const std::vector<unsigned char> bytes(data.begin(), data.end());
  return detail::from_host(bytes.data(), bytes.size(), detail::HostType::bool_, shape, options);
}

Tensor asarray(const Argument& value, const MakeOptions& options) {
  if (const Scalar* number = value.number())
    return filled({}, *number, options.dtype.value_or(dtype_for(*number)), options.device, "asarray");
  const Tensor cast = astype(*value.tensor(), options.dtype.value_or(node_of(*value.tensor(), "asarray")->dtype));
  return options.device ? to_device(cast, *options.device) : cast;
}

Tensor zeros(const Shape& shape, const MakeOptions& options) {
  return filled(shape, 0, options.dtype.value_or(float32), options.device, "zeros");
}
Tensor ones(const Shape& shape, const MakeOptions& options) {
  return filled(shape, 1, options.dtype.value_or(float32), options.device, "ones");
}
Tensor full(const Shape& shape, Scalar value, const MakeOptions& options) {
  return filled(shape, value, options.dtype.value_or(dtype_for(value)), options.device, "full");
}

Tensor zeros_like(const Tensor& x, const MakeOptions& options) { return filled_like(x, 0, options, "zeros_like"); }
Tensor ones_like(const Tensor& x, const MakeOptions& options) { return filled_like(x, 1, options, "ones_like"); }
Tensor full_like(const Tensor& x, Scalar value, const MakeOptions& options) {
  return filled_like(x, value, options, "full_like");
}

Tensor arange(Scalar start, Scalar stop, Scalar step, const MakeOptions& options) {
  const double steps = std::ceil((stop.value() - start.value()) / step.value());
  if (step.value() == 0 || std::isnan(steps)) {
    fail<ArgumentError>("arange", "cannot go from {} to {} in steps of {}", start.value(), stop.value(), step.value());
  }
  if (steps > max_elements)
    fail<LimitError>("arange", "{} elements are over the limit of {} in a tensor", steps, max_elements);
  const auto count = static_cast<std::int64_t>(std::max(steps, 0.0));
  const DType dtype = options.dtype.value_or(promote(promote(promote(int32, start), stop), step));
  const BackendPtr backend = open(options.device);
  if (is_floating(dtype)) return astype(float_ramp(start.value(), step.value(), count, backend), dtype);
  if (dtype == bool_) fail<DTypeError>("arange", "cannot count in bool");

  // As NumPy does, the first two values are cast and set the step.
  const double first = count > 0 ? std::trunc(start.value()) : 0;
  const double stride = count > 1 ? std::trunc(start.value() + step.value()) - first : 0;
  for (const double end : {first, first + stride * static_cast<double>(count - 1)}) {
    if (value_as(end, dtype, "arange") != end)
      fail<DTypeError>("arange", "the integer {:.0f} does not fit in {}", end, dtype);
  }
  return astype(integer_ramp(static_cast<std::int64_t>(first), static_cast<std::int64_t>(stride), count, backend),
                dtype);
}

Tensor arange(Scalar start, Scalar stop, const MakeOptions& options) { return arange(start, stop, 1, options); }
Tensor arange(Scalar stop, const MakeOptions& options) { return arange(0, stop, 1, options); }

Tensor linspace(double start, double stop, std::int64_t num, const LinspaceOptions& options) {
  if (num < 0) fail<ArgumentError>("linspace", "the number of values is {}, and cannot be negative", num);
  check_shape({num}, "linspace");
  const DType dtype = options.dtype.value_or(float32);
  const std::int64_t intervals = options.endpoint ? num - 1 : num;
  const double step = intervals > 0 ? (stop - start) / static_cast<double>(intervals) : 0;
  if (!is_floating(dtype) && dtype != bool_) {
    // float32 has too few digits to round these down rightly, so the host works them out.
    std::vector<double> values(num);
    for (std::int64_t i = 0; i < num; ++i)
      values[i] = std::floor(i == intervals && i > 0 ? stop : start + static_cast<double>(i) * step);
    return asarray(values, MakeOptions{dtype, options.device});
  }
  const BackendPtr backend = open(options.device);
  const Tensor i = wrap(prim::positions(backend, Layout::dense({num})));
  const Tensor inside = where(i == std::max<std::int64_t>(intervals, 0), stop, float_ramp(start, step, num, backend));
  return astype(where(i == 0, start, inside), dtype);
}

Tensor eye(std::int64_t rows, std::int64_t columns, const EyeOptions& options) {
  check_shape({rows, columns}, "eye");
  const std::int64_t k = std::clamp(options.k, -rows, columns);
  const Tensor off_diagonal = wrap(prim::positions(open(options.device), {{rows, columns}, {1, -1}, k}));
  return astype(off_diagonal == 0, options.dtype.value_or(float32));
}

Tensor eye(std::int64_t rows, const EyeOptions& options) { return eye(rows, rows, options); }

}  // namespace wgx
