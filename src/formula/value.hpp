// The values that a formula works with.
#pragma once

#include <memory>
#include <string>
#include <variant>
#include <vector>

#include "wgx/tensor.hpp"

namespace wgx::formula {

// Wide enough for a 64-bit seed, and for sizes that must be refused as too large.
using Integer = __int128_t;

struct Value;

// A tuple or a list.
struct Sequence {
  // Raises if it is too deep or too large, as `a = (a, a)` again and again would make it.
  Sequence(std::vector<Value> values, bool is_tuple);

  std::shared_ptr<const std::vector<Value>> items;
  bool is_tuple;
  int depth = 1;
  std::size_t leaves = 0;
};

struct None {};

struct Value : std::variant<None, bool, Integer, double, Tensor, std::string, DType, Slice, Ellipsis, Sequence> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  [[nodiscard]] bool is_none() const { return as<None>() != nullptr; }
  [[nodiscard]] bool is_number() const {
    return as<bool>() != nullptr || as<Integer>() != nullptr || as<double>() != nullptr;
  }
  // "a tensor", "None" and so on.
  [[nodiscard]] std::string description() const;
};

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
