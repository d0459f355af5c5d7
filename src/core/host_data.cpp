#include "core/host_data.hpp"

#include <array>
#include <cstring>
#include <utility>

#include "core/fail.hpp"
#include "core/numbers.hpp"

namespace wgx {
namespace {

// A file's bool may be any byte, which a C++ bool may not.
struct Flag {
  std::uint8_t byte;
};
struct BFloat16 {
  std::uint16_t bits;
};

template <class F>
auto with_dtype(DType dtype, F f) {
  switch (dtype) {
    case bool_: return f(Flag{});
    case uint8: return f(std::uint8_t{});
    case int32: return f(std::int32_t{});
    case uint32: return f(std::uint32_t{});
    case float16: return f(Half{});
    default: return f(float{});
  }
}

template <class F>
auto with_type(HostType type, F f) {
  switch (type) {
    case HostType::int8: return f(std::int8_t{});
    case HostType::int16: return f(std::int16_t{});
    case HostType::uint16: return f(std::uint16_t{});
    case HostType::int64: return f(std::int64_t{});
    case HostType::uint64: return f(std::uint64_t{});
    case HostType::bfloat16: return f(BFloat16{});
    case HostType::float64: return f(double{});
    default: return with_dtype(static_cast<DType>(type), f);
  }
}

template <class T>
auto number(T value) {
  if constexpr (std::same_as<T, Flag>) {
    return value.byte != 0 ? 1 : 0;
  } else if constexpr (std::same_as<T, BFloat16>) {
    return std::bit_cast<float>(std::uint32_t{value.bits} << 16);
  } else if constexpr (std::same_as<T, Half>) {
    return static_cast<float>(value);
  } else {
    return value;
  }
}

template <class To, class From>
To cast(From value) {
  if constexpr (std::same_as<To, Flag>) {
    return Flag{static_cast<std::uint8_t>(value != 0)};
  } else if constexpr (std::same_as<To, BFloat16>) {
    return BFloat16{static_cast<std::uint16_t>(std::bit_cast<std::uint32_t>(static_cast<float>(value)) >> 16)};
  } else if constexpr (std::same_as<To, Half>) {
    return Half(static_cast<double>(value));
  } else if constexpr (std::integral<To> && std::floating_point<From>) {
    return saturate<To>(value);
  } else {
    return static_cast<To>(value);
  }
}

// Calls check(number, converted) for each element. Memory may be unaligned.
template <class From, class To, class Check>
void convert(const void* source, void* destination, std::size_t count, Check check) {
  for (std::size_t i = 0; i < count; ++i) {
    From raw{};
    std::memcpy(&raw, static_cast<const std::byte*>(source) + i * sizeof(From), sizeof(From));
    const To converted = cast<To>(number(raw));
    check(number(raw), converted);
    std::memcpy(static_cast<std::byte*>(destination) + i * sizeof(To), &converted, sizeof(To));
  }
}

}  // namespace

std::string_view name(HostType type) {
  static constexpr std::array names{"bool",  "uint8",  "int32", "uint32", "float16",  "float32", "int8",
                                    "int16", "uint16", "int64", "uint64", "bfloat16", "float64"};
  return names.at(static_cast<std::size_t>(type));
}

std::size_t itemsize(HostType type) {
  return with_type(type, [](auto value) { return sizeof(value); });
}

DType natural_dtype(HostType type) {
  switch (type) {
    case HostType::int8:
    case HostType::int16:
    case HostType::uint16:
    case HostType::int64: return int32;
    case HostType::uint64: return uint32;
    case HostType::bfloat16:
    case HostType::float64: return float32;
    default: return static_cast<DType>(type);
  }
}

void import_values(const void* source, HostType from, void* destination, DType to, std::size_t count,
                   std::string_view function) {
  with_type(from, [&]<class From>(From) {
    with_dtype(to, [&]<class To>(To) {
      convert<From, To>(source, destination, count, [&]([[maybe_unused]] auto value, To) {
        if constexpr (std::integral<From> && std::integral<To>) {
          if (!std::in_range<To>(value)) {
            fail<DTypeError>(function, "the {} value {} does not fit in {}", name(from), +value, to);
          }
        }
      });
    });
  });
}

void widen_values(const void* source, HostType from, std::span<double> destination) {
  with_type(from, [&]<class From>(From) {
    convert<From, double>(source, destination.data(), destination.size(), [](auto, double) {});
  });
}

void export_values(const void* source, DType from, void* destination, HostType to, std::size_t count,
                   std::string_view function) {
  with_dtype(from, [&]<class From>(From) {
    with_type(to, [&]<class To>(To) {
      convert<From, To>(source, destination, count, [&](auto value, To converted) {
        const auto before = static_cast<double>(value);
        const auto after = static_cast<double>(number(converted));
        // 2^63 and 2^64 saturate to a value that rounds back to them.
        const bool saturated = std::integral<To> && before >= std::ldexp(1.0, std::numeric_limits<To>::digits);
        if (saturated || (before != after && !(std::isnan(before) && std::isnan(after)))) {
          fail<DTypeError>(function, "the {} value {} cannot be read exactly as {}; cast it with astype first", from,
                           +value, name(to));
        }
      });
    });
  });
}

}  // namespace wgx
