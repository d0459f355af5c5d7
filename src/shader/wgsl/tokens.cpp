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
  // Unicode's next line, marks of direction, and separators of lines and paragraphs.
  for (const std::string_view blank : {"\u0085", "\u200E", "\u200F", "\u2028", "\u2029"}) {
    if (text.substr(at).starts_with(blank)) return at + blank.size();
  }
  if (text.substr(at, 2) == "//") {
    const std::string_view line = text.substr(0, text.find_first_of("\n\v\f", at));
    return std::min({line.size(), line.find("\u0085", at), line.find("\u2028", at), line.find("\u2029", at)});
  }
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

Token symbol_at(std::string_view text, std::size_t at) {
  for (const std::size_t length : {3, 2}) {
    const Token token{Kind::symbol, text.substr(at, length), at};
    if (token.is_one_of("<<= >>= << >> <= >= == != && || ++ -- += -= *= /= %= &= |= ^= ->")) return token;
  }
  return {Kind::symbol, text.substr(at, 1), at};
}

Token text_at(const Source& source, std::size_t at) {
  const std::string_view text = source.text();
  for (std::size_t end = at + 1; text[end] != '\n'; ++end) {
    if (text[end] == '"') return {Kind::text, text.substr(at, end + 1 - at), at};
    if (text[end] == '\\' && text[end + 1] != '\n') ++end;
  }
  source.fail_at(at, "this text has no closing quote on its line");
}

Token token_at(const Source& source, std::size_t at) {
  const std::string_view text = source.text();
  if (text[at] == '"') return text_at(source, at);
  const bool number = is_digit(text[at]) || (text[at] == '.' && is_digit(text[at + 1]));
  if (!number && !is_word_character(text[at])) return symbol_at(text, at);
  const char exponent = text.substr(at, 2) == "0x" || text.substr(at, 2) == "0X" ? 'p' : 'e';
  const auto continues_number = [&](std::size_t i) {
    return text[i] == '.' ||
           ((text[i] == '+' || text[i] == '-') && std::tolower(static_cast<unsigned char>(text[i - 1])) == exponent);
  };
  std::size_t end = at + 1;
  while ((is_word_character(text[end]) && after_blank(source, end) == end) || (number && continues_number(end))) ++end;
  return {number ? Kind::number : Kind::word, text.substr(at, end - at), at};
}

// The specification's template list discovery: a `<` after a name opens a template if a `>` closes it before the
// expression ends.
class Angles {
 public:
  // Looks at the last token, and may cut it short.
  void find(std::vector<Token>& tokens) {
    Token& token = tokens.back();
    if (token.kind != Kind::symbol) return;
    if (token.is("<") && tokens.size() > 1 && (&token - 1)->kind == Kind::word) {
      open_.push_back({tokens.size() - 1, depth_});
    } else if (token.text[0] == '>' && !open_.empty() && open_.back().depth == depth_) {
      tokens[open_.back().place].kind = token.kind = Kind::angle;
      token.text = token.text.substr(0, 1);
      open_.pop_back();
    } else if (token.is_one_of("( [")) {
      ++depth_;
    } else if (token.is_one_of(") ] && ||")) {
      while (!open_.empty() && open_.back().depth >= depth_) open_.pop_back();
      if (token.is_one_of(") ]")) depth_ = std::max(depth_ - 1, 0);
    } else if (token.is_one_of("; { :") || (token.text.ends_with('=') && !token.is_one_of("== != <= >="))) {
      open_.clear();
      depth_ = 0;
    }
  }

 private:
  struct Candidate {
    std::size_t place;
    int depth;
  };

  std::vector<Candidate> open_;
  int depth_ = 0;
};

// Matches brackets, and bounds how deep a syntax tree can get.
void match_brackets(const Source& source, const std::vector<Token>& tokens) {
  constexpr std::string_view openers = "([{<";
  constexpr std::string_view closers = ")]}>";
  struct Level {
    const Token* opener;
    int chain = 0;    // In the expression so far.
    int longest = 0;  // Among those before it.
  };
  std::vector<Level> levels{{nullptr}};
  int elses = 0;
  for (const Token& token : tokens) {
    const bool is_bracket = token.kind == Kind::angle || token.is_one_of("( ) [ ] { }");
    if (is_bracket && openers.find(token.text) != std::string_view::npos) {
      if (levels.size() > max_nesting)
        source.fail_at(token.at, text("brackets nest deeper than the limit of {}", max_nesting));
      levels.push_back({&token});
    } else if (is_bracket) {
      const Level level = levels.back();
      if (level.opener == nullptr) source.fail_at(token.at, text("this `{}` closes nothing", token.text));
      if (openers.find(level.opener->text) != closers.find(token.text))
        source.fail_at(token.at, text("this `{}` does not match the `{}` before it", token.text, level.opener->text));
      levels.pop_back();
      levels.back().chain = token.is("}") ? 0 : levels.back().chain + std::max(level.chain, level.longest) + 1;
    } else if (token.is_one_of(", ;")) {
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

bool Token::is_one_of(std::string_view words) const {
  for (std::size_t start = 0; !text.empty() && (start = words.find(text, start)) != std::string_view::npos; ++start) {
    const std::size_t after = start + text.size();
    if ((start == 0 || words[start - 1] == ' ') && (after == words.size() || words[after] == ' ')) return true;
  }
  return false;
}

std::vector<Token> tokenize(const Source& source) {
  const std::string_view text = source.text();  // It ends in a new line, which ends any token.
  std::vector<Token> tokens;
  Angles angles;
  for (std::size_t at = 0; at < text.size();) {
    if (const std::size_t next = after_blank(source, at); next != at) {
      at = next;
    } else {
      tokens.push_back(token_at(source, at));
      angles.find(tokens);
      at = tokens.back().end();
    }
  }
  tokens.push_back({Kind::end, "", text.size()});
  match_brackets(source, tokens);
  return tokens;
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
