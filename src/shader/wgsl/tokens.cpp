#include "shader/wgsl/tokens.hpp"

#include <algorithm>
#include <cctype>
#include <utility>

#include "core/fail.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Token::Kind;

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_word_character(char c) {
  const auto byte = static_cast<unsigned char>(c);
  return byte >= 0x80 || std::isalnum(byte) != 0 || c == '_';
}

// Where the space or comment at `at` ends, which is `at` if there is none.
std::size_t after_blank(const Source& source, std::size_t at) {
  const std::string_view text = source.text();
  if (std::isspace(static_cast<unsigned char>(text[at])) != 0) return at + 1;
  if (text.substr(at, 2) == "//") return text.find('\n', at);
  if (text.substr(at, 2) != "/*") return at;
  int depth = 0;
  for (std::size_t i = at; i < text.size(); ++i) {
    const std::string_view pair = text.substr(i, 2);
    if (pair != "/*" && pair != "*/") continue;
    depth += pair == "/*" ? 1 : -1;
    ++i;
    if (depth == 0) return i + 1;
  }
  source.fail_at(at, "this comment is never closed");
}

Token token_at(std::string_view text, std::size_t at) {
  const bool number = is_digit(text[at]) || (text[at] == '.' && is_digit(text[at + 1]));
  if (!number && !is_word_character(text[at])) return {Kind::symbol, text.substr(at, 1), at};
  const char exponent = text.substr(at, 2) == "0x" || text.substr(at, 2) == "0X" ? 'p' : 'e';
  const auto continues_number = [&](std::size_t i) {
    return text[i] == '.' ||
           ((text[i] == '+' || text[i] == '-') && std::tolower(static_cast<unsigned char>(text[i - 1])) == exponent);
  };
  std::size_t end = at + 1;
  while (is_word_character(text[end]) || (number && continues_number(end))) ++end;
  return {number ? Kind::number : Kind::word, text.substr(at, end - at), at};
}

// Matches brackets, and bounds how deep the compiler's syntax tree can get.
void match_brackets(const Source& source, std::vector<Token>& tokens) {
  struct Level {
    Token* opener;
    int chain = 0;    // In the expression so far.
    int longest = 0;  // Among those before it.
  };
  std::vector<Level> levels{{nullptr}};
  int elses = 0;
  for (Token& token : tokens) {
    if (token.is_one_of("([{")) {
      if (levels.size() > max_nesting)
        source.fail_at(token.at, text("brackets nest deeper than the limit of {}", max_nesting));
      levels.push_back({&token});
    } else if (token.is_one_of(")]}")) {
      const Level level = levels.back();
      if (level.opener == nullptr ||
          std::string_view("([{").find(level.opener->text) != std::string_view(")]}").find(token.text))
        source.fail_at(token.at, level.opener == nullptr ? text("this `{}` closes nothing", token.text)
                                                         : text("this `{}` does not match the `{}` before it",
                                                                token.text, level.opener->text));
      level.opener->span = &token - level.opener;
      levels.pop_back();
      levels.back().chain = token.is("}") ? 0 : levels.back().chain + std::max(level.chain, level.longest) + 1;
    } else if (token.is_one_of(",;")) {
      levels.back().longest = std::max(levels.back().longest, std::exchange(levels.back().chain, 0));
    } else if (token.kind == Kind::symbol) {
      ++levels.back().chain;
    }
    elses = levels.size() == 1 ? 0 : elses + (token.is("else") ? 1 : 0);
    if (std::max(levels.back().chain, elses) > max_chain)
      source.fail_at(token.at, text("this chain of operators or branches is longer than the limit of {}", max_chain));
  }
  if (const Token* opener = levels.back().opener)
    source.fail_at(opener->at, text("this `{}` is never closed", opener->text));
}

}  // namespace

std::vector<Token> tokenize(const Source& source) {
  const std::string_view text = source.text();  // It ends in a new line, which ends any token.
  std::vector<Token> tokens;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t next = after_blank(source, at); next != at) {
      at = next;
    } else {
      tokens.push_back(token_at(text, at));
      at = tokens.back().end();
    }
  }
  tokens.push_back({Kind::end, "", text.size()});
  match_brackets(source, tokens);
  return tokens;
}

const Token* skip(const Token* token, bool templates) {
  if (!templates || !token->is("<")) return token->kind == Kind::end ? token : token + token->span + 1;
  int depth = 0;
  for (; token->kind != Kind::end && !token->is_one_of(";)]}"); token = skip(token)) {
    if (token->is("<") && token[1].is("<")) {
      ++token;  // A shift.
    } else if (token->is("<")) {
      ++depth;
    } else if (token->is(">") && --depth == 0) {
      return token + 1;
    }
  }
  return token;
}

std::vector<Tokens> split(Tokens tokens, bool templates) {
  std::vector<Tokens> items;
  const Token* const end = tokens.data() + tokens.size();
  for (const Token* first = tokens.data(); first < end;) {
    const Token* last = first;
    while (last < end && !last->is(",")) {
      const bool shift = last->is("<") && last[1].is("<");
      last = shift ? last + 2 : skip(last, templates);
    }
    items.emplace_back(first, std::min(last, end));
    first = last + 1;
  }
  return items;
}

std::string spelling(Tokens tokens) {
  std::string result;
  for (const Token& token : tokens) {
    if (&token != tokens.data() && (&token - 1)->end() != token.at) result += ' ';
    result += token.text;
  }
  return result;
}

std::string without_spaces(Tokens tokens) {
  std::string result;
  for (const Token& token : tokens) result += token.text;
  return result;
}

bool is_identifier(std::string_view text) {
  return !text.empty() && !is_digit(text[0]) && std::ranges::all_of(text, is_word_character);
}

}  // namespace wgx::wgsl
