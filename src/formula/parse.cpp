// Python's grammar of expressions and assignments, by recursive descent.
#include <algorithm>

#include "core/strings.hpp"
#include "formula/syntax.hpp"
#include "wgx/formula.hpp"

namespace wgx::formula {
namespace {

using Kind = Syntax::Kind;

// From 1 for the loosest, which are the comparisons. 0 if it is no binary operator; ** is handled apart.
int precedence(std::string_view op) {
  static constexpr std::array<std::pair<std::string_view, int>, 18> table{{{"==", 1},
                                                                           {"!=", 1},
                                                                           {"<", 1},
                                                                           {"<=", 1},
                                                                           {">", 1},
                                                                           {">=", 1},
                                                                           {"|", 2},
                                                                           {"^", 3},
                                                                           {"&", 4},
                                                                           {"<<", 5},
                                                                           {">>", 5},
                                                                           {"+", 6},
                                                                           {"-", 6},
                                                                           {"*", 7},
                                                                           {"/", 7},
                                                                           {"//", 7},
                                                                           {"%", 7},
                                                                           {"@", 7}}};
  const auto found = std::ranges::find(table, op, &std::pair<std::string_view, int>::first);
  return found == table.end() ? 0 : found->second;
}

Syntax with_child(Kind kind, const Token& token, Syntax child) {
  Syntax node{kind, token.at, token.text};
  node.children.push_back(std::move(child));
  return node;
}

Syntax starting_with(Kind kind, Syntax first) {
  const Token place{.at = first.at};
  return with_child(kind, place, std::move(first));
}

// Adds a link to `left`, which becomes a node of that kind unless it is an open one already.
void link(Syntax& left, Kind kind, bool open, Syntax next) {
  if (!open) left = starting_with(kind, std::move(left));
  left.children.push_back(std::move(next));
}

class Parser {
 public:
  explicit Parser(std::string_view source) : source_(source), tokens_(tokenize(source)) {}

  std::vector<Syntax> statements() {
    std::vector<Syntax> list;
    for (; peek().kind != Token::Kind::end; next_ += peek().kind == Token::Kind::end ? 0 : 1) {
      if (peek().kind != Token::Kind::separator) list.push_back(statement());
      if (peek().kind != Token::Kind::separator && peek().kind != Token::Kind::end) unexpected("an operator");
    }
    if (list.empty()) fail<ArgumentError>("eval", "the formula is empty");
    return list;
  }

 private:
  [[nodiscard]] const Token& peek() const { return tokens_[next_]; }
  [[nodiscard]] bool sees(std::string_view symbol) const {
    return peek().kind == Token::Kind::symbol && peek().text == symbol;
  }
  const Token& take() { return tokens_[next_++]; }

  bool accept(std::string_view symbol) {
    const bool found = sees(symbol);
    next_ += found ? 1 : 0;
    return found;
  }

  [[noreturn]] void unexpected(std::string_view wanted) const {
    const std::string_view found = peek().text;
    if (found == "and" || found == "or" || found == "not")
      fail_at(source_, peek().at, "use &, | and ~ in place of and, or and not");
    if (found == "if") fail_at(source_, peek().at, "use where(condition, a, b) in place of if and else");
    const bool ended = found.empty() || found == "\n" || found == "\r";
    fail_at(source_, peek().at, text("expected {}, found {}", wanted, ended ? "the end" : quote(found)));
  }

  void close(std::string_view bracket) {
    if (!accept(bracket)) unexpected(text("',' or '{}'", bracket));
  }

  Syntax statement() {
    Syntax left = sequence([&] { return expression(); });
    if (peek().kind != Token::Kind::symbol || !peek().text.ends_with('=')) return left;
    Syntax assignment = with_child(Kind::assignment, take(), std::move(left));
    assignment.children.push_back(sequence([&] { return expression(); }));
    return assignment;
  }

  // One item, or a tuple if there is a comma.
  template <class Item>
  Syntax sequence(Item item) {
    Syntax first = item();
    if (!sees(",")) return first;
    Syntax tuple = starting_with(Kind::tuple, std::move(first));
    while (accept(",") && !sees(")") && !sees("]") && !sees("=") && peek().kind < Token::Kind::separator)
      tuple.children.push_back(item());
    return tuple;
  }

  Syntax expression(int loosest = 1) {
    Syntax left = unary();
    std::optional<Kind> open;
    while (peek().kind == Token::Kind::symbol && precedence(peek().text) >= loosest) {
      const Token& op = take();
      const Kind kind = precedence(op.text) == 1 ? Kind::comparisons : Kind::chain;
      link(left, kind, open == kind, with_child(Kind::binary, op, expression(precedence(op.text) + 1)));
      open = kind;
    }
    return left;
  }

  // All nesting passes through here.
  Syntax unary() {
    if (depth_++ > max_formula_depth)
      fail_at<LimitError>(source_, peek().at,
                          text("the formula is nested deeper than the limit of {}", max_formula_depth));
    Syntax result;
    if (sees("-") || sees("+") || sees("~")) {
      const Token& op = take();
      result = with_child(Kind::unary, op, unary());
    } else {
      result = postfix();
    }
    --depth_;
    return result;
  }

  Syntax postfix() {
    Syntax left = atom();
    bool open = false;
    for (; sees("[") || sees("."); open = true) {
      const Token& opener = take();
      if (opener.text == "[") {
        link(left, Kind::chain, open, with_child(Kind::index, opener, sequence([&] { return subscript(); })));
        close("]");
        continue;
      }
      if (peek().kind != Token::Kind::name) unexpected("a name");
      const Token& name = take();
      link(left, Kind::chain, open, sees("(") ? call(Kind::method, name) : Syntax{Kind::attribute, name.at, name.text});
    }
    if (sees("**")) {
      const Token& op = take();
      link(left, Kind::chain, open, with_child(Kind::binary, op, unary()));
    }
    return left;
  }

  Syntax subscript() {
    const auto bound = [&] {
      return sees(":") || sees(",") || sees("]") ? Syntax{Kind::literal, peek().at} : expression();
    };
    if (sees(",") || sees("]")) unexpected("an index");
    Syntax start = bound();
    if (!sees(":")) return start;
    Syntax slice = with_child(Kind::slice, take(), std::move(start));
    slice.children.push_back(bound());
    slice.children.push_back(accept(":") ? bound() : Syntax{Kind::literal, peek().at});
    return slice;
  }

  Syntax call(Kind kind, const Token& name) {
    Syntax node{kind, name.at, name.text};
    for (take(); !sees(")");) {
      if (peek().kind == Token::Kind::name && tokens_[next_ + 1].text == "=") {
        const Token& keyword = take();
        take();
        node.children.push_back(with_child(Kind::keyword, keyword, expression()));
      } else if (!node.children.empty() && node.children.back().kind == Kind::keyword) {
        unexpected("a keyword argument after another");
      } else {
        node.children.push_back(expression());
      }
      if (!accept(",")) break;
    }
    close(")");
    return node;
  }

  Syntax atom() {
    const Token& token = peek();
    if (token.kind == Token::Kind::literal) return {Kind::literal, token.at, token.text, {}, take().value};
    if (token.kind == Token::Kind::name && token.text != "not") {
      take();
      return sees("(") ? call(Kind::call, token) : Syntax{Kind::name, token.at, token.text};
    }
    if (accept("...")) return {Kind::literal, token.at, token.text, {}, ellipsis};
    if (accept("(")) {
      Syntax inside = sees(")") ? Syntax{Kind::tuple, token.at} : sequence([&] { return expression(); });
      close(")");
      return inside;
    }
    if (!accept("[")) unexpected("a value");
    Syntax list{Kind::list, token.at};
    while (!sees("]")) {
      list.children.push_back(expression());
      if (!accept(",")) break;
    }
    close("]");
    return list;
  }

  std::string_view source_;
  std::vector<Token> tokens_;
  std::size_t next_ = 0;
  int depth_ = 0;
};

}  // namespace

std::vector<Syntax> parse(std::string_view source) {
  if (source.size() > max_formula_bytes)
    fail<LimitError>("eval", "the formula has {} bytes, and the limit is {}", source.size(), max_formula_bytes);
  return Parser(source).statements();
}

}  // namespace wgx::formula
