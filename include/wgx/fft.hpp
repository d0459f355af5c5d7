/// NumPy's Fourier transforms, of any length in n log n. Floats of up to 32 bits give complex64.
#pragma once

#include "wgx/make.hpp"

namespace wgx::fft {

struct Options {
  /// The input is cut, or padded with zeros, to this length. For irfft and hfft it is that of the output.
  std::optional<std::int64_t> n{};
  int axis = -1;
  /// Which direction is divided by the length: "backward" or "forward". With "ortho" both are, by its root.
  std::string norm = "backward";
};

WGX_API Tensor fft(const Tensor& x, const Options& options = {});
WGX_API Tensor ifft(const Tensor& x, const Options& options = {});
/// Of real numbers, the first n / 2 + 1 terms, and back.
WGX_API Tensor rfft(const Tensor& x, const Options& options = {});
WGX_API Tensor irfft(const Tensor& x, const Options& options = {});
/// Of the first half of a Hermitian signal, and back.
WGX_API Tensor hfft(const Tensor& x, const Options& options = {});
WGX_API Tensor ihfft(const Tensor& x, const Options& options = {});

struct AxesOptions {
  /// A length for each axis, or -1 for its own.
  OptionalShape s{};
  /// By default all, the last two for the functions that end in 2, or as many last ones as `s` has lengths.
  Axes axes{};
  std::string norm = "backward";
};

WGX_API Tensor fftn(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor ifftn(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor rfftn(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor irfftn(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor fft2(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor ifft2(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor rfft2(const Tensor& x, const AxesOptions& options = {});
WGX_API Tensor irfft2(const Tensor& x, const AxesOptions& options = {});

/// The frequencies of the terms, for samples that are `d` apart.
WGX_API Tensor fftfreq(std::int64_t n, double d = 1, const MakeOptions& options = {});
WGX_API Tensor rfftfreq(std::int64_t n, double d = 1, const MakeOptions& options = {});
/// With the frequency 0 in the middle, and back.
WGX_API Tensor fftshift(const Tensor& x, const Axes& axes = {});
WGX_API Tensor ifftshift(const Tensor& x, const Axes& axes = {});

}  // namespace wgx::fft
