#include "core/unicode.hpp"

#include <utf8.h>

#include <iterator>

namespace wgx {
namespace {

// Without the mark.
std::string from_utf16(std::string_view saved, bool big_endian) {
  std::u16string units;
  for (std::size_t at = 2; at + 1 < saved.size(); at += 2) {
    const auto byte = [&](std::size_t i) { return static_cast<unsigned char>(saved[at + i]); };
    units += static_cast<char16_t>(big_endian ? byte(0) << 8U | byte(1) : byte(1) << 8U | byte(0));
  }
  // A lead surrogate with no partner would swallow the next character.
  for (std::size_t i = 0; i < units.size(); ++i) {
    if (units[i] >> 10U == 0x36 && units[i + 1] >> 10U != 0x37) units[i] = '?';
  }
  std::string out;
  utf8::unchecked::utf16to8(units.begin(), units.end(), std::back_inserter(out));
  return out;
}

}  // namespace

std::string to_utf8(std::string_view saved) {
  const bool is_utf16 = saved.starts_with("\xff\xfe") || saved.starts_with("\xfe\xff");
  if (utf8::starts_with_bom(saved)) saved.remove_prefix(3);
  return utf8::replace_invalid(is_utf16 ? from_utf16(saved, saved[0] == '\xfe') : std::string(saved), U'?');
}

std::string to_unix_lines(std::string_view text) {
  std::string out;
  out.reserve(text.size());
  for (std::size_t i = 0; i < text.size(); ++i) {
    if (text.substr(i, 2) != "\r\n") out += text[i] == '\r' ? '\n' : text[i];
  }
  return out;
}

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

std::size_t count_characters(std::string_view text) {
  const std::string valid = utf8::replace_invalid(text);
  return utf8::distance(valid.begin(), valid.end());
}

}  // namespace wgx
