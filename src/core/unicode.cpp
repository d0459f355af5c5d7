#include "core/unicode.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace wgx {
namespace {

constexpr bool is_continuation(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }
constexpr bool is_surrogate(std::uint32_t code) { return code >= 0xd800 && code < 0xe000; }

// The lowest code that takes each number of bytes after the first.
constexpr std::array<std::uint32_t, 4> lowest{0, 0x80, 0x800, 0x10000};

void append(std::string& out, std::uint32_t code) {
  constexpr std::array<std::uint32_t, 4> first_bits{0, 0xc0, 0xe0, 0xf0};
  auto more = static_cast<std::uint32_t>(std::ranges::upper_bound(lowest, code) - lowest.begin() - 1);
  out += static_cast<char>(first_bits[more] | code >> (6 * more));
  while (more-- > 0) out += static_cast<char>(0x80U | ((code >> (6 * more)) & 0x3fU));
}

std::string from_utf16(std::string_view saved, bool big_endian) {
  const auto unit = [&](std::size_t at) -> std::uint32_t {
    if (at + 1 >= saved.size()) return 0;
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(saved[at + i]); };
    return big_endian ? byte(0) << 8U | byte(1) : byte(1) << 8U | byte(0);
  };
  std::string out;
  for (std::size_t at = 2; at + 1 < saved.size(); at += 2) {
    std::uint32_t code = unit(at);
    if (code >> 10U == 0x36 && unit(at + 2) >> 10U == 0x37) {
      at += 2;
      code = 0x10000 + ((code & 0x3ffU) << 10U) + (unit(at) & 0x3ffU);
    }
    append(out, is_surrogate(code) ? '?' : code);
  }
  return out;
}

// The bytes of the character that `text` starts with, or 0 if they are not one.
std::size_t character_bytes(std::string_view text) {
  const auto first = static_cast<unsigned char>(text[0]);
  if (first < 0x80) return 1;
  const std::size_t more = first >= 0xf0 ? 3 : first >= 0xe0 ? 2 : 1;
  if (is_continuation(text[0]) || first >= 0xf8 || text.size() <= more) return 0;
  std::uint32_t code = first & (0x3fU >> more);
  for (const char c : text.substr(1, more)) {
    if (!is_continuation(c)) return 0;
    code = code << 6U | (static_cast<unsigned char>(c) & 0x3fU);
  }
  return code < lowest[more] || code > 0x10ffff || is_surrogate(code) ? 0 : more + 1;
}

}  // namespace

std::string to_utf8(std::string_view saved) {
  if (saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff")) return from_utf16(saved, saved[0] == '\xfe');
  if (saved.starts_with("\xef\xbb\xbf")) saved.remove_prefix(3);
  std::string out;
  out.reserve(saved.size());
  while (!saved.empty()) {
    const std::size_t bytes = character_bytes(saved);
    out += bytes > 0 ? saved.substr(0, bytes) : "?";
    saved.remove_prefix(std::max<std::size_t>(bytes, 1));
  }
  return out;
}

std::string to_unix_lines(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") out += text[i] == '\r' ? '\n' : text[i];
  }
  return out;
}

std::size_t count_characters(std::string_view utf8) {
  return utf8.size() - std::ranges::count_if(utf8, is_continuation);
}

}  // namespace wgx
