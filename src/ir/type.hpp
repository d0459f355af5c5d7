// What is known of a tensor without its values, and what every primitive has.
#pragma once

#include <span>
#include <tuple>

#include "core/dtype.hpp"
#include "core/layout.hpp"
#include "core/small_vector.hpp"

namespace wgx::ir {

struct Type {
  DType dtype = float32;
  Shape shape;

  friend bool operator==(const Type&, const Type&) = default;
};

using InputTypes = std::span<const Type* const>;
using Types = SmallVector<Type, 1>;

}  // namespace wgx::ir

// In a primitive: its name in a listing, its parameters, and equality. Beside these it has
//   Types infer(InputTypes) const    the types of its outputs, for inputs that its caller has checked
#define WGX_PRIMITIVE(Self, title_text, ...)                              \
  static constexpr std::string_view title = title_text;                   \
  static constexpr std::string_view parameter_names = #__VA_ARGS__;       \
  [[nodiscard]] auto parameters() const { return std::tie(__VA_ARGS__); } \
  friend bool operator==(const Self&, const Self&) = default
