#include "shader/wgsl/module.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

#include "core/fail.hpp"
#include "core/strings.hpp"

namespace wgx::wgsl {

using Kind = Node::Kind;

// Whether that argument of a template or an attribute is a word of the language, which no declaration can hide.
bool is_keyword_argument(const Node& parent, std::size_t place) {
  if (parent.kind == Kind::attribute) return parent.token->is_one_of("builtin interpolate diagnostic");
  if (parent.kind != Kind::name) return false;
  return parent.token->is("ptr") ? place != 1 : parent.name().starts_with("texture_storage");
}

// Numbers the nodes of an item, and finds the declaration of each name.
class Module::Resolver {
 public:
  Resolver(Module& module, std::vector<const Node*>& uses) : module_(module), uses_(uses) {}

  void visit(Node& node, bool is_local = false, bool resolves = true) {
    node.id = module_.nodes_.size();
    module_.nodes_.push_back(&node);
    if (node.kind == Kind::name && resolves) resolve(node);
    const std::size_t outer = declared_.size();
    for (std::size_t i = 0; i < node.children.size(); ++i) {
      // The types of parameters cannot see the parameters.
      if (node.kind == Kind::function && &node[i] == &node.value()) {
        for (const Node& parameter : node.fields()) declare(parameter);
      }
      const bool is_qualifier = node.kind == Kind::variable && i == 1;
      visit(node.children[i], true, resolves && !is_qualifier && !is_keyword_argument(node, i));
    }
    for (; declared_.size() > outer; declared_.pop_back()) locals_[declared_.back()].pop_back();
    if (is_local && node.is_declaration() && node.kind != Kind::field) declare(node);
  }

 private:
  void declare(const Node& declaration) {
    declared_.push_back(declaration.name());
    locals_[declaration.name()].push_back(&declaration);
  }

  void resolve(Node& name) {
    if (const auto found = locals_.find(name.name()); found != locals_.end() && !found->second.empty()) {
      name.declaration = found->second.back();
      return;
    }
    name.declaration = module_.find(name.name());
    uses_.push_back(&name);
  }

  Module& module_;
  std::vector<const Node*>& uses_;
  std::vector<std::string_view> declared_;
  std::map<std::string_view, std::vector<const Node*>> locals_;
};

Module::Module(Source text) : source(std::move(text)), tokens(tokenize(source)), items_(parse(source, tokens)) {
  if (items_.size() > max_declarations) {
    fail_at(items_[max_declarations],
            wgx::text("the shader has more than the limit of {} declarations", max_declarations));
  }
  for (const Node& item : items_) {
    if (item.is_declaration() && !named_.emplace(item.name(), &item).second)
      fail_at(item, wgx::text("{} is declared twice", quote(item.name())));
  }
  uses_.resize(items_.size());
  for (Node& item : items_) Resolver(*this, uses_[place_of(item)]).visit(item);
  sort_items();
}

// With a stack of its own, since a chain of declarations may be long.
void Module::sort_items() {
  enum class State : std::uint8_t { waiting, open, done };
  std::vector<State> states(items_.size(), State::waiting);
  std::vector<std::pair<const Node*, std::size_t>> stack;
  const auto enter = [&](const Node& item) {
    State& state = states[place_of(item)];
    if (state != State::waiting) return;
    state = State::open;
    stack.emplace_back(&item, 0);
  };
  for (const Node& root : items_) {
    for (enter(root); !stack.empty();) {
      const Node& item = *stack.back().first;
      const std::size_t next = stack.back().second++;
      if (next == uses(item).size()) {
        states[place_of(item)] = State::done;
        order_.push_back(&item);
        stack.pop_back();
      } else if (const Node& use = *uses(item)[next]; use.declaration != nullptr) {
        if (states[place_of(*use.declaration)] == State::open)
          fail_at(use, text("{} depends on itself", quote(use.name())));
        enter(*use.declaration);
      }
    }
  }
}

std::vector<const Node*> Module::reachable(const Node& function) const {
  std::vector<bool> needed(items_.size());
  needed[place_of(function)] = true;
  std::vector<const Node*> found;
  for (const Node* item : order_ | std::views::reverse) {
    if (!needed[place_of(*item)]) continue;
    found.push_back(item);
    for (const Node* use : uses(*item)) {
      if (use->declaration != nullptr) needed[place_of(*use->declaration)] = true;
    }
  }
  std::ranges::reverse(found);
  return found;
}

const Node* Module::find(std::string_view name) const {
  const auto found = named_.find(name);
  return found == named_.end() ? nullptr : found->second;
}

void Module::fail_at(const Node& node, std::string_view message) const {
  source.fail_at(node.is_declaration() ? node.token->at : node.tokens.data()->at, message);
}

const Node& unaliased(const Node& type) {
  const Node* found = &type;
  while (found->declaration != nullptr && found->declaration->kind == Kind::alias) found = &found->declaration->type();
  return *found;
}

}  // namespace wgx::wgsl
