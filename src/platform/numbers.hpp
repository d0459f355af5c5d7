// Numbers from text.
#pragma once

#ifdef __APPLE__
#include <xlocale.h>
#endif

#include <cerrno>
#include <charconv>
#include <clocale>
#include <cmath>
#include <cstdlib>
#include <string>

namespace wgx::platform {

// std::from_chars, which Emscripten's and Apple's libraries lack for floats.
inline std::from_chars_result read_float(std::string_view text, double& value, bool is_hex = false) {
#if defined(__EMSCRIPTEN__) || defined(__APPLE__)
  const std::string_view start = is_hex ? "0x" : "";
  // strtod would take blanks, a plus and hexadecimal too.
  const std::string copy =
      std::string(start).append(text.substr(0, text.starts_with('+') ? 0 : text.find_first_of(" \t\nxX")));
  static const locale_t plain = newlocale(LC_ALL_MASK, "C", nullptr);
  char* end = nullptr;
  errno = 0;
  const double found = strtod_l(copy.c_str(), &end, plain);
  const std::ptrdiff_t length = end - copy.c_str() - std::ssize(start);
  if (length <= 0) return {text.data(), std::errc::invalid_argument};
  if (errno == ERANGE && (found == 0 || std::isinf(found)))
    return {text.data() + length, std::errc::result_out_of_range};
  value = found;
  return {text.data() + length, std::errc()};
#else
  return std::from_chars(text.data(), text.data() + text.size(), value,
                         is_hex ? std::chars_format::hex : std::chars_format::general);
#endif
}

}  // namespace wgx::platform
