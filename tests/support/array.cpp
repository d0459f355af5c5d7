#include "support/array.hpp"

#include <algorithm>
#include <numeric>

namespace test {

std::int64_t pick(Random& random, std::int64_t low, std::int64_t high) {
  return low + static_cast<std::int64_t>(random() % static_cast<std::uint64_t>(high - low + 1));
}

Array Array::generate(const Shape& shape, DType dtype, const std::function<double(const Shape&)>& value) {
  Array array{shape, dtype,
              std::vector<double>(std::accumulate(shape.begin(), shape.end(), std::int64_t{1}, std::multiplies()))};
  Shape at = shape;
  std::ranges::fill(at, 0);
  for (double& element : array.values) {
    element = value(at);
    for (std::size_t axis = at.size(); axis-- > 0;) {
      if (++at[axis] < shape[axis]) break;
      at[axis] = 0;
    }
  }
  return array;
}

Array Array::random(const Shape& shape, DType dtype, Random& random) {
  return generate(shape, dtype, [&](const Shape&) {
    if (wgx::is_floating(dtype)) return static_cast<double>(pick(random, -16, 16)) / 8;
    return static_cast<double>(dtype == wgx::bool_ ? pick(random, 0, 1)
                                                   : pick(random, dtype == wgx::int32 ? -100 : 0, 200));
  });
}

double Array::at(const Shape& coordinates) const {
  std::int64_t position = 0;
  for (std::size_t axis = 0; axis < shape.size(); ++axis) {
    position = position * shape[axis] + (shape[axis] == 1 ? 0 : coordinates[coordinates.size() - shape.size() + axis]);
  }
  return values.at(position);
}

Array Array::along(int axis, DType to, const std::function<std::vector<double>(std::vector<double>)>& change) const {
  const std::int64_t length = shape[axis];
  const std::int64_t width = std::accumulate(shape.begin() + axis + 1, shape.end(), std::int64_t{1}, std::multiplies());
  const std::int64_t lines = std::ssize(values) / length;
  Array result{shape, to};
  for (std::int64_t n = 0; n < lines; ++n) {
    std::vector<double> line(length);
    for (std::int64_t i = 0; i < length; ++i) line[i] = values[(n / width * length + i) * width + n % width];
    line = change(line);
    result.shape[axis] = std::ssize(line);
    result.values.resize(lines * line.size());
    for (std::int64_t i = 0; i < std::ssize(line); ++i)
      result.values[(n / width * std::ssize(line) + i) * width + n % width] = line[i];
  }
  return result;
}

Tensor Array::tensor() const { return wgx::asarray(values, shape, {.dtype = dtype}); }

Tensor Array::scrambled(Random& random) const {
  std::vector<int> order(shape.size());  // Stored axis i is our axis order[i].
  std::iota(order.begin(), order.end(), 0);
  for (std::size_t i = order.size(); i > 1; --i)
    std::swap(order[i - 1], order[pick(random, 0, std::ssize(order) - 1) % i]);
  Shape stored_shape;
  Shape starts;
  Shape steps;
  std::vector<wgx::Index> index;
  for (const int axis : order) {
    const std::int64_t step = std::array{1, 1, 1, -1, 2}[pick(random, 0, 4)];
    const std::int64_t margin = pick(random, 0, 1) * pick(random, 1, 4);
    const std::int64_t reach = shape[axis] * std::abs(step);
    stored_shape.push_back(margin + reach);
    starts.push_back(step > 0 ? margin : reach + margin - 1);
    steps.push_back(step);
    index.emplace_back(step > 0 ? wgx::Slice{margin, {}, step} : wgx::Slice{{}, -reach - 1, step});
  }
  const Array whole = generate(stored_shape, dtype, [&](const Shape& stored_at) {
    Shape ours = shape;
    for (std::size_t i = 0; i < order.size(); ++i) {
      const std::int64_t distance = stored_at[i] - starts[i];
      ours[order[i]] = distance / steps[i];
      // What lies between the elements must never show.
      if (distance % steps[i] != 0 || ours[order[i]] < 0 || ours[order[i]] >= shape[order[i]])
        return wgx::is_floating(dtype) ? nan : 233.0;
    }
    return at(ours);
  });
  std::vector<int> back(order.size());
  for (std::size_t i = 0; i < order.size(); ++i) back[order[i]] = static_cast<int>(i);
  return permute_dims(whole.tensor().index(index), back);
}

double ulp(double value, DType dtype) {
  const int exponent = value == 0 ? -200 : std::ilogb(value);
  return dtype == wgx::float16 ? std::ldexp(1.0, std::max(exponent, -14) - 10)
                               : std::ldexp(1.0, std::max(exponent, -126) - 23);
}

double stored(double value, DType dtype) {
  if (dtype == wgx::bool_) return value != 0 ? 1 : 0;
  if (dtype == wgx::float32) return static_cast<float>(value);
  if (dtype == wgx::float16) {
    if (!std::isfinite(value)) return value;
    const double rounded = std::nearbyint(value / ulp(value, dtype)) * ulp(value, dtype);
    return std::abs(rounded) > 65504 ? std::copysign(inf, value) : rounded;
  }
  if (dtype == wgx::int64 || dtype == wgx::uint64) return value;
  const double range = std::ldexp(1, 8 * static_cast<int>(std::min<std::size_t>(wgx::itemsize(dtype), 4)));
  const double wrapped = value - std::floor(value / range) * range;
  const bool is_signed = dtype == wgx::int8 || dtype == wgx::int16 || dtype == wgx::int32;
  return is_signed && wrapped >= range / 2 ? wrapped - range : wrapped + 0.0;
}

double cast(double value, DType from, DType to) {
  if (!wgx::is_floating(from) || wgx::is_floating(to) || to == wgx::bool_) return stored(value, to);
  const double highest = to == wgx::uint8 ? 255 : to == wgx::int32 ? 0x1p31 - 1 : 0x1p32 - 1;
  return std::isnan(value) ? 0 : std::clamp(std::trunc(value), to == wgx::int32 ? -0x1p31 : 0, highest) + 0.0;
}

testing::AssertionResult matches(const Tensor& actual, const Array& expected, double ulps, double absolute) {
  if (actual.shape() != expected.shape || actual.dtype() != expected.dtype) {
    return testing::AssertionFailure() << "got " << name(actual.dtype()) << " " << actual.shape() << ", expected "
                                       << name(expected.dtype) << " " << expected.shape;
  }
  const std::vector<double> values = actual.to_vector<double>();
  for (std::size_t i = 0; i < values.size(); ++i) {
    const double wanted = expected.values[i];
    if (values[i] == wanted || (std::isnan(values[i]) && std::isnan(wanted))) continue;
    if (std::isfinite(wanted) && std::abs(values[i] - wanted) <= ulps * ulp(wanted, expected.dtype) + absolute)
      continue;
    return testing::AssertionFailure() << "element " << i << " of " << expected.shape << " is " << values[i]
                                       << ", expected " << wanted;
  }
  return testing::AssertionSuccess();
}

testing::AssertionResult holds(const Tensor& actual, const std::vector<double>& values) {
  const auto same = [](double a, double b) {
    return (a == b && std::signbit(a) == std::signbit(b)) || (std::isnan(a) && std::isnan(b));
  };
  if (std::ranges::equal(actual.to_vector<double>(), values, same)) return testing::AssertionSuccess();
  return testing::AssertionFailure() << "got " << actual;
}

wgx::Counters counted(const std::function<void()>& work) {
  const wgx::Device device = wgx::default_device();
  device.reset_counters();
  const std::uint64_t before = device.counters().live_bytes;
  work();
  wgx::Counters counters = device.counters();
  counters.peak_bytes -= before;
  return counters;
}

}  // namespace test
