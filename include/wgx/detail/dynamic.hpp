/// The functions of formulas, for bindings to languages whose types are known only at run time.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx::detail {

// Wide enough for a 64-bit seed, and for sizes that must be refused as too large.
using WideInteger = __int128_t;

struct Value;

// A tuple or a list.
struct WGX_API Sequence {
  // Raises if it is too deep or too large, as `a = (a, a)` again and again would make it.
  Sequence(std::vector<Value> values, bool is_tuple);

  std::shared_ptr<const std::vector<Value>> items;
  bool is_tuple;
  int depth = 1;
  std::size_t leaves = 0;
};

struct None {};

struct Value : std::variant<None, bool, WideInteger, double, Tensor, std::string, DType, Slice, Ellipsis, Sequence> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  [[nodiscard]] bool is_none() const { return as<None>() != nullptr; }
  [[nodiscard]] bool is_number() const {
    return as<bool>() != nullptr || as<WideInteger>() != nullptr || as<double>() != nullptr;
  }
  // "a tensor", "None" and so on.
  [[nodiscard]] std::string description() const;
};

// `function` is a place in functions(), and there is a value for each of its parameters. New tensors go to `device`.
WGX_API Value call(std::size_t function, const std::vector<Value>& values, const Device& device);

// NumPy's x[index], x[index] = value, and x += value for a function such as "add".
WGX_API Tensor get_item(const Tensor& x, const Value& index);
WGX_API void set_item(Tensor& x, const Value& index, const Value& value);
WGX_API void update(Tensor& x, std::string_view function, const Value& value);

}  // namespace wgx::detail
