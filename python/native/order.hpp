// NumPy lays an elementwise result out as its operands are, which decides whether a reshape of it is a view.
#pragma once

#include "casts.hpp"

namespace native {

// In elements, as NumPy would have them.
wgx::Shape strides_of(const Cell& cell);
// Gives a new tensor the order that NumPy would choose for operands with these strides, which line up at the back.
void order_like(Cell& result, std::span<const wgx::Shape> strides);
// The same, for the tensors among a call's arguments.
void order_like(Cell& result, const nb::args& arguments);
// Comes before a view is made. A tensor with an order becomes a view itself, of a base that is laid out so.
void apply_order(Cell& cell);

}  // namespace native
