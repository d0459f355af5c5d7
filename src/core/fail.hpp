// Raising errors and logging, in the house style: "[function] what is wrong".
#pragma once

#include <fmt/base.h>

#include <string>
#include <string_view>

#include "wgx/dtype.hpp"
#include "wgx/error.hpp"
#include "wgx/log.hpp"
#include "wgx/shape.hpp"

namespace wgx {

std::string format_text(fmt::string_view format, fmt::format_args arguments);

// fmt::format, without the header that is slow to compile.
template <class... Args>
std::string text(fmt::format_string<Args...> format, Args&&... arguments) {
  return format_text(format.get(), fmt::make_format_args(arguments...));
}

template <class E, class... Args>
[[noreturn]] void fail(std::string_view function, fmt::format_string<Args...> format, Args&&... arguments) {
  throw E(text("[{}] {}", function, format_text(format.get(), fmt::make_format_args(arguments...))));
}

// An array is over a device's limit on one buffer or one binding. Another device may have room for it.
class TooLargeError : public LimitError {
 public:
  using LimitError::LimitError;
};

// Changes the message of an error in flight, whose type stays.
inline void reword(Error& error, const std::string& message) { error = Error(message); }

void log_message(LogLevel level, std::string_view message);

}  // namespace wgx

template <class T>
  requires std::same_as<T, wgx::Shape> || std::same_as<T, wgx::DType>
struct fmt::formatter<T> {
  constexpr auto parse(format_parse_context& context) { return context.begin(); }
  auto format(const wgx::Shape& shape, format_context& context) const {
    return format_to(context.out(), "{}", wgx::to_string(shape));
  }
  auto format(wgx::DType dtype, format_context& context) const {
    return format_to(context.out(), "{}", wgx::name(dtype));
  }
};
