// From the values of formulas and bindings to the types that C++ functions take.
#pragma once

#include "wgx/detail/dynamic.hpp"

namespace wgx::registry {

using detail::None;
using detail::Sequence;
using detail::Value;
using Integer = detail::WideInteger;

// Conversions. Their errors say "[function] `what` must be ...".
class Converter {
 public:
  // `others` are the call's values. Beside a float64 tensor among them, a list or a number keeps 64 bits.
  Converter(const Value& value, const Device& device, std::string_view function, std::string_view what,
            std::span<const Value> others = {})
      : value_(value), device_(device), function_(function), what_(what), others_(others) {}

  [[nodiscard]] const Value& value() const { return value_; }
  [[nodiscard]] const Device& device() const { return device_; }
  [[nodiscard]] Scalar scalar() const;
  [[nodiscard]] double real() const;
  [[nodiscard]] std::int64_t integer() const;
  [[nodiscard]] int axis() const;
  [[nodiscard]] std::uint64_t unsigned_integer() const;
  [[nodiscard]] bool flag() const;
  [[nodiscard]] const std::string& string() const;
  [[nodiscard]] DType dtype() const;
  // From a tensor, a number, or nested lists.
  [[nodiscard]] Tensor tensor(std::optional<DType> dtype = {}) const;
  // The same, but a number stays plain.
  [[nodiscard]] Argument argument() const;
  // The same for what is written to a tensor of that dtype. A list's numbers must fit it.
  [[nodiscard]] Argument argument_for(DType dtype) const;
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
  std::span<const Value> others_;
};

}  // namespace wgx::registry
