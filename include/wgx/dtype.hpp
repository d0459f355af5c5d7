/// Element types, and plain numbers.
#pragma once

#include <complex>
#include <concepts>
#include <cstddef>
#include <cstdint>
#include <iosfwd>
#include <string_view>
#include <type_traits>

#include "wgx/detail/api.hpp"
#include "wgx/detail/dtype_table.hpp"

namespace wgx {

/// bool_, int8 to int64, uint8 to uint64, float16, bfloat16, float32, float64, complex64 and complex128.
/// Each is also a constant of the namespace: wgx::float32.
enum class DType : std::uint8_t {
#define WGX_DTYPE(id, ...) id,
#include "wgx/detail/dtypes.def"
};

#define WGX_DTYPE(id, ...) inline constexpr DType id = DType::id;
#include "wgx/detail/dtypes.def"

namespace detail {

inline constexpr std::array dtypes{
#define WGX_DTYPE(id, ...) id,
#include "wgx/detail/dtypes.def"
};

[[noreturn]] WGX_API void refuse_dtype(DType dtype);

// A cast can make an enum of any number.
constexpr DType checked(DType dtype) {
  if (static_cast<std::size_t>(dtype) >= dtypes.size()) refuse_dtype(dtype);
  return dtype;
}

constexpr const DTypeInfo& info(DType dtype) { return dtype_table[static_cast<std::size_t>(checked(dtype))]; }

}  // namespace detail

/// NumPy's name for the dtype.
WGX_API std::string_view name(DType dtype);
WGX_API std::ostream& operator<<(std::ostream& out, DType dtype);

/// The bytes of one element, on the host and on every device.
constexpr std::size_t itemsize(DType dtype) { return detail::info(dtype).bytes; }

/// Whether it holds real floats.
constexpr bool is_floating(DType dtype) { return detail::info(dtype).kind == detail::DTypeKind::floating; }

constexpr bool is_complex(DType dtype) { return detail::info(dtype).kind == detail::DTypeKind::complex; }

/// A float16 on the host, to move data in and out.
struct WGX_API Half {
  std::uint16_t bits = 0;

  Half() = default;
  /// Rounds to the nearest, ties to even.
  explicit Half(double value);
  explicit operator float() const;
};

/// The same for a bfloat16.
struct WGX_API BFloat16 {
  std::uint16_t bits = 0;

  BFloat16() = default;
  explicit BFloat16(double value);
  explicit operator float() const;
};

namespace detail {
struct Access;

template <class T>
concept Complex = std::same_as<T, std::complex<float>> || std::same_as<T, std::complex<double>>;

template <class T>
concept Number = std::is_arithmetic_v<T> || Complex<T>;
}  // namespace detail

/// A plain number. It has no dtype of its own: beside a tensor it takes the tensor's.
class Scalar {
 public:
  enum class Kind : std::uint8_t { boolean, integer, floating, complex };

  template <class T>
    requires std::is_arithmetic_v<T>
  constexpr Scalar(T value) : value_(static_cast<double>(value)), kind_(kind_of<T>()) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    if constexpr (std::integral<T>) integer_bits_ = static_cast<std::uint64_t>(value);
  }

  template <detail::Complex T>
  constexpr Scalar(T value) : value_(value.real()), imag_(value.imag()), kind_(Kind::complex) {}

  /// An integer beyond 64 bits. It can be compared with any tensor, and combined with floats.
  static constexpr Scalar huge_integer(double nearest) {
    Scalar number(nearest);
    number.kind_ = Kind::integer;
    return number;
  }

  [[nodiscard]] constexpr Kind kind() const { return kind_; }
  /// The real part, as the nearest double.
  [[nodiscard]] constexpr double value() const { return value_; }
  [[nodiscard]] constexpr double imag() const { return imag_; }

 private:
  friend struct detail::Access;

  template <class T>
  static constexpr Kind kind_of() {
    if (std::same_as<T, bool>) return Kind::boolean;
    return std::integral<T> ? Kind::integer : Kind::floating;
  }

  double value_;
  double imag_ = 0;
  std::uint64_t integer_bits_ = 0;  // 0 for a huge one.
  Kind kind_;
};

}  // namespace wgx
