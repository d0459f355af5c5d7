// The C++ types that a registered function can take and give: how each is made of a Value, and what Python calls it.
#pragma once

#include "registry/value.hpp"

namespace wgx::registry {

using detail::Form;
using detail::ParameterType;

template <class T>
struct Takes;

#define WGX_TAKES(T, annotation, form, conversion)                                \
  template <>                                                                     \
  struct Takes<T> {                                                               \
    static ParameterType type() { return {annotation, Form::form}; }              \
    static T from([[maybe_unused]] const Converter& given) { return conversion; } \
  }

WGX_TAKES(Tensor, "TensorLike", array, given.tensor());
WGX_TAKES(Argument, "TensorLike", array, given.argument());
// An array that has yet to get its dtype.
WGX_TAKES(Converter, "TensorLike", array, given);
WGX_TAKES(std::vector<Tensor>, "Iterable[TensorLike]", arrays, given.tensors());
WGX_TAKES(std::vector<Index>, "Any", index, given.index());
WGX_TAKES(DType, "DTypeLike", dtype, given.dtype());
WGX_TAKES(Device, "DeviceLike | None", device, given.device());
WGX_TAKES(std::optional<Device>, "DeviceLike | None", device,
          !given.value().is_none() && given.flag() ? std::optional(given.device()) : std::nullopt);
WGX_TAKES(Shape, "ShapeLike", plain, given.integers());
WGX_TAKES(std::vector<std::int64_t>, "ShapeLike", plain, given.integers());
WGX_TAKES(Axes, "Axes", plain, given.axes());
// One axis.
WGX_TAKES(int, "SupportsIndex", plain, given.axis());
WGX_TAKES(std::int64_t, "SupportsIndex", plain, given.integer());
WGX_TAKES(std::uint64_t, "SupportsIndex", plain, given.unsigned_integer());
WGX_TAKES(double, "SupportsFloat", plain, given.real());
WGX_TAKES(Scalar, "SupportsFloat | SupportsComplex", plain, given.scalar());
WGX_TAKES(bool, "bool", plain, given.flag());
WGX_TAKES(std::string, "str", plain, given.string());
WGX_TAKES(std::string_view, "str", plain, given.string());

template <class T>
struct Takes<std::optional<T>> {
  static ParameterType type() { return {Takes<T>::type().annotation + " | None", Takes<T>::type().form}; }
  static std::optional<T> from(const Converter& given) {
    return given.value().is_none() ? std::nullopt : std::optional(Takes<T>::from(given));
  }
};

// A struct of two tensors is a tuple.
template <class T>
struct Gives {
  static constexpr std::string_view annotation = "tuple[Tensor, Tensor]";
  static Value value(const T& pair) {
    const auto& [first, second] = pair;
    return Sequence({first, second}, true);
  }
};

using MaybeAxis = std::optional<int>;
using MaybeDType = std::optional<DType>;
using MaybeTensor = std::optional<Tensor>;

template <>
struct Gives<Tensor> {
  static constexpr std::string_view annotation = "Tensor";
  static Value value(Tensor tensor) { return tensor; }
};

template <>
struct Gives<std::vector<Tensor>> {
  static constexpr std::string_view annotation = "tuple[Tensor, ...]";
  static Value value(const std::vector<Tensor>& all) { return Sequence({all.begin(), all.end()}, true); }
};

template <>
struct Gives<Value> {
  static constexpr std::string_view annotation = "Any";
  static Value value(Value value) { return value; }
};

template <>
struct Gives<Slice> {
  static constexpr std::string_view annotation = "slice";
  static Value value(const Slice& slice) { return slice; }
};

}  // namespace wgx::registry
