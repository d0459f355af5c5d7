/// What kernels and operations take.
#pragma once

#include <initializer_list>
#include <map>
#include <memory>
#include <optional>
#include <ranges>
#include <string>
#include <variant>
#include <vector>

#include "wgx/tensor.hpp"

namespace wgx {

class Input;

namespace detail {

struct HostArray {
  const void* data = nullptr;
  std::size_t count = 0;
  std::size_t item_bytes = 0;
  std::optional<DType> type;  // Unset for structs.
  bool writable = false;
  std::optional<Shape> shape;
  std::shared_ptr<const void> owner;

  [[nodiscard]] std::size_t bytes() const { return count * item_bytes; }
};

template <class T>
concept PlainStruct = std::is_class_v<T> && std::is_trivially_copyable_v<T> && std::is_standard_layout_v<T> &&
                      !std::same_as<T, Scalar> && !Complex<T>;

template <class R, class Item = std::ranges::range_value_t<R>>
concept HostRange = std::ranges::contiguous_range<R> && std::ranges::sized_range<R> && !std::same_as<Item, char> &&
                    (Element<Item> || PlainStruct<Item>);

template <class Item>
HostArray host_array(Item* data, std::size_t count) {
  HostArray array{data, count, sizeof(Item), {}, !std::is_const_v<Item>, {}, {}};
  if constexpr (Element<std::remove_const_t<Item>>) array.type = dtype_for<std::remove_const_t<Item>>();
  return array;
}

template <class R>
HostArray host_range(R&& range) {
  if constexpr (std::ranges::borrowed_range<R>) {
    return host_array(std::ranges::data(range), std::ranges::size(range));
  } else {
    const auto owner = std::make_shared<const std::remove_cvref_t<R>>(std::forward<R>(range));
    HostArray array = host_range(*owner);
    array.owner = owner;
    return array;
  }
}

}  // namespace detail

/// A tensor, a number, a list of numbers such as `{1, 0.5, 0}`, or data on the host.
/// As a std::span does, it refers to host data and copies none, so that must outlive it. A temporary is kept alive.
class Input {
 public:
  using Value = std::variant<Tensor, Scalar, std::vector<Scalar>, detail::HostArray>;

  Input(Tensor tensor) : value_(std::move(tensor)) {}
  template <detail::LikeTensor T>
  Input(const T& tensor) : value_(Tensor(tensor)) {}
  Input(Scalar number) : value_(number) {}
  template <detail::Number T>
  Input(T number) : value_(Scalar(number)) {}
  Input(std::initializer_list<Scalar> numbers) : value_(std::vector(numbers)) {}
  Input(std::vector<Scalar> numbers) : value_(std::move(numbers)) {}

  /// A vector, span or array of numbers, or for a shader also of plain structs.
  template <detail::HostRange R>
  Input(R&& data) : value_(detail::host_range(std::forward<R>(data))) {}
  /// The same in row-major order. One size of `shape` may be -1.
  template <detail::HostRange R>
  Input(R&& data, const Shape& shape) : Input(std::forward<R>(data)) {
    std::get<detail::HostArray>(value_).shape = shape;
  }

  /// One plain struct, for a shader's struct with the same layout.
  template <class T, class Plain = std::remove_cvref_t<T>>
    requires(detail::PlainStruct<Plain> && !std::ranges::range<Plain>)
  Input(T&& object) {
    if constexpr (std::is_lvalue_reference_v<T>) {
      value_ = detail::host_array(&object, 1);
    } else {
      value_ = detail::host_range(std::array<Plain, 1>{object});
    }
  }

  explicit Input(detail::HostArray array) : value_(std::move(array)) {}

  /// Only wgx needs this.
  [[nodiscard]] const Value& value() const { return value_; }

 private:
  Value value_;
};

/// By the names of an operation's parameters: `{{"a", x}, {"k", 2}}`.
using Inputs = std::map<std::string, Input>;

}  // namespace wgx
