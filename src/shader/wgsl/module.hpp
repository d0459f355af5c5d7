// A user's shader, parsed, with each name tied to its declaration. wgpu-native has no reflection, so wgx reads it
// itself.
#pragma once

#include <map>

#include "shader/wgsl/syntax.hpp"

namespace wgx::wgsl {

// The compiler recurses on these too.
inline constexpr std::size_t max_declarations = 4000;

// It points into itself.
class Module {
 public:
  explicit Module(Source text);
  Module(const Module&) = delete;
  Module& operator=(const Module&) = delete;
  ~Module() = default;

  // Directives, declarations and assertions, as they are written.
  [[nodiscard]] const std::vector<Node>& items() const { return items_; }
  // The same, each after those that it uses.
  [[nodiscard]] const std::vector<const Node*>& in_order() const { return order_; }
  // Every node, by its id.
  [[nodiscard]] const std::vector<const Node*>& nodes() const { return nodes_; }
  // Null if there is none.
  [[nodiscard]] const Node* find(std::string_view name) const;
  // The names in an item that nothing inside it declares, those of built-in functions included.
  [[nodiscard]] const std::vector<const Node*>& uses(const Node& item) const { return uses_[place_of(item)]; }
  // A function and all the items that it needs, in order.
  [[nodiscard]] std::vector<const Node*> reachable(const Node& function) const;
  [[noreturn]] void fail_at(const Node& node, std::string_view message) const;

  const Source source;
  const std::vector<Token> tokens;

 private:
  class Resolver;

  [[nodiscard]] std::size_t place_of(const Node& item) const { return &item - items_.data(); }
  void sort_items();

  std::vector<Node> items_;
  std::map<std::string_view, const Node*> named_;
  std::vector<std::vector<const Node*>> uses_;
  std::vector<const Node*> order_;
  std::vector<const Node*> nodes_;
};

// What a type stands for, if it is the name of an alias.
const Node& unaliased(const Node& type);

}  // namespace wgx::wgsl
