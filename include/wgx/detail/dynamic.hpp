/// The registry of functions, for bindings to languages whose types are known only at run time.
#pragma once

#include "wgx/detail/defaults.hpp"
#include "wgx/detail/wide_integer.hpp"
#include "wgx/tensor.hpp"

namespace wgx::detail {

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

// Integers have room for a 64-bit seed, and for sizes that must be refused as too large. A Scalar is a number that the
// others cannot hold.
struct Value
    : std::variant<None, bool, WideInteger, double, Scalar, Tensor, std::string, DType, Slice, Ellipsis, Sequence> {
  using variant::variant;

  template <class T>
  [[nodiscard]] const T* as() const {
    return std::get_if<T>(this);
  }
  [[nodiscard]] bool is_none() const { return as<None>() != nullptr; }
  [[nodiscard]] bool is_number() const {
    return as<bool>() != nullptr || as<WideInteger>() != nullptr || as<double>() != nullptr || as<Scalar>() != nullptr;
  }
  // "a tensor", "None" and so on.
  [[nodiscard]] std::string description() const;
};

// How a binding turns its own objects into a parameter's value.
enum class Form : char {
  plain = 'p',   // Numbers, strings, and sequences of them.
  array = 'a',   // A tensor, or a plain number.
  arrays = 's',  // A sequence of tensors.
  index = 'i',
  dtype = 't',
  device = 'd',  // The device itself goes to call(). The value says whether the caller named it.
};

struct ParameterType {
  std::string annotation;  // In Python.
  Form form;
};

struct Parameter {
  std::string name;
  // As a formula or Python would write it. Unset if the parameter is required.
  std::optional<std::string> default_value;
  ParameterType type;
};

struct Signature {
  std::string name;
  std::string family;
  std::string summary;
  std::vector<Parameter> parameters;
  // The parameters after this many are keywords that only Python has. Each has a default.
  std::size_t shared = 0;
  std::string result_annotation;
  // Whether it is what NumPy calls a ufunc, and whether its result can be a view of its first argument.
  bool is_ufunc = false;
  bool gives_view = false;
};

WGX_API std::vector<Signature> signatures();

// `function` is a place in signatures(), and there is a value for each of its parameters. New tensors go to `device`.
WGX_API Value call(std::size_t function, const std::vector<Value>& values, const Device& device);

}  // namespace wgx::detail
