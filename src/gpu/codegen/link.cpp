#include <algorithm>
#include <bit>
#include <cctype>
#include <mutex>
#include <set>

#include "core/fail.hpp"
#include "core/strings.hpp"
#include "gpu/codegen/text.hpp"
#include "platform/numbers.hpp"

namespace wgx::wgsl {
namespace {

// The next word from `at` that is not in a comment, or "" at the end.
std::string_view next_word(std::string_view source, std::size_t& at) {
  while (at < source.size() && !is_word_character(source[at])) {
    at = source.substr(at, 2) == "//" ? std::min(source.find('\n', at), source.size()) : at + 1;
  }
  const std::size_t start = at;
  while (at < source.size() && is_word_character(source[at])) ++at;
  return source.substr(start, at - start);
}

// Turns each literal such as -1.5lf into the words of that float64.
std::string with_words(std::string_view source) {
  std::string result(source);
  for (std::size_t end = 0; (end = result.find("lf", end + 1)) != std::string::npos;) {
    const std::size_t start = result.find_last_of(" (`", end) + 1;
    double value = 0;
    if (platform::read_float({&result[start], &result[end]}, value).ptr != &result[end] || start == end) continue;
    const auto bits = std::bit_cast<std::uint64_t>(value);
    result.replace(start, end + 2 - start, text("vec2u({:#x}u, {:#x}u)", bits & UINT32_MAX, bits >> 32U));
  }
  return result;
}

// `series NAME = a, b, c;` is the function a + b x + c x^2 of a float64. On words it is a loop, since each of its steps
// is hundreds of instructions.
std::string series_function(std::string_view name, std::string_view item, Longs longs) {
  const std::string terms = with_words(item.substr(item.rfind('=') + 1, item.rfind(';') - item.rfind('=') - 1));
  const std::size_t count = std::ranges::count(terms, '(');
  std::string body = text("  const terms = array({});\n", terms);
  if (longs == Longs::lowered) {
    body += text("  var total = terms[{0}];\n  for (var i = {0}u + p.zero; i > 0u; i--) ", count - 1) +
            "{ total = mad64(total, x, terms[i - 1u]); }\n  return total;\n";
  } else {
    body += text("  var total = as_f64(terms[{}]);\n", count - 1);
    for (std::size_t i = count - 1; i-- > 0;) body += text("  total = fma(total, as_f64(x), as_f64(terms[{}]));\n", i);
    body += "  return f64_words(total);\n";
  }
  return text("fn {}(x: vec2u) -> vec2u {{\n{}}}", name, body);
}

using Library = std::map<std::string_view, std::string>;

// An item is a function, constant, struct or series with its comment. It starts after an empty line, at the margin.
void add_items(std::string_view rest, Longs longs, Library& items) {
  while (!rest.empty()) {
    std::size_t end = rest.find("\n\n");
    while (end < rest.size() && rest.substr(end + 2, 1) == " ") end = rest.find("\n\n", end + 2);
    const std::string_view item = rest.substr(0, end);
    rest.remove_prefix(std::min(rest.size(), item.size() + 2));
    std::size_t at = 0;
    const std::string_view keyword = next_word(item, at);
    const std::string_view name = next_word(item, at);
    if (!keyword.empty()) items[name] = keyword == "series" ? series_function(name, item, longs) : with_words(item);
  }
}

Library read_library(Arithmetic arithmetic) {
  const Longs longs = arithmetic.longs;
  const std::map<std::string_view, bool> replaces{{"gpu/codegen/math/native/", longs != Longs::lowered},
                                                  {"gpu/codegen/math/flushing/", longs == Longs::flushing},
                                                  {"gpu/codegen/math/ieee/", arithmetic.is_ieee},
                                                  {"gpu/codegen/math/wary/", arithmetic.assumes_finite}};
  Library items;
  Library replacements;
  for (const auto& [path, source] : files()) {
    if (const auto folder = replaces.find(path.substr(0, path.rfind('/') + 1)); folder != replaces.end()) {
      if (folder->second) add_items(source, longs, replacements);
    } else if (path.starts_with("gpu/codegen/")) {
      add_items(source, longs, items);
    }
  }
  replacements.merge(items);
  return replacements;
}

const Library& library_for(Arithmetic arithmetic) {
  static std::mutex mutex;
  static auto* const libraries = new std::map<Arithmetic, Library>;
  const std::scoped_lock lock(mutex);
  const auto [found, is_new] = libraries->try_emplace(arithmetic);
  return is_new ? found->second = read_library(arithmetic) : found->second;
}

}  // namespace

std::string without_aliases(std::string_view source) {
  std::map<std::string_view, std::string_view> types;
  for (std::size_t at = 0; at < source.size();) {
    if (next_word(source, at) != "alias") continue;
    const std::string_view name = next_word(source, at);
    at = source.find("= ", at) + 2;
    types[name] = source.substr(at, source.find(';', at) - at);
  }
  std::string result;
  const auto write = [&](const auto& self, std::string_view rest) -> void {
    while (!rest.empty()) {
      std::size_t at = 0;
      const std::string_view word = next_word(rest, at);
      result += rest.substr(0, at - word.size());
      if (word == "alias") {
        at = rest.find(';', at) + 1;
      } else if (const auto type = types.find(word); type != types.end()) {
        self(self, type->second);
      } else {
        result += word;
      }
      rest.remove_prefix(at);
    }
  };
  write(write, source);
  return result;
}

std::string link(std::string source, Arithmetic arithmetic) {
  const Library* library = &library_for(arithmetic);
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
