#include <algorithm>
#include <cctype>
#include <charconv>
#include <cmath>
#include <functional>

#include "core/strings.hpp"
#include "formula/syntax.hpp"
#include "platform/numbers.hpp"
#include "registry/registry.hpp"

namespace wgx::formula {
namespace {

// The longest first.
constexpr std::array<std::string_view, 42> symbols{
    "**=", "//=", "<<=", ">>=", "...", "**", "//", "<<", ">>", "<=", ">=", "==", "!=", "+=",
    "-=",  "*=",  "/=",  "%=",  "&=",  "|=", "^=", "@=", "+",  "-",  "*",  "/",  "%",  "@",
    "&",   "|",   "^",   "~",   "<",   ">",  "=",  "(",  ")",  "[",  "]",  ",",  ":",  "."};
constexpr std::string_view byte_order_mark = "\xef\xbb\xbf";

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool continues_character(char c) { return (static_cast<unsigned char>(c) & 0xc0U) == 0x80; }

class Tokenizer {
 public:
  explicit Tokenizer(std::string_view source) : source_(source), at_(source.starts_with(byte_order_mark) ? 3 : 0) {}

  std::vector<Token> run() {
    std::vector<Token> tokens;
    for (skip_blanks(); at_ < source_.size(); skip_blanks()) {
      tokens.push_back(next());
      at_ += tokens.back().text.size();
    }
    tokens.push_back({Token::Kind::end, {}, tokens.empty() ? 0 : tokens.back().at + tokens.back().text.size()});
    return tokens;
  }

 private:
  [[nodiscard]] char peek(std::size_t ahead) const {
    return at_ + ahead < source_.size() ? source_[at_ + ahead] : '\0';
  }
  [[nodiscard]] Token token(Token::Kind kind, std::size_t length, Value value = {}) const {
    return {kind, source_.substr(at_, length), at_, std::move(value)};
  }

  void skip_blanks() {
    for (;;) {
      const char c = peek(0);
      if (c == '#') {
        at_ = std::min(source_.find_first_of("\r\n", at_), source_.size());
      } else if (c == '\\' && (peek(1) == '\n' || peek(1) == '\r')) {
        at_ += peek(1) == '\r' && peek(2) == '\n' ? 3 : 2;
      } else if (c == ' ' || c == '\t' || (brackets_ > 0 && (c == '\n' || c == '\r'))) {
        ++at_;
      } else {
        return;
      }
    }
  }

  Token next() {
    const char c = peek(0);
    if (c == ';' || c == '\n' || c == '\r') return token(Token::Kind::separator, 1);
    if (is_digit(c) || (c == '.' && is_digit(peek(1)))) return number();
    if (c == '"' || c == '\'') {
      const std::size_t end = source_.find_first_of(std::string{c, '\n'}, at_ + 1);
      if (end == std::string_view::npos || source_[end] != c) fail_at(source_, at_, "this string is never closed");
      return token(Token::Kind::literal, end + 1 - at_, std::string(source_.substr(at_ + 1, end - at_ - 1)));
    }
    std::size_t length = 0;
    while (is_word_character(peek(length))) ++length;
    if (length > 0) return token(Token::Kind::name, with_member(length));
    if (c == '(' || c == '[') ++brackets_;
    if (c == ')' || c == ']') --brackets_;
    for (const std::string_view symbol : symbols) {
      if (source_.substr(at_).starts_with(symbol)) return token(Token::Kind::symbol, symbol.size());
    }
    for (length = 1; continues_character(peek(length));) ++length;
    fail_at(source_, at_, text("the character {} has no meaning in a formula", quote(source_.substr(at_, length))));
  }

  // `fft.rfft` is one name. A tensor may still be called `fft`, since none has such a method.
  [[nodiscard]] std::size_t with_member(std::size_t length) const {
    if (peek(length) != '.') return length;
    std::size_t end = length + 1;
    while (is_word_character(peek(end))) ++end;
    return registry::find_function(source_.substr(at_, end)) != nullptr ? end : length;
  }

  Token number() {
    const std::size_t prefix = peek(0) == '0' ? std::string_view("xXoObB").find(peek(1)) : std::string_view::npos;
    const int base = prefix == std::string_view::npos ? 10 : std::array{16, 8, 2}[prefix / 2];
    std::string digits;
    std::size_t length = base == 10 ? 0 : 2;
    for (; is_word_character(peek(length)) || peek(length) == '.' ||
           (base == 10 && (peek(length) == '+' || peek(length) == '-') && std::tolower(digits.back()) == 'e');
         ++length) {
      if (peek(length) != '_') digits += peek(length);
    }
    const bool is_imaginary = base == 10 && std::tolower(digits.back()) == 'j';
    const char* const end = digits.data() + digits.size() - (is_imaginary ? 1 : 0);
    if (base == 10 && digits.find_first_of(".eEjJ") != std::string::npos) {
      double real = 0;
      const auto result = platform::read_float({digits.data(), end}, real);
      const bool tiny = digits.find('-') != std::string::npos;
      if (result.ec == std::errc::result_out_of_range) real = tiny ? 0 : HUGE_VAL;
      if (result.ptr == end)
        return token(Token::Kind::literal, length, is_imaginary ? Value(Scalar(std::complex(0.0, real))) : real);
    } else {
      std::uint64_t whole = 0;
      const auto result = std::from_chars(digits.data(), end, whole, base);
      if (result.ec == std::errc::result_out_of_range)
        fail_at<LimitError>(source_, at_, "this integer does not fit in 64 bits; write it as a float");
      if (result.ec == std::errc() && result.ptr == end) return token(Token::Kind::literal, length, Integer{whole});
    }
    fail_at(source_, at_, text("{} is not a number", quote(source_.substr(at_, length))));
  }

  std::string_view source_;
  std::size_t at_;
  int brackets_ = 0;
};

}  // namespace

std::vector<Token> tokenize(std::string_view source) { return Tokenizer(source).run(); }

std::string excerpt(std::string_view source, std::size_t at) {
  constexpr std::size_t reach = 60;
  const std::size_t line_start = source.substr(0, at).find_last_of("\r\n") + 1;
  const std::size_t line_end = std::min(source.find_first_of("\r\n", at), source.size());
  std::size_t first = std::max(line_start, at - std::min(at, reach));
  std::size_t last = std::min(line_end, at + reach);
  while (first < at && continues_character(source[first])) ++first;
  while (last < line_end && continues_character(source[last])) ++last;
  const auto width = [&](std::size_t from) {
    return static_cast<std::size_t>(
        std::ranges::count_if(source.substr(from, at - from), std::not_fn(continues_character)));
  };
  std::string line(source.substr(first, last - first));
  std::ranges::replace_if(line, [](unsigned char c) { return c < ' '; }, ' ');
  const std::string_view before = first > line_start ? "..." : "";
  return text("\n  at line {}, column {}:\n    {}{}{}\n    {:>{}}", std::ranges::count(source.substr(0, at), '\n') + 1,
              width(line_start) + 1, before, line, last < line_end ? "..." : "", '^', before.size() + width(first) + 1);
}

}  // namespace wgx::formula
