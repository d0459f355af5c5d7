/// The one array type.
#pragma once

#include <iosfwd>
#include <memory>
#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include "wgx/device.hpp"
#include "wgx/dtype.hpp"
#include "wgx/shape.hpp"

namespace wgx {

namespace schedule {
struct Node;
}
class Argument;
class Index;
class Tensor;

namespace detail {
// Such as an operation's Results.
template <class T>
concept LikeTensor = requires { typename T::is_like_tensor; };

WGX_API void to_host(const Tensor& x, void* destination, std::size_t count, DType type, const char* function);
}  // namespace detail

/// An array on a device, or a pending expression that will give one.
///
/// Tensors are values: a copy is cheap, and no write to one shows through another. Nothing waits for the device
/// until a value is read. As with a std::string, threads may share a Tensor as long as none of them changes it.
class WGX_API Tensor {
 public:
  /// No tensor, as is one that was moved from. Anything but assigning to it raises ArgumentError.
  Tensor() = default;

  [[nodiscard]] Shape shape() const;
  /// The size of one axis. A negative one counts from the end.
  [[nodiscard]] std::int64_t shape(int axis) const;
  [[nodiscard]] int ndim() const;
  /// The number of elements.
  [[nodiscard]] std::int64_t size() const;
  [[nodiscard]] DType dtype() const;
  [[nodiscard]] Device device() const;

  /// A view with the axes reversed.
  [[nodiscard]] Tensor T() const;
  /// NumPy's `x[index]`: `x.index({Slice{1, -1}, newaxis, 0})` is `x[1:-1, None, 0]`, which is a view.
  /// With masks or tensors of integers, as in `x.index({x > 0})`, it is a copy. A mask waits for the device.
  [[nodiscard]] Tensor index(const std::vector<Index>& index) const;
  /// NumPy's `x[index] = value`. It changes this tensor alone, in place if nothing else shares its memory.
  /// `value` broadcasts to the selection and is cast to this tensor's dtype.
  /// Where an index repeats, its last value stays. Tensors of indices, here or under `value`, are checked first, which
  /// waits for the device. A write to a temporary would be lost, so it does not compile.
  void assign(const std::vector<Index>& index, const Argument& value) &;

  // Reading waits for the device. Elements come in row-major order. `E` may be any arithmetic type, Half,
  // BFloat16 or std::complex;
  // a value that it cannot hold exactly raises DTypeError.

  template <detail::Element E>
  [[nodiscard]] std::vector<E> to_vector() const {
    if constexpr (std::same_as<E, bool>) {
      const auto count = static_cast<std::size_t>(size());
      std::vector<unsigned char> bytes(count);
      detail::to_host(*this, bytes.data(), count, bool_, "to_vector");
      return {bytes.begin(), bytes.end()};
    } else {
      std::vector<E> values(static_cast<std::size_t>(size()));
      detail::to_host(*this, values.data(), values.size(), detail::dtype_for<E>(), "to_vector");
      return values;
    }
  }

  /// The value of a tensor of one element.
  template <detail::Element E>
  [[nodiscard]] E item() const {
    E value{};
    detail::to_host(*this, &value, 1, detail::dtype_for<E>(), "item");
    return value;
  }

  /// Reads into a span, vector or array of exactly size() elements.
  template <std::ranges::contiguous_range R>
    requires detail::Element<std::ranges::range_value_t<R>>
  void copy_to(R&& destination) const {
    detail::to_host(*this, std::ranges::data(destination), std::ranges::size(destination),
                    detail::dtype_for<std::ranges::range_value_t<R>>(), "copy_to");
  }

 private:
  friend struct detail::Access;

  std::shared_ptr<schedule::Node> node_;
};

/// One entry of an index: an integer, a Slice, `newaxis`, `ellipsis`, a bool mask, or a tensor of integers.
class Index {
 public:
  using Entry = std::variant<std::int64_t, Slice, NewAxis, Ellipsis, Tensor>;

  template <detail::Integer T>
  Index(T position) : entry_(static_cast<std::int64_t>(position)) {}
  Index(Slice slice) : entry_(slice) {}
  Index(NewAxis tag) : entry_(tag) {}
  Index(Ellipsis tag) : entry_(tag) {}
  Index(Tensor array) : entry_(std::move(array)) {}

  [[nodiscard]] const Entry& entry() const { return entry_; }

 private:
  Entry entry_;
};

/// What elementwise functions take: a tensor or a plain number.
class Argument {
 public:
  Argument(Tensor tensor) : value_(std::move(tensor)) {}
  template <detail::LikeTensor T>
  Argument(const T& tensor) : value_(Tensor(tensor)) {}
  Argument(Scalar number) : value_(number) {}
  template <detail::Number T>
  Argument(T number) : value_(Scalar(number)) {}

  /// Exactly one of these two is not null.
  [[nodiscard]] const Tensor* tensor() const { return std::get_if<Tensor>(&value_); }
  [[nodiscard]] const Scalar* number() const { return std::get_if<Scalar>(&value_); }

 private:
  std::variant<Tensor, Scalar> value_;
};

/// Queues the work that is pending for a tensor, and keeps the result. It does not wait.
/// Neighbours that have one shape and read a tensor in common come out of one kernel.
WGX_API void compute(const Tensor& x);
WGX_API void compute(const std::vector<Tensor>& tensors);
template <std::same_as<Tensor>... More>
void compute(const Tensor& first, const Tensor& second, const More&... more) {
  compute(std::vector<Tensor>{first, second, more...});
}

/// The same values as dense row-major data. It queues the work, and copies nothing if `x` already is that.
WGX_API Tensor contiguous(const Tensor& x);

/// The same values on another device. It waits for the one that `x` is on.
WGX_API Tensor to_device(const Tensor& x, const Device& device);

/// The values as NumPy prints them. Of more than 1000, only the corners are read and shown.
WGX_API std::string to_string(const Tensor& x);
WGX_API std::ostream& operator<<(std::ostream& out, const Tensor& x);

}  // namespace wgx
