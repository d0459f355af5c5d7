#include "core/host_data.hpp"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/fail.hpp"
#include "core/numbers.hpp"
#include "core/scalar.hpp"

namespace wgx {
namespace {

// A file's bool may be any byte, which a C++ bool may not.
struct Flag {
  std::uint8_t byte;
};

template <class F>
void with_type(DType dtype, F f) {
  switch (checked(dtype)) {
#define WGX_DTYPE(id, name, kind, bytes, lane, Type, ...) \
  case id: return f(std::type_identity_t<Type>{});
#include "wgx/detail/dtypes.def"
  }
}

template <class T>
auto load(const void* source, std::size_t i) {
  T value{};
  std::memcpy(static_cast<void*>(&value), static_cast<const std::byte*>(source) + i * sizeof(T), sizeof(T));
  if constexpr (std::same_as<T, Flag>) {
    return value.byte != 0;
  } else if constexpr (detail::Number<T>) {
    return value;
  } else {
    return static_cast<float>(value);
  }
}

// Says whether the value is one that import_values takes.
template <class To, class From>
bool store(From value, void* destination, std::size_t i) {
  To result{};
  bool is_taken = true;
  if constexpr (std::same_as<To, Flag>) {
    result.byte = value != From{};
  } else if constexpr (detail::Complex<To>) {
    result = To(std::complex<double>(value));
  } else if constexpr (detail::Complex<From>) {
    return store<To>(value.real(), destination, i) && value.imag() == 0;
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    result = saturate<To>(value);
  } else if constexpr (std::integral<To>) {
    // NOLINTNEXTLINE(bugprone-signed-char-misuse): an int8 is a number.
    result = static_cast<To>(value);
    is_taken = WideInteger{result} == WideInteger{value};
  } else {
    result = static_cast<To>(static_cast<std::conditional_t<std::is_class_v<To>, double, To>>(value));
  }
  std::memcpy(static_cast<std::byte*>(destination) + i * sizeof(To), &result, sizeof(To));
  return is_taken;
}

// Gives the place of the first value that is not taken, or `count`.
std::size_t convert(const void* source, DType from, void* destination, DType to, std::size_t count) {
  std::size_t done = 0;
  with_type(from, [&]<class From>(From) {
    with_type(to, [&]<class To>(To) {
      std::size_t i = 0;
      while (i < count && store<To>(load<From>(source, i), destination, i)) ++i;
      done = i;
    });
  });
  return done;
}

bool is_same(Scalar a, Scalar b) {
  const auto same = [](double x, double y) { return x == y || (std::isnan(x) && std::isnan(y)); };
  if (!same(a.value(), b.value()) || !same(a.imag(), b.imag())) return false;
  const auto whole = [](Scalar x) {
    return x.kind() < Scalar::Kind::floating ? whole_value(x) : static_cast<WideInteger>(x.value());
  };
  return std::min(a.kind(), b.kind()) >= Scalar::Kind::floating || whole(a) == whole(b);
}

Scalar number_at(const void* source, DType from, std::size_t i) {
  return read_numbers(static_cast<const std::byte*>(source) + i * itemsize(from), from, 1)[0];
}

}  // namespace

std::string to_string(Scalar number) {
  if (number.kind() == Scalar::Kind::complex) return text("({}{:+}j)", number.value(), number.imag());
  const bool is_exact = number.kind() < Scalar::Kind::floating && std::abs(number.value()) <= 0x1p64 &&
                        (fits_in(int64, number) || fits_in(uint64, number));
  if (!is_exact) return text("{}", number.value());
  const WideInteger whole = whole_value(number);
  return whole < 0 ? text("{}", static_cast<std::int64_t>(whole)) : text("{}", static_cast<std::uint64_t>(whole));
}

std::vector<Scalar> read_numbers(const void* source, DType from, std::size_t count) {
  std::vector<Scalar> numbers;
  numbers.reserve(count);
  with_type(from, [&]<class From>(From) {
    for (std::size_t i = 0; i < count; ++i) numbers.emplace_back(load<From>(source, i));
  });
  return numbers;
}

Scalar value_as(Scalar number, DType dtype, std::string_view function) {
  if (is_complex(dtype))
    return std::complex(cast_to(real_dtype(dtype), number).value(), cast_to(real_dtype(dtype), number.imag()).value());
  if (number.kind() == Scalar::Kind::complex && dtype != bool_)
    fail<DTypeError>(function, "the complex number {} does not fit in {}", to_string(number), dtype);
  if (is_integer(dtype) && !fits_in(dtype, number))
    fail<DTypeError>(function, "the integer {} does not fit in {}", to_string(number), dtype);
  return cast_to(dtype, number);
}

void write_number(Scalar number, void* destination, DType to, std::string_view function) {
  number = value_as(number, to, function);
  with_type(to, [&]<class To>(To) {
    if constexpr (std::integral<To>) {
      store<To>(static_cast<To>(whole_value(number)), destination, 0);
    } else {
      store<To>(std::complex(number.value(), number.imag()), destination, 0);
    }
  });
}

void import_values(const void* source, DType from, void* destination, DType to, std::size_t count,
                   std::string_view function) {
  if (const std::size_t bad = convert(source, from, destination, to, count); bad < count)
    fail<DTypeError>(function, "the {} value {} does not fit in {}", from, to_string(number_at(source, from, bad)), to);
}

void export_values(const void* source, DType from, void* destination, DType to, std::size_t count,
                   std::string_view function) {
  std::size_t bad = convert(source, from, destination, to, count);
  const bool is_safe = promoted(from, to) == to && (itemsize(from) < 8 || is_inexact(from));
  constexpr std::size_t batch = 1024;
  for (std::size_t first = 0; first < bad && !is_safe; first += batch) {
    const auto part = [&](const void* memory, DType dtype) {
      return read_numbers(static_cast<const std::byte*>(memory) + first * itemsize(dtype), dtype,
                          std::min(batch, bad - first));
    };
    const std::vector<Scalar> before = part(source, from);
    const auto changed = std::ranges::mismatch(before, part(destination, to), is_same).in1;
    if (changed != before.end()) bad = first + (changed - before.begin());
  }
  if (bad < count) {
    fail<DTypeError>(function, "the {} value {} cannot be read exactly as {}; cast it with astype first", from,
                     to_string(number_at(source, from, bad)), to);
  }
}

}  // namespace wgx
