#include "formula/names.hpp"

#include <algorithm>
#include <set>

#include "formula/scope.hpp"
#include "formula/syntax.hpp"

namespace wgx::formula {
namespace {

using Kind = Syntax::Kind;

struct Reader {
  std::string_view source;
  std::set<std::string, std::less<>> known;
  std::vector<std::string> inputs{};

  void read(const Syntax& node) {
    if (node.kind == Kind::assignment && node.text == "=") {
      read(node.children[1]);
      return assign(node.children[0]);
    }
    if (node.kind == Kind::call || node.kind == Kind::method) function_at(source, node);
    if (node.kind == Kind::name && known.emplace(node.text).second) inputs.emplace_back(node.text);
    for (const Syntax& child : node.children) read(child);
  }

  void assign(const Syntax& target) {
    if (target.kind == Kind::name) {
      known.emplace(target.text);
    } else if (target.kind == Kind::tuple) {
      for (const Syntax& part : target.children) assign(part);
    } else {
      read(target);
    }
  }
};

}  // namespace

Names names_in(std::string_view formula) {
  const std::vector<Syntax> statements = parse(formula);
  Reader reader{formula, {}};
  for (const auto& [name, value] : constants()) reader.known.insert(name);
  for (const Syntax& statement : statements) reader.read(statement);

  const Syntax& last = statements.back();
  if (last.kind != Kind::tuple) return {reader.inputs, {"result"}};
  const bool all_named =
      std::ranges::all_of(last.children, [](const Syntax& child) { return child.kind == Kind::name; });
  std::vector<std::string> results;
  results.reserve(last.children.size());
  for (const Syntax& child : last.children)
    results.push_back(all_named ? std::string(child.text) : text("result{}", results.size()));
  return {reader.inputs, results};
}

}  // namespace wgx::formula
