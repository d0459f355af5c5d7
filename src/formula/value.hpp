// The values that a formula works with.
#pragma once

#include "wgx/detail/dynamic.hpp"

namespace wgx::formula {

using detail::None;
using detail::Sequence;
using detail::Value;
using Integer = detail::WideInteger;

// Conversions. Their errors say "[function] `what` must be ...".
class Converter {
 public:
  Converter(const Value& value, const Device& device, std::string_view function, std::string_view what)
      : value_(value), device_(device), function_(function), what_(what) {}

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] Scalar scalar() const;
  [[nodiscard]] double real() const { return scalar().value(); }
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] int axis() const;
  [[nodiscard]] std::optional<int> optional_axis() const {
    return value_.is_none() ? std::nullopt : std::optional(axis());
  }
  [[nodiscard]] std::uint64_t unsigned_integer() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] std::string string() const;
  [[nodiscard]] std::optional<DType> dtype() const;
  // From a tensor, a number, or nested lists.
  [[nodiscard]] Tensor tensor(std::optional<DType> dtype = {}) const;
  [[nodiscard]] std::optional<Tensor> optional_tensor() const {
    return value_.is_none() ? std::nullopt : std::optional(tensor());
  }
  // The same, but a number stays plain.
  [[nodiscard]] Argument argument() const;
  [[nodiscard]] std::optional<Argument> optional_argument() const;
  // The items of a sequence, or the value itself.
  [[nodiscard]] std::vector<Converter> items() const;
  [[nodiscard]] std::vector<Tensor> tensors() const;
  [[nodiscard]] std::vector<std::int64_t> integers() const;
  [[nodiscard]] Axes axes() const;
  [[nodiscard]] std::vector<Index> index() const;

  [[noreturn]] void refuse(std::string_view wanted) const;

 private:
  bool gather_numbers(const Shape& shape, std::size_t axis, std::vector<Scalar>& numbers) const;
  [[nodiscard]] Tensor from_sequence(std::optional<DType> dtype) const;

  const Value& value_;
  const Device& device_;
  std::string_view function_;
  std::string_view what_;
};

// Python's arithmetic on two plain numbers. `op` is the operator's text.
Value combine_numbers(std::string_view op, const Value& a, const Value& b);

std::optional<DType> dtype_named(std::string_view name);

}  // namespace wgx::formula
