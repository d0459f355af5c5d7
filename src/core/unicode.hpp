// Text files as editors really save them.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wgx {

// Valid UTF-8 with no byte order mark, from UTF-8 or from UTF-16 with such a mark. Other bytes become '?'.
std::string to_utf8(std::string_view saved);

// With LF for each CRLF and each lone CR.
std::string to_unix_lines(std::string_view text);

// Without their ends.
std::vector<std::string_view> lines_of(std::string_view text);

std::size_t count_characters(std::string_view text);

}  // namespace wgx
