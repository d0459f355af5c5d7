// A user's shader as tokens.
#pragma once

#include <cstdint>
#include <span>

#include "shader/wgsl/source.hpp"

namespace wgx::wgsl {

// The compiler recurses on these, and would overflow the stack.
inline constexpr int max_nesting = 100;
inline constexpr int max_chain = 4000;  // Of operators in one expression, or of `else` in one function.

struct Token {
  // A symbol is one character, since `>>` may close two templates.
  enum class Kind : std::uint8_t { word, number, symbol, end };

  Kind kind;
  std::string_view text;
  std::size_t at;
  // For an opening bracket, how many tokens on its closing one is.
  std::size_t span = 0;

  [[nodiscard]] bool is(std::string_view word) const { return text == word; }
  [[nodiscard]] bool is_one_of(std::string_view symbols) const {
    return kind == Kind::symbol && symbols.find(text) != std::string_view::npos;
  }
  [[nodiscard]] std::size_t end() const { return at + text.size(); }
};

// Part of tokenize()'s result, so the token after it can always be looked at.
using Tokens = std::span<const Token>;

// Brackets match, and the last token is the end. They point into `source`.
std::vector<Token> tokenize(const Source& source);

// The token after this one, or after all that it opens. `<` opens a template only if `templates` says so.
const Token* skip(const Token* token, bool templates = false);

// The items between commas. One that is empty at the end is dropped.
std::vector<Tokens> split(Tokens tokens, bool templates);

// As it was written, with spaces for whatever stood between tokens.
std::string spelling(Tokens tokens);
// With nothing between them, to compare types.
std::string without_spaces(Tokens tokens);

bool is_identifier(std::string_view text);

}  // namespace wgx::wgsl
