// A user's shader as tokens.
#pragma once

#include <cstdint>
#include <span>

#include "shader/wgsl/source.hpp"

namespace wgx::wgsl {

// The parser and the compiler recurse on these, and would overflow the stack.
inline constexpr int max_nesting = 100;
inline constexpr int max_chain = 4000;  // Of operators in one expression, or of `else` in one function.

struct Token {
  // A `<` or `>` round a template's arguments is an angle, and any other a symbol. Text in quotes is for print.
  enum class Kind : std::uint8_t { word, number, symbol, angle, text, end };

  Kind kind;
  std::string_view text;
  std::size_t at;

  [[nodiscard]] bool is(std::string_view word) const { return text == word; }
  // They have spaces between them.
  [[nodiscard]] bool is_one_of(std::string_view words) const;
  [[nodiscard]] std::size_t end() const { return at + text.size(); }
};

using Tokens = std::span<const Token>;

// Brackets match, and the last token is the end. They point into `source`.
std::vector<Token> tokenize(const Source& source);

// As it was written, with spaces for whatever stood between tokens.
std::string spelling(Tokens tokens);
// With nothing between them, to compare types.
std::string without_spaces(Tokens tokens);

bool is_identifier(std::string_view text);

}  // namespace wgx::wgsl
