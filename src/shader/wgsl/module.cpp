#include "shader/wgsl/module.hpp"

#include <algorithm>
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Declaration::Kind;

class Parser {
 public:
  Parser(const Module& module, const Token* first) : module_(module), next_(first) {}

  [[nodiscard]] const Token& peek() const { return *next_; }

  bool take(std::string_view text) {
    if (!next_->is(text)) return false;
    ++next_;
    return true;
  }

  // Up to the next semicolon, which is taken too.
  Tokens statement() {
    const Token* first = next_;
    while (next_->kind != Token::Kind::end && !next_->is_one_of(";@{") && !next_->is("fn")) next_ = skip(next_);
    const Tokens tokens(first, next_);
    expect(";");
    return tokens;
  }

  Declaration declaration() {
    Declaration result{.attributes = attributes()};
    if (take("fn")) {
      result.kind = Kind::function;
      result.name = word();
      result.fields = fields(bracketed("("));
      while (next_->kind != Token::Kind::end && !next_->is_one_of("{;")) next_ = skip(next_);
      const Tokens body = bracketed("{");
      result.value = {body.data() - 1, body.size() + 2};
    } else if (take("struct")) {
      result.kind = Kind::structure;
      result.name = word();
      result.fields = fields(bracketed("{"));
    } else {
      named_value(result);
    }
    return result;
  }

 private:
  [[noreturn]] void refuse(std::string_view wanted) const {
    module_.fail_at(*next_, text("expected {}, and found {}", wanted,
                                 next_->kind == Token::Kind::end ? "the end" : quote(next_->text)));
  }

  void expect(std::string_view symbol) {
    if (!take(symbol)) refuse(text("`{}`", symbol));
  }

  const Token* word() {
    if (next_->kind != Token::Kind::word) refuse("a name");
    return next_++;
  }

  Tokens bracketed(std::string_view opener) {
    const Token* first = next_;
    expect(opener);
    next_ = skip(first);
    return {first + 1, next_ - 1};
  }

  // What stands in the template that comes next, if one does.
  Tokens template_arguments() {
    if (!next_->is("<")) return {};
    const Token* first = std::exchange(next_, skip(next_, true));
    if (!next_[-1].is(">")) refuse("`>`");
    return {first + 1, next_ - 1};
  }

  Tokens type() {
    const Token* first = word();
    template_arguments();
    return {first, next_};
  }

  std::vector<Attribute> attributes() {
    std::vector<Attribute> list;
    while (take("@")) {
      const Token* name = word();
      const Tokens arguments = next_->is("(") ? bracketed("(") : Tokens();
      list.push_back({name->text, arguments, {name - 1, next_}});
    }
    return list;
  }

  [[nodiscard]] std::vector<Declaration> fields(Tokens inside) const {
    std::vector<Declaration> list;
    for (Parser parser(module_, inside.data()); parser.next_ < inside.data() + inside.size();) {
      Declaration field{.attributes = parser.attributes()};
      field.name = parser.word();
      parser.expect(":");
      field.type = parser.type();
      if (parser.next_ < inside.data() + inside.size()) parser.expect(",");
      list.push_back(std::move(field));
    }
    return list;
  }

  void named_value(Declaration& result) {
    if (take("var")) {
      result.kind = Kind::variable;
      result.qualifiers = template_arguments();
    } else if (take("const")) {
      result.kind = Kind::constant;
    } else if (take("override")) {
      result.kind = Kind::override_;
    } else if (take("alias")) {
      result.kind = Kind::alias;
    } else {
      refuse("fn, struct, var, const, override or alias");
    }
    result.name = word();
    if (take(result.kind == Kind::alias ? "=" : ":")) result.type = type();
    if (take("=")) {
      result.value = statement();
    } else {
      expect(";");
    }
  }

  const Module& module_;
  const Token* next_;
};

}  // namespace

const Attribute* Declaration::attribute(std::string_view wanted) const {
  const auto found = std::ranges::find(attributes, wanted, &Attribute::name);
  return found == attributes.end() ? nullptr : &*found;
}

Module::Module(Source text) : source(std::move(text)), tokens(tokenize(source)) {
  for (Parser parser(*this, tokens.data()); parser.peek().kind != Token::Kind::end;) {
    const Token& first = parser.peek();
    if (parser.take(";")) continue;
    if (first.is("enable") || first.is("requires") || first.is("diagnostic") || first.is("const_assert")) {
      const Tokens directive = parser.statement();
      if (first.is("enable")) enables.emplace_back(directive.data(), directive.size() + 1);
      continue;
    }
    if (declarations.size() == max_declarations)
      fail_at(first, wgx::text("the shader has more than the limit of {} declarations", max_declarations));
    const Token& name = *declarations.emplace_back(parser.declaration()).name;
    if (!places_.emplace(name.text, declarations.size() - 1).second)
      fail_at(name, wgx::text("{} is declared twice", quote(name.text)));
  }
}

Tokens Module::unaliased(Tokens type) const {
  for (int hops = 0; hops < max_nesting && type.size() == 1; ++hops) {
    const Declaration* alias = find(type[0].text);
    if (alias == nullptr || alias->kind != Declaration::Kind::alias || alias->type.empty()) break;
    type = alias->type;
  }
  return type;
}

const Declaration* Module::find(std::string_view name) const {
  const auto found = places_.find(name);
  return found == places_.end() ? nullptr : &declarations[found->second];
}

}  // namespace wgx::wgsl
