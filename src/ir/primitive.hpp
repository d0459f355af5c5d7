// Every operation on tensors is one of these, or is composed of them. They are plain data.
//
// One that works in place writes over an input if the caller's handle is the only one, and else over a copy. So its
// caller puts the output in that input's place.
#pragma once

#include <variant>

#include "ir/basics.hpp"
#include "ir/routines.hpp"
#include "ir/shader.hpp"

namespace wgx::ir {

#define WGX_ALTERNATIVE(Routine) Routine,
using Primitive = std::variant<Fill, Empty, Positions, Elementwise, Part, View, Concat, Roll, Gather, Update, Combine,
                               Compute, Check, Require, Transfer, WGX_ROUTINES(WGX_ALTERNATIVE) Select, Shader>;
#undef WGX_ALTERNATIVE

template <class... Kinds>
bool is_one_of(const Primitive& primitive) {
  return (std::holds_alternative<Kinds>(primitive) || ...);
}

inline Types infer(const Primitive& primitive, InputTypes inputs) {
  return std::visit([&](const auto& each) { return each.infer(inputs); }, primitive);
}

inline std::string_view title(const Primitive& primitive) {
  return std::visit([](const auto& each) { return each.title; }, primitive);
}

}  // namespace wgx::ir
