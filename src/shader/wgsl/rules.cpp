#include "shader/wgsl/rules.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {
namespace {

using Kind = Node::Kind;

// The ways in which a statement may end: the specification's behaviours.
enum Ending : std::uint8_t { next = 1, by_break = 2, by_continue = 4, by_return = 8 };

unsigned endings_of(const Node& node) {
  unsigned all = 0;
  switch (node.kind) {
    case Kind::jump:
      if (node.token->is("break")) return by_break | (node[0].exists() ? next : 0);
      return node.token->is("continue") ? by_continue : by_return;
    case Kind::block:
    case Kind::continuing:
      all = next;
      for (const Node& statement : node.children) {
        // `continue` leads to `continuing`.
        if ((all & (statement.kind == Kind::continuing ? next | by_continue : next)) != 0)
          all = (all & ~unsigned{next}) | endings_of(statement);
      }
      return all;
    case Kind::if_:
      for (const Node& part : node.children) all |= part.kind == Kind::block ? endings_of(part) : 0;
      return all | (node.children.size() % 2 == 0 ? next : 0);
    case Kind::switch_:
      for (const Node& clause : node.arguments()) all |= endings_of(clause[1]);
      return (all & ~unsigned{by_break}) | ((all & by_break) != 0 ? next : 0);
    case Kind::loop:
      all = endings_of(node[2]);
      return (all & by_return) | ((all & by_break) != 0 || node[1].exists() ? next : 0);
    default: return next;
  }
}

class Rules {
 public:
  explicit Rules(const Analysis& analysis) : facts_(analysis), module_(analysis.module) {}

  void check(const Node& node) const {
    check_atomics(node);
    if (node.kind == Kind::binary) check_operands(node);
    if (node.kind == Kind::assignment) check_assignment(node);
    if (node.kind == Kind::block) check_names(node.children, {});
    if (node.is_declaration() && node.kind != Kind::function) check_value(node);
    if (node.calls_built_in("bitcast")) check_bitcast(node);
    if (node.kind == Kind::call) check_aliases(node);
    if (node.kind == Kind::unary && node.token->is("&") && facts_[node].type && facts_[node].root == nullptr)
      module_.fail_at(node, "a pointer can only lead to a `var`, or to one member or element of it");
    if (node.kind == Kind::loop && endings_of(node) == 0) module_.fail_at(node, "nothing can end this loop");
    if (node.kind != Kind::function) return;
    check_names(node.value().children, node.fields());
    if (node.type().exists() && (endings_of(node.value()) & next) != 0)
      module_.source.fail_at(node.tokens.back().at, text("{} can end here without giving a value", quote(node.name())));
  }

 private:
  void check_atomics(const Node& parent) const {
    const bool leads_on = parent.kind == Kind::group || parent.kind == Kind::member || parent.kind == Kind::index ||
                          (parent.kind == Kind::unary && parent.token->is("&"));
    for (const Node& child : std::span(parent.children).subspan(leads_on ? 1 : 0)) {
      const Facts& own = facts_[child];
      if (!child.is_declaration() && own.root != nullptr && !own.is_pointer && own.type && own.type->has_atomic)
        module_.fail_at(child, "an atomic is reached only through atomicLoad, atomicStore and their kin");
    }
  }

  void check_operands(const Node& node) const {
    const TypePtr& a = facts_[node[0]].type;
    const TypePtr& b = facts_[node[1]].type;
    if (a && b && !facts_[node].type)
      module_.source.fail_at(node.token->at, text("`{}` cannot take {} and {}", node.name(), a->name, b->name));
  }

  void check_assignment(const Node& node) const {
    const Facts& target = facts_[node[0]];
    if (!target.type) return;
    if (target.root == nullptr || target.is_pointer)
      module_.fail_at(node, text("{} cannot be assigned to: that takes a `var`, or one member or element of it",
                                 quote(spelling(node[0].tokens))));
    if (target.root->space() == "uniform" || (target.root->space() == "storage" && !is_read_write(*target.root)))
      module_.fail_at(node, text("{} is read-only", quote(target.root->name())));
    const Facts& given = facts_[node[1]];
    if (!given.type) return;
    const std::string_view symbol = node.name().substr(0, node.name().size() - 1);
    const TypePtr result = (symbol.empty() ? converted(given, target.type) : binary_value(symbol, target, given)).type;
    if (!result || result->code != target.type->code)
      module_.fail_at(node, text("`{}` cannot take {} and {}", node.name(), target.type->name, given.type->name));
  }

  void check_names(std::span<const Node> statements, std::span<const Node> parameters) const {
    std::set<std::string_view> seen;
    for (const std::span<const Node> part : {parameters, statements}) {
      for (const Node& node : part) {
        if (node.is_declaration() && !seen.insert(node.name()).second)
          module_.fail_at(node, text("{} is declared twice", quote(node.name())));
      }
    }
  }

  void check_value(const Node& declaration) const {
    const Facts& value = facts_[declaration.value()];
    const TypePtr& type = facts_[declaration].type;
    const Value own = type && value.numbers ? converted(value, type) : Value();
    if (own.type && !own.numbers) module_.fail_at(declaration.value(), text("{} cannot hold this", type->name));
  }

  // A pointer to a part is passed as a copy, which only a function that breaks this rule could tell.
  void check_aliases(const Node& call) const {
    const Node* function = call[0].declaration;
    if (function == nullptr || function->kind != Kind::function || function->fields().size() != call.arguments().size())
      return;
    const auto is_written = [&](std::size_t k) { return facts_.written.contains({function, &function->fields()[k]}); };
    for (std::size_t k = 0; k < call.arguments().size(); ++k) {
      if (!facts_.points_to_part(call[k + 1])) continue;
      const Node* root = facts_[call[k + 1]].root;
      bool clashes = false;
      for (std::size_t other = 0; other < call.arguments().size(); ++other) {
        const Facts& rival = facts_[call[other + 1]];
        clashes =
            clashes || (other != k && rival.is_pointer && rival.root == root && (is_written(k) || is_written(other)));
      }
      for (const Node* item : root->space() == "private" ? module_.reachable(*function) : std::vector<const Node*>()) {
        for_each_node(*item, [&](const Node& node) {
          clashes = clashes || (is_written(k) && node.declaration == root) ||
                    (node.kind == Kind::assignment && facts_[node[0]].root == root);
        });
      }
      if (clashes)
        module_.fail_at(call[k + 1], text("{} would reach {} in two ways, and write it, which WGSL forbids",
                                          quote(function->name()), quote(root->name())));
    }
  }

  void check_bitcast(const Node& call) const {
    const TypePtr& to = facts_[call].type;
    const TypePtr from = to ? concrete(facts_[call[1]].type) : nullptr;
    if (from && from->size != to->size)
      module_.fail_at(call, text("{} and {} have different sizes", from->name, to->name));
  }

  const Analysis& facts_;
  const Module& module_;
};

}  // namespace

void check_rules(const Analysis& analysis) {
  const Rules rules(analysis);
  for (const Node* node : analysis.module.nodes()) rules.check(*node);
}

}  // namespace wgx::wgsl
