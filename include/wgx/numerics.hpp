/// NumPy's numerical functions. Each means what it does there.
#pragma once

#include "wgx/make.hpp"

namespace wgx {

// Elementwise. They stay pending, and fuse as any other math does.

WGX_API Tensor angle(const Argument& z);
WGX_API Tensor deg2rad(const Argument& x);
WGX_API Tensor rad2deg(const Argument& x);
WGX_API Tensor sinc(const Argument& x);
WGX_API Tensor signbit(const Argument& x);
/// The remainder with the sign of a.
WGX_API Tensor fmod(const Argument& a, const Argument& b);
/// NaN loses.
WGX_API Tensor fmin(const Argument& a, const Argument& b);
WGX_API Tensor fmax(const Argument& a, const Argument& b);
WGX_API Tensor logaddexp(const Argument& a, const Argument& b);
WGX_API Tensor nextafter(const Argument& from, const Argument& toward);
WGX_API Tensor heaviside(const Argument& x, const Argument& at_zero);

// Products.

/// Operands are joined two at a time, the pair that leaves least first, and by matmul wherever an axis is summed.
WGX_API Tensor einsum(std::string_view subscripts, const std::vector<Tensor>& operands);
/// Sums over the last `count` axes of a and the first of b, or over those that are listed.
WGX_API Tensor tensordot(const Tensor& a, const Tensor& b, int count = 2);
WGX_API Tensor tensordot(const Tensor& a, const Tensor& b, const Axes& of_a, const Axes& of_b);
WGX_API Tensor dot(const Tensor& a, const Tensor& b);
WGX_API Tensor inner(const Tensor& a, const Tensor& b);
WGX_API Tensor outer(const Tensor& a, const Tensor& b);
/// The sum of conj(a) * b along an axis.
WGX_API Tensor vecdot(const Tensor& a, const Tensor& b, int axis = -1);
WGX_API Tensor kron(const Tensor& a, const Tensor& b);
/// Of vectors of 3.
WGX_API Tensor cross(const Tensor& a, const Tensor& b, int axis = -1);

// Samples.

/// `mode` is "full", "same" or "valid".
WGX_API Tensor convolve(const Tensor& a, const Tensor& v, std::string_view mode = "full");
WGX_API Tensor correlate(const Tensor& a, const Tensor& v, std::string_view mode = "valid");
WGX_API Tensor diff(const Tensor& x, std::int64_t n = 1, int axis = -1);
/// Along one axis. `spacing` is the distance between samples, or a vector of their places.
WGX_API Tensor gradient(const Tensor& y, const Argument& spacing = 1, int axis = 0, int edge_order = 1);
/// `spacing` is the distance between samples, or their places, as a vector or in the shape of y.
WGX_API Tensor trapezoid(const Tensor& y, const Argument& spacing = 1, int axis = -1);

struct InterpOptions {
  /// By default the values at the ends.
  std::optional<Scalar> left{};
  std::optional<Scalar> right{};
  std::optional<double> period{};
};

/// At x, the straight lines between the points (xp, fp). `xp` rises.
WGX_API Tensor interp(const Tensor& x, const Tensor& xp, const Tensor& fp, const InterpOptions& options = {});

/// Coefficients come from the highest power down.
WGX_API Tensor polyval(const Tensor& coefficients, const Argument& x);
/// By linalg::lstsq. `y` may have a column for each fit.
WGX_API Tensor polyfit(const Tensor& x, const Tensor& y, std::int64_t degree,
                       const std::optional<Tensor>& weights = {});
/// A row of `count` falling powers for each element.
WGX_API Tensor vander(const Tensor& x, std::int64_t count);

WGX_API Tensor logspace(double start, double stop, std::int64_t num = 50, double base = 10,
                        const LinspaceOptions& options = {});
WGX_API Tensor hanning(std::int64_t size, const MakeOptions& options = {});
WGX_API Tensor hamming(std::int64_t size, const MakeOptions& options = {});
WGX_API Tensor blackman(std::int64_t size, const MakeOptions& options = {});

}  // namespace wgx
