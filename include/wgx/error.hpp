/// What wgx throws.
#pragma once

#include <stdexcept>

#include "wgx/detail/api.hpp"

namespace wgx {

/// The base of every error. Its message names the function and the cause.
class WGX_API Error : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// An argument, a formula or an environment variable has a value that cannot work.
class WGX_API ArgumentError : public Error {
 public:
  using Error::Error;
};

/// Shapes or axes do not fit together.
class WGX_API ShapeError : public Error {
 public:
  using Error::Error;
};

/// An axis is out of range.
class WGX_API AxisError : public ShapeError {
 public:
  using ShapeError::ShapeError;
};

/// A function does not take this dtype, or a value does not fit it.
class WGX_API DTypeError : public Error {
 public:
  using Error::Error;
};

/// An index is out of range.
class WGX_API IndexError : public Error {
 public:
  using Error::Error;
};

/// A matrix is singular, not positive definite or not square, or an iteration on it did not converge.
class WGX_API LinAlgError : public Error {
 public:
  using Error::Error;
};

/// An `assert` in a shader failed.
class WGX_API AssertionError : public Error {
 public:
  using Error::Error;
};

/// A shader did not compile. The message gives `name:line:column` and the line.
class WGX_API ShaderError : public Error {
 public:
  using Error::Error;
};

/// A file cannot be read or written, or is not what it claims to be.
class WGX_API FileError : public Error {
 public:
  using Error::Error;
};

/// A limit of wgx or of the device. The message gives the limit, its value and what was asked.
class WGX_API LimitError : public Error {
 public:
  using Error::Error;
};

/// The device or the host has no memory left. The device stays usable.
class WGX_API OutOfMemoryError : public Error {
 public:
  using Error::Error;
};

/// The device that was asked for does not exist.
class WGX_API NoDeviceError : public Error {
 public:
  using Error::Error;
};

/// The device was lost or closed, and its tensors with it.
class WGX_API DeviceLostError : public Error {
 public:
  using Error::Error;
};

/// A stop was requested: see StopScope.
class WGX_API CancelledError : public Error {
 public:
  using Error::Error;
};

}  // namespace wgx
