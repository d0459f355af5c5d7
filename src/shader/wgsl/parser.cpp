// WGSL's grammar. tokenize() has matched the brackets and bounded their depth.
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"
#include "shader/wgsl/syntax.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Node::Kind;

// 0 for what is no operator. Mixtures that WGSL forbids without brackets get C's order.
int precedence(const Token& token) {
  constexpr std::array levels{"||", "&&", "|", "^", "&", "== !=", "< > <= >=", "<< >>", "+ - ++ --", "* / %"};
  for (std::size_t i = 0; i < levels.size() && token.kind == Token::Kind::symbol; ++i) {
    if (token.is_one_of(levels.at(i))) return static_cast<int>(i) + 1;
  }
  return 0;
}

bool is_keyword(const Token& token) {
  return token.is_one_of(
      "_ alias break case const const_assert continue continuing default diagnostic discard else enable false fn for "
      "if let loop override requires return struct switch true var while");
}

class Parser {
 public:
  Parser(const Source& source, Tokens tokens) : source_(source), next_(tokens.data()) {}

  std::vector<Node> module() {
    std::vector<Node> items;
    while (next_->kind != Token::Kind::end) {
      if (!take(";")) items.push_back(item());
    }
    return items;
  }

 private:
  using Rule = Node (Parser::*)();

  [[noreturn]] void refuse(std::string_view wanted) const {
    source_.fail_at(next_->at, text("expected {}, and found {}", wanted,
                                    next_->kind == Token::Kind::end ? "the end" : quote(next_->text)));
  }

  bool take(std::string_view text) {
    if (!next_->is(text)) return false;
    ++next_;
    return true;
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(text("`{}`", symbol));
  }

  const Token* word() {
    if (next_->kind != Token::Kind::word || is_keyword(*next_)) refuse("a name");
    return next_++;
  }

  // A node from `first` up to here. Its children are moved, which a list in braces would not do.
  template <class... Nodes>
  Node made(Kind kind, const Token* first, const Token* token, Nodes... children) const {
    Node node{kind, token, {}, {first, next_}};
    (node.children.push_back(std::move(children)), ...);
    return node;
  }

  Node single(Kind kind) {
    const Token* only = next_++;
    return made(kind, only, only);
  }

  // Adds what stands between commas up to `closer`, and takes that.
  Node with_items(Node node, Rule rule, std::string_view closer) {
    while (!take(closer)) {
      node.children.push_back((this->*rule)());
      if (!next_->is(closer) && !take(",")) refuse(text("`,` or `{}`", closer));
    }
    node.tokens = {node.tokens.data(), next_};
    return node;
  }

  Node list(std::string_view opener, Rule rule, std::string_view closer) {
    const Token* first = next_;
    expect(opener);
    return with_items(made(Kind::list, first, first), rule, closer);
  }

  Node name() {
    const Token* first = word();
    Node node = made(Kind::name, first, first);
    if (next_->kind != Token::Kind::angle || !take("<")) return node;
    if (next_->is(">")) refuse("a type");
    return with_items(std::move(node), &Parser::expression, ">");
  }

  Node primary() {
    const Token* first = next_;
    if (first->kind == Token::Kind::number || first->is_one_of("true false")) return single(Kind::literal);
    if (take("(")) {
      Node inner = expression();
      expect(")");
      return made(Kind::group, first, first, std::move(inner));
    }
    if (first->kind != Token::Kind::word) refuse("an expression");
    Node callee = name();
    if (!take("(")) return callee;
    return with_items(made(Kind::call, first, first, std::move(callee)), &Parser::argument, ")");
  }

  Node argument() { return next_->kind == Token::Kind::text ? single(Kind::text) : expression(); }

  Node unary() {
    const Token* outermost = next_;
    while (next_->is_one_of("- ! ~ * &")) ++next_;
    const Token* first = next_;
    Node node = primary();
    while (next_->is_one_of(". [")) {
      const Token* symbol = next_++;
      if (symbol->is(".")) {
        node = made(Kind::member, first, word(), std::move(node));
      } else {
        Node index = expression();
        expect("]");
        node = made(Kind::index, first, symbol, std::move(node), std::move(index));
      }
      node.tokens = {first, next_};
    }
    for (; first != outermost; --first) node = made(Kind::unary, first - 1, first - 1, std::move(node));
    return node;
  }

  Node binary(int least_precedence) {
    const Token* first = next_;
    Node left = unary();
    while (precedence(*next_) >= least_precedence) {
      if (next_->is_one_of("++ --")) refuse("an operator; put a space between the signs");
      const Token* symbol = next_++;
      Node right = binary(precedence(*symbol) + 1);
      left = made(Kind::binary, first, symbol, std::move(left), std::move(right));
    }
    return left;
  }

  Node expression() { return binary(1); }

  Node attributes() {
    Node all = made(Kind::list, next_, next_);
    while (take("@")) {
      if (next_->kind != Token::Kind::word) refuse("a name");
      const Token* own = next_++;
      Node one = made(Kind::attribute, own - 1, own);
      all.children.push_back(take("(") ? with_items(std::move(one), &Parser::expression, ")") : std::move(one));
    }
    return all;
  }

  Node field() {
    const Token* first = next_;
    Node marks = attributes();
    const Token* own = word();
    expect(":");
    Node type = name();
    return made(Kind::field, first, own, std::move(marks), Node(), std::move(type), Node());
  }

  // After its keyword, and without its semicolon.
  Node named_value(Kind kind, const Token* first, Node marks = {}) {
    Node qualifiers = kind == Kind::variable && next_->is("<") ? list("<", &Parser::name, ">") : Node();
    const Token* own = word();
    Node type = take(kind == Kind::alias ? "=" : ":") ? name() : Node();
    Node value = kind != Kind::alias && take("=") ? expression() : Node();
    if (!value.exists() && (!type.exists() || kind == Kind::constant || kind == Kind::let))
      refuse(kind == Kind::variable || kind == Kind::override_ ? "a type or a value" : "`=`");
    return made(kind, first, own, std::move(marks), std::move(qualifiers), std::move(type), std::move(value));
  }

  Node const_assert(const Token* first) {
    Node condition = expression();
    return made(Kind::const_assert, first, first, std::move(condition));
  }

  Node item() {
    const Token* first = next_;
    Node marks = attributes();
    if (take("fn")) {
      const Token* own = word();
      Node parameters = list("(", &Parser::field, ")");
      Node result;
      if (take("->")) {
        attributes();  // They are for stages other than compute.
        result = name();
      }
      Node body = block();
      return made(Kind::function, first, own, std::move(marks), std::move(parameters), std::move(result),
                  std::move(body));
    }
    if (take("struct")) {
      const Token* own = word();
      Node members = list("{", &Parser::field, "}");
      return made(Kind::structure, first, own, std::move(marks), std::move(members), Node(), Node());
    }
    Node node;
    if (take("enable") || take("requires") || take("diagnostic")) {
      while (next_->kind == Token::Kind::word || next_->is_one_of("( ) , .")) ++next_;
      node = made(Kind::directive, first, first);
    } else if (take("const_assert")) {
      node = const_assert(first);
    } else if (take("var") || take("override")) {
      node = named_value(next_[-1].is("var") ? Kind::variable : Kind::override_, first, std::move(marks));
    } else if (take("const") || take("alias")) {
      node = named_value(next_[-1].is("const") ? Kind::constant : Kind::alias, first);
    } else {
      refuse("fn, struct, var, const, override or alias");
    }
    expect(";");
    return node;
  }

  Node block(Kind kind = Kind::block) {
    attributes();
    const Token* first = next_;
    expect("{");
    Node node = made(kind, first, first);
    while (!take("}")) {
      if (!take(";")) node.children.push_back(statement());
    }
    node.tokens = {first, next_};
    return node;
  }

  // What may also stand in the head of a `for`.
  Node simple_statement() {
    const Token* first = next_;
    if (take("var")) return named_value(Kind::variable, first);
    if (take("let")) return named_value(Kind::let, first);
    if (take("const")) return named_value(Kind::constant, first);
    Node target = take("_") ? Node() : unary();
    if (target.kind == Kind::call) return target;
    if (!next_->is("=") && !(target.exists() && next_->is_one_of("++ -- += -= *= /= %= &= |= ^= <<= >>=")))
      refuse("an assignment");
    const Token* symbol = next_++;
    Node value = symbol->is_one_of("++ --") ? Node() : expression();
    return made(Kind::assignment, first, symbol, std::move(target), std::move(value));
  }

  Node if_statement(const Token* first) {
    Node node = made(Kind::if_, first, first);
    for (bool is_last = false; !is_last;) {
      node.children.push_back(expression());
      node.children.push_back(block());
      if (!take("else")) break;
      is_last = !take("if");
      if (is_last) node.children.push_back(block());
    }
    return node;
  }

  Node switch_statement(const Token* first) {
    Node node = made(Kind::switch_, first, first, expression());
    attributes();
    expect("{");
    while (!take("}")) {
      const Token* start = next_;
      if (!next_->is("default")) expect("case");
      Node values = made(Kind::list, start, start);
      do {
        values.children.push_back(take("default") ? Node() : expression());
      } while (take(",") && !next_->is_one_of(": {"));
      take(":");
      Node body = block();
      node.children.push_back(made(Kind::clause, start, start, std::move(values), std::move(body)));
    }
    return node;
  }

  Node loop(const Token* first) {
    Node start;
    Node condition = first->is("while") ? expression() : Node();
    Node update;
    if (first->is("for")) {
      expect("(");
      if (!next_->is(";")) start = simple_statement();
      expect(";");
      if (!next_->is(";")) condition = expression();
      expect(";");
      if (next_->is_one_of("var let const")) refuse("an assignment");
      if (!next_->is(")")) update = simple_statement();
      expect(")");
    }
    Node body = block();
    return made(Kind::loop, first, first, std::move(start), std::move(condition), std::move(body), std::move(update));
  }

  Node statement() {
    attributes();
    const Token* first = next_;
    if (first->is("{")) return block();
    if (take("continuing")) return block(Kind::continuing);
    if (take("if")) return if_statement(first);
    if (take("switch")) return switch_statement(first);
    if (take("loop") || take("for") || take("while")) return loop(first);
    Node node;
    if (take("const_assert")) {
      node = const_assert(first);
    } else if (take("break") || take("continue") || take("return") || take("discard")) {
      Node value =
          (first->is("break") && take("if")) || (first->is("return") && !next_->is(";")) ? expression() : Node();
      node = made(Kind::jump, first, first, std::move(value));
    } else {
      node = simple_statement();
    }
    expect(";");
    return node;
  }

  const Source& source_;
  const Token* next_;
};

}  // namespace

std::vector<Node> parse(const Source& source, Tokens tokens) { return Parser(source, tokens).module(); }

}  // namespace wgx::wgsl
