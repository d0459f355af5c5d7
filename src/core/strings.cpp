#include "core/strings.hpp"

#include <algorithm>
#include <numeric>

#include "core/fail.hpp"

namespace wgx {
namespace {

constexpr std::size_t longest_shown = 100;

// Edits between two names, where swapping neighbours is one.
std::size_t distance(std::string_view a, std::string_view b) {
  const auto same = [&](std::size_t i, std::size_t j) { return a[i - 1] == b[j - 1]; };
  std::vector<std::size_t> row(b.size() + 1);
  std::iota(row.begin(), row.end(), 0);
  std::vector<std::size_t> above = row;
  std::vector<std::size_t> two_above = row;
  for (std::size_t i = 1; i <= a.size(); ++i) {
    std::swap(two_above, above);
    std::swap(above, row);
    row[0] = i;
    for (std::size_t j = 1; j <= b.size(); ++j) {
      row[j] = std::min({above[j] + 1, row[j - 1] + 1, above[j - 1] + (same(i, j) ? 0 : 1)});
      if (i > 1 && j > 1 && same(i, j - 1) && same(i - 1, j)) row[j] = std::min(row[j], two_above[j - 2] + 1);
    }
  }
  return row.back();
}

}  // namespace

std::string suggestion(std::string_view typed, const std::vector<std::string>& known) {
  const std::string start = lowercase(std::string(typed.substr(0, longest_shown)));
  std::string result;
  std::size_t nearest = start.size() / 2 + 1;
  for (const std::string& name : known) {
    const std::size_t edits = distance(start, lowercase(name.substr(0, longest_shown)));
    if (edits < nearest) {
      nearest = edits;
      result = text("; did you mean {}?", quote(name));
    }
  }
  return result;
}

std::string quote(std::string_view raw) {
  std::string result = "'";
  for (const char c : raw.substr(0, longest_shown)) {
    const auto byte = static_cast<unsigned char>(c);
    result += byte < ' ' || byte == 0x7f ? text("\\x{:02x}", byte) : std::string(1, c);
  }
  return result + (raw.size() > longest_shown ? "...'" : "'");
}

std::string lowercase(std::string raw) {
  for (char& c : raw) c = c >= 'A' && c <= 'Z' ? static_cast<char>(c - 'A' + 'a') : c;
  return raw;
}

std::string join(const std::vector<std::string>& parts, std::string_view separator) {
  std::string result;
  for (const std::string& part : parts) {
    if (&part != parts.data()) result += separator;
    result += part;
  }
  return result;
}

}  // namespace wgx
