#include "shader/wgsl/usage.hpp"

#include <utility>

namespace wgx::wgsl {
namespace {

using Kind = Token::Kind;

// The local names that are in scope.
class Scopes {
 public:
  void open() { starts_.push_back(names_.size()); }
  void declare(std::string_view name) {
    names_.push_back(name);
    ++counts_[name];
  }
  void close() {
    for (; names_.size() > starts_.back(); names_.pop_back()) --counts_[names_.back()];
    starts_.pop_back();
  }
  [[nodiscard]] bool has(std::string_view name) const {
    const auto found = counts_.find(name);
    return found != counts_.end() && found->second > 0;
  }

 private:
  std::vector<std::string_view> names_;
  std::vector<std::size_t> starts_;
  std::map<std::string_view, int> counts_;
};

void walk(Tokens tokens, Scopes& scopes, const std::function<void(const Token&)>& visit) {
  const Token* declared = nullptr;  // It comes into scope at the end of its statement.
  std::vector<const Token*> loop_ends;
  for (const Token& token : tokens) {
    const Token* here = &token;
    if (token.is("for") && here[1].is("(") && skip(here + 1)->is("{")) {
      scopes.open();
      loop_ends.push_back(skip(skip(here + 1)) - 1);
    } else if (token.is("{")) {
      scopes.open();
    } else if (token.is("}")) {
      scopes.close();
      for (; !loop_ends.empty() && loop_ends.back() == here; loop_ends.pop_back()) scopes.close();
    } else if (token.is("let") || token.is("var") || token.is("const")) {
      declared = here[1].is("<") ? skip(here + 1, true) : here + 1;
    } else if (token.is(";") && declared != nullptr) {
      scopes.declare(std::exchange(declared, nullptr)->text);
    } else if (token.kind == Kind::word && here != declared && !here[-1].is(".") && !scopes.has(token.text)) {
      visit(token);
    }
  }
}

// The `&` that takes the address of this use, or null.
const Token* address_of(const Token& use) {
  const Token* before = &use - 1;
  while (before->is("(")) --before;
  if (!before->is("&")) return nullptr;
  const Token& left = before[-1];
  const bool is_binary =
      left.kind != Kind::symbol || left.is_one_of(")]") || (left.is("&") && left.end() == before->at);
  return is_binary ? nullptr : before;
}

}  // namespace

void for_each_free_name(const Declaration& declaration, const std::function<void(const Token&)>& visit) {
  Scopes scopes;
  for (const Attribute& attribute : declaration.attributes) {
    if (attribute.name != "builtin") walk(attribute.arguments, scopes, visit);
  }
  walk(declaration.type, scopes, visit);
  for (const Declaration& field : declaration.fields) for_each_free_name(field, visit);
  for (const Declaration& field : declaration.fields) scopes.declare(field.name->text);
  walk(declaration.value, scopes, visit);
}

Names reachable(const Module& module, const Declaration& function) {
  Names names;
  std::vector<const Declaration*> waiting{&function};
  while (!waiting.empty()) {
    const Declaration& next = *waiting.back();
    waiting.pop_back();
    for_each_free_name(next, [&](const Token& token) {
      const Declaration* found = module.find(token.text);
      if (names.insert(token.text).second && found != nullptr) waiting.push_back(found);
    });
  }
  return names;
}

bool is_measured(const Token& use) {
  const Token* address = address_of(use);
  return address != nullptr && address[-1].is("(") && address[-2].is("arrayLength");
}

bool may_write(const Token& use) {
  if (address_of(use) != nullptr) return !is_measured(use);
  // An assignment starts a statement, or the first or last part of a `for`.
  const Token* before = &use - 1;
  while (before->is("(")) --before;
  if (!before->is_one_of(";{}") && !before->is("for")) return false;
  const Token* next = &use + 1;
  while (next->is_one_of(".[)")) next = next->is(".") ? skip(next + 1) : skip(next);
  if (next->kind != Kind::symbol) return false;
  if (next->is("=")) return !next[1].is("=");
  if (next->is_one_of("<>")) return next[1].is(next->text) && next[2].is("=");
  return next->is_one_of("+-*/%&|^") && (next[1].is("=") || (next->is_one_of("+-") && next[1].is(next->text)));
}

}  // namespace wgx::wgsl
