// NumPy's indexing. A `window` picks the elements that are indexed, by their row-major numbers in the tensor.
#pragma once

#include "core/access.hpp"
#include "core/layout.hpp"

namespace wgx {

// Whether it holds masks or tensors of integers, which make it "advanced".
bool has_arrays(const std::vector<Index>& index);

// For an index that has none.
Layout indexed(Layout layout, const std::vector<Index>& index, std::string_view function);
// For one that has.
Tensor index_by_arrays(const Tensor& x, const std::vector<Index>& index);
void assign_by_arrays(Tensor& x, const Layout& window, const std::vector<Index>& index, const Argument& value);

// take() from a vector, whose errors name that function, which is a literal, and that axis.
Tensor take_on_axis(const Tensor& vector, const Tensor& indices, std::string_view function, std::size_t axis);

// For either.
void assign(Tensor& x, const Layout& window, const std::vector<Index>& index, const Argument& value);

// A value to be written, in the target's dtype and that shape. It raises if that depends on a bad index, which must
// not cost the target its values.
NodePtr fitted(const Argument& value, const Tensor& target, const Shape& shape);

// Integers as uint32. Whatever is made of them raises when it is read, unless they all lie from 0 to below `end`.
Tensor checked_below(const Tensor& values, std::int64_t end, std::string_view function);

}  // namespace wgx
