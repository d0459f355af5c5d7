#include "core/host_data.hpp"

#include <algorithm>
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
void with_dtype(DType dtype, F f) {
  switch (checked(dtype)) {
#define WGX_DTYPE(id, name, kind, bytes, lane, Type, ...) \
  case id: return f(std::type_identity_t<Type>{});
#include "wgx/detail/dtypes.def"
  }
}

template <class F>
void with_type(HostType type, F f) {
  switch (type) {
#define WGX_DTYPE(id, name, kind, bytes, lane, Type, ...) \
  case HostType::id: return f(std::type_identity_t<Type>{});
#define WGX_HOST_TYPE WGX_DTYPE
#include "wgx/detail/dtypes.def"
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

std::optional<HostType> host_type_with(std::string_view detail::DTypeInfo::* column, std::string_view value) {
  const auto* const found = std::ranges::find(detail::dtype_table, value, column);
  if (found == detail::dtype_table.end() || value.empty()) return {};
  return static_cast<HostType>(found - detail::dtype_table.begin());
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
