// Applying an op of the table to tensors and numbers.
#pragma once

#include "core/layout.hpp"
#include "tensor/access.hpp"

namespace wgx {

// Checks, promotes and broadcasts the arguments. Errors name `function`, or else the op.
// `device` is for when all the arguments are numbers.
Tensor apply(ir::Op op, std::span<const Argument* const> arguments, std::string_view function,
             const std::optional<Device>& device = {});

// The result of `x op= value` in the dtype of x. As in NumPy, it may not need another shape or kind of dtype.
Tensor as_replacement(const Tensor& x, const Tensor& result, std::string_view function);

// `x op= value`, on all its elements or those that `where` picks.
Tensor& update(Tensor& x, ir::Op op, const Argument& value, std::string_view function,
               const std::optional<Layout>& where = {});

// Raises if this thread is in the function that was given to map(). For functions that are not elementwise.
void refuse_inside_map(std::string_view function);

template <class... Arguments>
Tensor apply_to(ir::Op op, std::string_view function, const Arguments&... arguments) {
  const auto bound = [&](const auto&... each) {
    return apply(op, std::array<const Argument*, sizeof...(each)>{&each...}, function);
  };
  return bound(static_cast<const Argument&>(arguments)...);
}

}  // namespace wgx
