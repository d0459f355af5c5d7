// Helpers for names that users typed, and for messages about them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wgx {

// "; did you mean 'x'?" for the nearest known name, or "" if none is near.
std::string suggestion(std::string_view typed, const std::vector<std::string>& known);

// Text from a file, in quotes, cut short and with control characters escaped.
std::string quote(std::string_view raw);

// In quotes, for JSON. Bytes that are not UTF-8 are replaced.
std::string json_string(std::string_view raw);

constexpr bool is_word_character(char c) {
  return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z') || (c >= '0' && c <= '9') || c == '_';
}

// Only A to Z change, whatever the locale.
std::string lowercase(std::string raw);

std::string join(const std::vector<std::string>& parts, std::string_view separator = ", ");

}  // namespace wgx
