/// More of NumPy's ways to rearrange elements, and to count positions. Each means what it does there.
#pragma once

#include "wgx/make.hpp"

namespace wgx {

// Views.

WGX_API Tensor swapaxes(const Tensor& x, int first, int second);
WGX_API Tensor moveaxis(const Tensor& x, const Axes& source, const Axes& destination);
WGX_API Tensor atleast_1d(const Tensor& x);
WGX_API Tensor atleast_2d(const Tensor& x);
WGX_API Tensor atleast_3d(const Tensor& x);
/// The two axes go, and the diagonal becomes the last.
WGX_API Tensor diagonal(const Tensor& x, std::int64_t offset = 0, int axis1 = 0, int axis2 = 1);
WGX_API Tensor rot90(const Tensor& x, std::int64_t k = 1, const Axes& axes = {0, 1});
/// With a new last axis for each size of the window.
WGX_API Tensor sliding_window_view(const Tensor& x, const Shape& window, const Axes& axes = {});
/// Into that many parts of one size, or at those places.
WGX_API std::vector<Tensor> split(const Tensor& x, std::int64_t parts, int axis = 0);
WGX_API std::vector<Tensor> split(const Tensor& x, const std::vector<std::int64_t>& places, int axis = 0);
/// The first parts are longer by one where the size does not divide.
WGX_API std::vector<Tensor> array_split(const Tensor& x, std::int64_t parts, int axis = 0);

// Joining, and repeating. With no axis, the input is flattened first.

WGX_API Tensor hstack(const std::vector<Tensor>& tensors);
WGX_API Tensor vstack(const std::vector<Tensor>& tensors);
WGX_API Tensor dstack(const std::vector<Tensor>& tensors);
WGX_API Tensor column_stack(const std::vector<Tensor>& tensors);
WGX_API Tensor append(const Tensor& x, const Tensor& values, std::optional<int> axis = {});
WGX_API Tensor insert(const Tensor& x, const Index& before, const Tensor& values, std::optional<int> axis = {});
/// NumPy's delete. With a tensor of positions, or a mask, it waits for the size of its result.
WGX_API Tensor delete_(const Tensor& x, const Index& which, std::optional<int> axis = {});
WGX_API Tensor tile(const Tensor& x, const Shape& repetitions);
/// With a tensor of counts it waits for the size of its result.
WGX_API Tensor repeat(const Tensor& x, const Argument& repeats, std::optional<int> axis = {});

// Triangles and diagonals.

WGX_API Tensor tril(const Tensor& x, std::int64_t k = 0);
WGX_API Tensor triu(const Tensor& x, std::int64_t k = 0);
/// Of a vector, the matrix with it on a diagonal. Of a matrix, that diagonal.
WGX_API Tensor diag(const Tensor& x, std::int64_t k = 0);
WGX_API Tensor trace(const Tensor& x, std::int64_t offset = 0, int axis1 = 0, int axis2 = 1,
                     std::optional<DType> dtype = {});

// Positions.

struct GridOptions {
  /// With "xy" the first two axes are exchanged, and with "ij" they are not.
  std::string indexing = "xy";
  /// Leave each with its own axis alone, to be broadcast.
  bool sparse = false;
};

WGX_API std::vector<Tensor> meshgrid(const std::vector<Tensor>& vectors, const GridOptions& options = {});
/// For each axis, each element's position along it.
WGX_API Tensor indices(const Shape& shape, const MakeOptions& options = {});
/// `mode` says what becomes of a position that is out of range: "raise", which it does when read, "wrap" or "clip".
WGX_API Tensor ravel_multi_index(const std::vector<Tensor>& positions, const Shape& shape,
                                 std::string_view mode = "raise");
WGX_API std::vector<Tensor> unravel_index(const Tensor& numbers, const Shape& shape);

}  // namespace wgx
