#include "shader/rewrite/steering.hpp"

#include <ranges>

namespace wgx::shader {
namespace {

using wgsl::Node;

// Works backwards from each meeting of threads, to all that it depends on.
class Steering {
 public:
  Steering(const Shader& shader, const wgsl::Analysis& analysis) : analysis_(analysis) {
    // A function comes after those that it calls.
    for (const Node* item : shader.reached) {
      if (has_meeting(*item)) meeting_.insert(item);
    }
    for (std::size_t known = SIZE_MAX; known != values_.size() + statements.size();) {
      known = values_.size() + statements.size();
      for (const Node* item : shader.reached | std::views::reverse) {
        if (item->kind != Node::Kind::function) continue;
        function_ = item;
        meets_later_ = false;
        // It may give a result through a pointer.
        if (values_.contains(item)) {
          for (const Node& parameter : item->fields()) values_.insert(&parameter);
        }
        steers(item->value(), {});
      }
    }
  }

  std::set<const Node*> statements;  // Loops and switches.

 private:
  // What a `break` and a `continue` would leave.
  struct Round {
    const Node* nearest = nullptr;
    const Node* loop = nullptr;
  };

  [[nodiscard]] bool meets(const Node& node) const {
    return node.kind == Node::Kind::call &&
           (node[0].declaration != nullptr ? meeting_.contains(node[0].declaration) : is_cooperative(node.name()));
  }

  [[nodiscard]] bool has_meeting(const Node& code) const {
    bool found = false;
    for_each_node(code, [&](const Node& node) { found = found || meets(node); });
    return found;
  }

  // WGSL does not follow values through variables outside functions.
  void depend_on(const Node& code) {
    for_each_node(code, [&](const Node& node) {
      const Node* used = node.declaration;
      if (used != nullptr && (used->space().empty() || used->space() == "function")) values_.insert(used);
    });
  }

  // Of a statement with no others in it, or a condition.
  bool acts(const Node& code) {
    bool found = has_meeting(code);
    meets_later_ = meets_later_ || found;
    for_each_node(code, [&](const Node& node) {
      if (meets(node) && node[0].declaration == nullptr) {
        // The value that threads share is each one's own.
        for (const Node& argument : node.arguments()) {
          if (&argument != &node[1] || analysis_[argument].is_pointer) depend_on(argument);
        }
      } else if (meets(node)) {
        for (std::size_t k = 0; k < std::min(node.arguments().size(), node[0].declaration->fields().size()); ++k) {
          if (values_.contains(&node[0].declaration->fields()[k])) depend_on(node[k + 1]);
        }
      }
      if (node.kind == Node::Kind::binary && node.token->is_one_of("&& ||") && has_meeting(node[1])) depend_on(node[0]);
      const bool writes = node.kind == Node::Kind::assignment || analysis_[node].is_pointer;
      if (writes && (meets_later_ || values_.contains(function_)) &&
          values_.contains(analysis_[node.kind == Node::Kind::assignment ? node[0] : node].root)) {
        found = true;
        depend_on(code);
      }
    });
    return found;
  }

  bool steers(const Node& code, Round round) {
    using enum Node::Kind;
    bool found = false;
    if (code.kind == jump) {
      const bool returns = code.token->is("return");
      const bool is_needed = returns ? values_.contains(function_)
                                     : statements.contains(code.token->is("break") ? round.nearest : round.loop);
      if (is_needed) depend_on(code);
      const bool skips_a_meeting = returns && meets_later_;
      return acts(code) || is_needed || skips_a_meeting;
    }
    if (code.kind < block || code.kind == assignment) {
      if (code.is_declaration() && values_.contains(&code)) depend_on(code);
      return acts(code);
    }
    if (code.kind == switch_) round.nearest = &code;
    if (code.kind == loop) {
      round = {&code, &code};
      meets_later_ = meets_later_ || has_meeting(code);
    }
    for (const Node& child : code.children | std::views::reverse) found = steers(child, round) || found;
    if (found && round.nearest == &code) statements.insert(&code);
    for (const Node& child : code.children) {
      const bool is_condition = code.kind == loop ? &child == &code[1] : code.kind == if_ || code.kind == switch_;
      if (found && is_condition && child.kind < block) depend_on(child);
    }
    return found;
  }

  const wgsl::Analysis& analysis_;
  const Node* function_ = nullptr;
  bool meets_later_ = false;       // In that function.
  std::set<const Node*> meeting_;  // Functions in which threads meet.
  std::set<const Node*> values_;   // The declarations that a meeting depends on.
};

}  // namespace

std::set<const Node*> loops_that_steer(const Shader& shader, const wgsl::Analysis& analysis) {
  return shader.threads_cooperate ? Steering(shader, analysis).statements : std::set<const Node*>();
}

}  // namespace wgx::shader
