#include <cctype>
#include <set>

#include "gpu/codegen/text.hpp"

namespace wgx::wgsl {
namespace {

bool is_word_character(char c) { return std::isalnum(static_cast<unsigned char>(c)) != 0 || c == '_'; }

// The next word from `at` that is not in a comment, or "" at the end.
std::string_view next_word(std::string_view source, std::size_t& at) {
  while (at < source.size() && !is_word_character(source[at])) {
    at = source.substr(at, 2) == "//" ? std::min(source.find('\n', at), source.size()) : at + 1;
  }
  const std::size_t start = at;
  while (at < source.size() && is_word_character(source[at])) ++at;
  return source.substr(start, at - start);
}

// An item is a function, constant or struct with its comment. It starts after an empty line, at the margin.
std::map<std::string_view, std::string_view> read_library() {
  std::map<std::string_view, std::string_view> items;
  for (const File& file : files()) {
    if (!file.path.starts_with("gpu/codegen/")) continue;
    for (std::string_view rest = file.text; !rest.empty();) {
      std::size_t end = rest.find("\n\n");
      while (end < rest.size() && rest.substr(end + 2, 1) == " ") end = rest.find("\n\n", end + 2);
      const std::string_view item = rest.substr(0, end);
      rest.remove_prefix(std::min(rest.size(), item.size() + 2));
      std::size_t at = 0;
      if (!next_word(item, at).empty()) items.emplace(next_word(item, at), item);
    }
  }
  return items;
}

}  // namespace

std::string link(std::string source) {
  static const auto* const library = new auto(read_library());
  std::set<std::string_view> added;
  for (std::size_t at = 0; at < source.size();) {
    const std::string_view word = next_word(source, at);
    const auto item = library->find(word);
    // A function's name that is not called is some variable's.
    if (item == library->end() || (std::islower(word[0]) != 0 && source[at] != '(')) continue;
    if (added.insert(item->first).second) source.append("\n").append(item->second).append("\n");
  }
  return source;
}

}  // namespace wgx::wgsl
