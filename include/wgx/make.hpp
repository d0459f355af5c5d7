/// New tensors. All but asarray take no memory until they are needed: they fuse into what uses them.
#pragma once

#include <initializer_list>
#include <optional>
#include <span>

#include "wgx/tensor.hpp"

namespace wgx {

struct MakeOptions {
  /// By default float32, or what the data or the numbers suggest.
  std::optional<DType> dtype{};
  /// By default default_device().
  std::optional<Device> device{};
};

namespace detail {
WGX_API Tensor from_host(const void* data, std::size_t count, DType type, const Shape& shape,
                         const MakeOptions& options);
// Unless told, with the default dtype of their kind, or with 64 bits where that would lose digits.
WGX_API Tensor from_numbers(std::span<const Scalar> numbers, const Shape& shape, const MakeOptions& options,
                            std::string_view function);
}  // namespace detail

/// A snapshot of host data in row-major order, with its own dtype. One size of `shape` may be -1.
template <std::ranges::contiguous_range R>
  requires detail::Element<std::ranges::range_value_t<R>>
Tensor asarray(const R& data, const Shape& shape, const MakeOptions& options = {}) {
  return detail::from_host(std::ranges::data(data), std::ranges::size(data),
                           detail::dtype_for<std::ranges::range_value_t<R>>(), shape, options);
}
/// A list such as {1.0, 0.1} is float32, unless that could not give its digits back.
template <detail::Element T>
Tensor asarray(std::initializer_list<T> data, const Shape& shape, const MakeOptions& options = {}) {
  if constexpr (std::same_as<T, double>) {
    return detail::from_numbers(std::vector<Scalar>(data.begin(), data.end()), shape, options, "asarray");
  } else {
    return detail::from_host(data.begin(), data.size(), detail::dtype_for<T>(), shape, options);
  }
}
WGX_API Tensor asarray(const std::vector<bool>& data, const Shape& shape, const MakeOptions& options = {});

/// The same, with one dimension.
template <std::ranges::sized_range R>
  requires detail::Element<std::ranges::range_value_t<R>>
Tensor asarray(const R& data, const MakeOptions& options = {}) {
  return asarray(data, Shape(std::ranges::size(data)), options);
}
template <detail::Element T>
Tensor asarray(std::initializer_list<T> data, const MakeOptions& options = {}) {
  return asarray(data, Shape(data.size()), options);
}

/// A number as a 0-d tensor, or a tensor with another dtype or device.
WGX_API Tensor asarray(const Argument& value, const MakeOptions& options = {});

WGX_API Tensor zeros(const Shape& shape, const MakeOptions& options = {});
WGX_API Tensor ones(const Shape& shape, const MakeOptions& options = {});
/// Unless told, the dtype is bool, int32, float32 or complex64, as `value` is, or a wider one if that cannot hold it.
WGX_API Tensor full(const Shape& shape, Scalar value, const MakeOptions& options = {});

/// With the shape of `x`, and its dtype and device unless told.
WGX_API Tensor zeros_like(const Tensor& x, const MakeOptions& options = {});
WGX_API Tensor ones_like(const Tensor& x, const MakeOptions& options = {});
WGX_API Tensor full_like(const Tensor& x, Scalar value, const MakeOptions& options = {});

/// start, start + step, ... up to but without stop. int32 if all three are integers (int64 if they need it), else
/// float32.
WGX_API Tensor arange(Scalar start, Scalar stop, Scalar step, const MakeOptions& options = {});
WGX_API Tensor arange(Scalar start, Scalar stop, const MakeOptions& options = {});
WGX_API Tensor arange(Scalar stop, const MakeOptions& options = {});

struct LinspaceOptions {
  /// Whether the last value is `stop`.
  bool endpoint = true;
  std::optional<DType> dtype{};
  std::optional<Device> device{};
};

/// `num` evenly spaced values.
WGX_API Tensor linspace(double start, double stop, std::int64_t num = 50, const LinspaceOptions& options = {});

struct EyeOptions {
  /// Which diagonal: positive is above the main one.
  std::int64_t k = 0;
  std::optional<DType> dtype{};
  std::optional<Device> device{};
};

/// Ones on a diagonal, zeros elsewhere.
WGX_API Tensor eye(std::int64_t rows, std::int64_t columns, const EyeOptions& options = {});
WGX_API Tensor eye(std::int64_t rows, const EyeOptions& options = {});

/// Random floats in [0, 1) from Philox4x32-10, with the same bits on every device.
/// Element i is number `offset + i` of the stream that `seed` names, so a stream can be drawn in pieces.
/// With no seed, each call draws fresh numbers.
WGX_API Tensor uniform(const Shape& shape, std::optional<std::uint64_t> seed = {}, std::uint64_t offset = 0,
                       const MakeOptions& options = {});
/// The same for the standard normal distribution. Every value is finite.
WGX_API Tensor normal(const Shape& shape, std::optional<std::uint64_t> seed = {}, std::uint64_t offset = 0,
                      const MakeOptions& options = {});

}  // namespace wgx
