// Constants and ramps.
#include "wgx/make.hpp"

#include <bit>
#include <cmath>

#include "platform/numbers.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

Tensor filled(const Shape& shape, Scalar value, DType dtype, const std::optional<Device>& device,
              std::string_view function) {
  check_shape(shape, function);
  const Scalar held = value_as(value, dtype, function);
  return wrap(prim::fill(open(device), dtype, shape, held));
}

Tensor filled_like(const Tensor& x, Scalar value, const MakeOptions& options, std::string_view function) {
  const schedule::Node& node = *node_of(x, function);
  const DType dtype = options.dtype.value_or(node.dtype);
  // Its own back end, which is not its device's while a tape is recorded.
  if (!options.device && node.backend->runtime().status() == DeviceStatus::open)
    return wrap(prim::fill(node.backend, dtype, node.shape, value_as(value, dtype, function)));
  return filled(node.shape, value, dtype, options.device.value_or(x.device()), function);
}

// start + i * step, in 32 bits if every value fits there.
Tensor integer_ramp(WideInteger start, WideInteger step, std::int64_t count, const BackendPtr& backend) {
  const Tensor i = wrap(prim::positions(backend, Layout::dense({count})));
  const WideInteger last = start + step * (count - 1);
  if (std::min(start, last) >= INT32_MIN && std::max(start, last) <= INT32_MAX)
    return astype(i * static_cast<std::uint32_t>(step) + static_cast<std::uint32_t>(start), int32);
  return astype(i, uint64) * static_cast<std::uint64_t>(step) + static_cast<std::uint64_t>(start);
}

// With NumPy's roundings.
Tensor double_ramp(double start, double step, std::int64_t count, const BackendPtr& backend) {
  return astype(wrap(prim::positions(backend, Layout::dense({count}))), float64) * step + start;
}

// Whether the shortest digits of its float32 are its own.
bool survives_float32(double value) {
  const std::string digits = text("{}", static_cast<float>(value));
  double back = value;
  platform::read_float(digits, back);
  return back == value || static_cast<float>(value) == value || std::isnan(value);
}

DType dtype_of_list(std::span<const Scalar> numbers) {
  DType dtype = numbers.empty() ? default_float() : bool_;
  bool has_negative = false;
  bool has_unsigned = false;
  for (const Scalar number : numbers) {
    const DType own = dtype_for(number);
    has_negative = has_negative || number.value() < 0;
    has_unsigned = has_unsigned || own == uint64;
    dtype = promote(dtype, own == uint64 ? int64 : own);
  }
  if (dtype == int64 && has_unsigned) return has_negative ? float64 : uint64;
  const auto survives = [](Scalar number) {
    return survives_float32(number.value()) && survives_float32(number.imag());
  };
  return lane_of(dtype) != Lane::f32 || std::ranges::all_of(numbers, survives) ? dtype : promoted(dtype, float64);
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

Tensor detail::from_numbers(std::span<const Scalar> numbers, const Shape& shape, const MakeOptions& options,
                            std::string_view function) {
  const DType dtype = options.dtype ? *options.dtype : dtype_of_list(numbers);
  std::vector<std::byte> bytes(numbers.size() * itemsize(dtype));
  for (std::size_t i = 0; i < numbers.size(); ++i)
    write_number(numbers[i], &bytes[i * itemsize(dtype)], dtype, function);
  return from_host(bytes.data(), numbers.size(), dtype, shape, {dtype, options.device});
}

Tensor asarray(const std::vector<bool>& data, const Shape& shape, const MakeOptions& options) {
  const std::vector<unsigned char> bytes(data.begin(), data.end());
  return detail::from_host(bytes.data(), bytes.size(), bool_, shape, options);
}

Tensor asarray(const Argument& value, const MakeOptions& options) {
  if (const Scalar* number = value.number())
    return filled({}, *number, options.dtype.value_or(dtype_for(*number)), options.device, "asarray");
  const Tensor cast = astype(*value.tensor(), options.dtype.value_or(node_of(*value.tensor(), "asarray")->dtype));
  return options.device ? to_device(cast, *options.device) : cast;
}

Tensor zeros(const Shape& shape, const MakeOptions& options) {
  return filled(shape, 0, options.dtype.value_or(default_float()), options.device, "zeros");
}
Tensor ones(const Shape& shape, const MakeOptions& options) {
  return filled(shape, 1, options.dtype.value_or(default_float()), options.device, "ones");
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
  const Scalar::Kind kind = std::max({start.kind(), stop.kind(), step.kind()});
  if (kind == Scalar::Kind::complex) fail<DTypeError>("arange", "counts in real numbers; use linspace");
  const bool is_whole = kind < Scalar::Kind::floating && step.value() != 0;
  double steps = std::ceil((stop.value() - start.value()) / step.value());
  if (is_whole) {
    const WideInteger by = whole_value(step);
    const WideInteger whole_steps = (whole_value(stop) - whole_value(start) + by + (by > 0 ? -1 : 1)) / by;
    steps = static_cast<double>(whole_steps);
  }
  if (step.value() == 0 || std::isnan(steps)) {
    fail<ArgumentError>("arange", "cannot go from {} to {} in steps of {}", start.value(), stop.value(), step.value());
  }
  if (steps > max_elements)
    fail<LimitError>("arange", "{} elements are over the limit of {} in a tensor", steps, max_elements);
  const auto count = static_cast<std::int64_t>(std::max(steps, 0.0));
  const DType usual = promote(promote(dtype_for(start), dtype_for(stop)), promote(default_integer(), step));
  const DType dtype = options.dtype.value_or(is_whole && is_floating(usual) ? uint64 : usual);
  const BackendPtr backend = open(options.device);
  // As NumPy does, the first two values set the step.
  if (lane_of(dtype) == Lane::f64)
    return astype(
        double_ramp(start.value(), count > 1 ? start.value() + step.value() - start.value() : 0, count, backend),
        dtype);
  if (is_inexact(dtype)) return astype(float_ramp(start.value(), step.value(), count, backend), dtype);
  if (dtype == bool_) fail<DTypeError>("arange", "cannot count in bool");
  const auto truncated = [](double value) { return static_cast<WideInteger>(std::clamp(value, -0x1p65, 0x1p65)); };
  const WideInteger first = count == 0 ? 0 : is_whole ? whole_value(start) : truncated(start.value());
  const WideInteger stride = count <= 1 ? 0
                             : is_whole ? whole_value(step)
                                        : truncated(start.value() + step.value()) - first;
  for (const WideInteger end : {first, first + stride * (count - 1)}) {
    if (end < whole_value(lowest_of(dtype)) || end > whole_value(highest_of(dtype)))
      fail<DTypeError>(
          "arange", "the integer {} does not fit in {}",
          to_string(end >= INT64_MIN && end <= UINT64_MAX ? to_scalar(end) : Scalar(static_cast<double>(end))), dtype);
  }
  return astype(integer_ramp(first, stride, count, backend), dtype);
}

Tensor arange(Scalar start, Scalar stop, const MakeOptions& options) { return arange(start, stop, 1, options); }
Tensor arange(Scalar stop, const MakeOptions& options) { return arange(0, stop, 1, options); }

Tensor linspace(double start, double stop, std::int64_t num, const LinspaceOptions& options) {
  if (num < 0) fail<ArgumentError>("linspace", "the number of values is {}, and cannot be negative", num);
  check_shape({num}, "linspace");
  const DType dtype = options.dtype.value_or(default_float());
  const std::int64_t intervals = options.endpoint ? num - 1 : num;
  const double step = intervals > 0 ? (stop - start) / static_cast<double>(intervals) : 0;
  const BackendPtr backend = open(options.device);
  const Tensor i = wrap(prim::positions(backend, Layout::dense({num})));
  // float32 has too few digits to round integers down rightly.
  const Tensor ramp = (lane_of(dtype) == Lane::f32 ? float_ramp : double_ramp)(start, step, num, backend);
  const Tensor values = where(i == 0, start, where(i == std::max<std::int64_t>(intervals, 0), stop, ramp));
  return astype(is_integer(dtype) ? floor(values) : values, dtype);
}

Tensor eye(std::int64_t rows, std::int64_t columns, const EyeOptions& options) {
  check_shape({rows, columns}, "eye");
  const std::int64_t k = std::clamp(options.k, -rows, columns);
  const Tensor off_diagonal = wrap(prim::positions(open(options.device), {{rows, columns}, {1, -1}, k}));
  return astype(off_diagonal == 0, options.dtype.value_or(default_float()));
}

Tensor eye(std::int64_t rows, const EyeOptions& options) { return eye(rows, rows, options); }

}  // namespace wgx
