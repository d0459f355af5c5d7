// Turns pending nodes of one shape into one kernel's Expression.
#pragma once

#include <bitset>
#include <vector>

#include "schedule/node.hpp"

namespace wgx::schedule {

// Whether a pending node is better worked out in each kernel that needs it than kept.
bool is_cheap_to_repeat(const Node& node);

// Reused, so that a launch allocates nothing here.
class Flattener {
 public:
  enum class Use : std::uint8_t {
    keep,     // The root becomes new data. Only then can a matmul be part of the kernel.
    replace,  // The root becomes data in storage that it reads.
    write,    // The root is written somewhere, and stays pending.
    consume,  // The root feeds a routine, and stays pending. The expression has no loads.
  };

  // Gives null if expression() is ready. Otherwise gives a node that must be computed first.
  // It has an output for each root. The kernel binds `other_buffers` beside the operands. With `views`, each root is
  // seen through its own.
  Node* flatten(std::span<Node* const> roots, Use use, std::size_t other_buffers, std::span<const Layout> views = {});

  [[nodiscard]] const backend::Expression& expression() const { return expression_; }
  // The matmul whose tail the expression is, if there is one.
  [[nodiscard]] const Node* product() const { return product_; }
  // Whether the last root reads an operand that one before it reads.
  [[nodiscard]] bool last_root_shares() const { return last_root_shares_; }
  // Whether an op below the roots is used by other pending nodes too, and whether one has a handle.
  [[nodiscard]] bool has_shared_work() const;
  [[nodiscard]] bool has_held_work() const { return has_held_work_; }

  // Notes on each node that a kernel has run it.
  void mark_fused();
  // What keeps the operands alive.
  [[nodiscard]] std::vector<std::shared_ptr<backend::Storage>> storages() const;

 private:
  // Which operands a value depends on. The last two bits stand for a product, which binds two matrices.
  using Operands = std::bitset<64>;

  // How the root sees a node.
  struct Path {
    std::size_t view = 0;    // 0 for as it is, else 1 + its place in views_.
    Node* viewed = nullptr;  // The source of the nearest view above.
    Node* spread = nullptr;  // The first source on the way down that has fewer elements than the root.
    Node* shared = nullptr;  // The last work on the way down that others may need too.
    bool under_fused = false;
    bool is_held = false;  // Whether the node has a handle.
  };

  struct Visit {
    Node* node = nullptr;
    std::size_t view = 0;
    ir::Value value = 0;
    Operands operands;
    int edges = 0;
    bool is_held = false;
    // The node's visit before this, through another view.
    std::optional<std::size_t> earlier;
  };

  // Each gives a place in visits_, or nothing after setting blocker_.
  using Result = std::optional<std::size_t>;
  Result visit(Node& node, Path path);
  Result visit_scalar(Node& node, const Path& path);
  Result visit_leaf(Node& node, const Path& path);
  Result visit_view(Node& node, const Path& path);
  Result visit_op(Node& node, const Path& path);
  Result visit_rolled(Node& node, const Path& path);
  Result visit_product(Node& node, const Path& path);
  Result record(Node& node, const Path& path, ir::Value value, const Operands& operands);
  Result blocked_by(Node* node);
  [[nodiscard]] Result last_visit(const Node& node) const;
  // Gives its number, which it may have already.
  std::size_t read(const backend::Storage* storage, DType dtype, const Layout& layout);
  [[nodiscard]] bool is_full() const;
  // Null unless those visits together read more operands than a kernel can bind.
  [[nodiscard]] Node* too_wide(std::span<const std::size_t> places, const Operands& operands) const;
  [[nodiscard]] std::optional<Layout> seen_through(const Path& path, const Layout& layout) const;

  backend::Expression expression_;
  std::vector<ir::Value> operand_values_;
  // By operand.
  std::array<backend::Lookup, Operands().size()> lookups_;
  std::vector<Visit> visits_;
  std::vector<Layout> views_;
  Node* root_ = nullptr;
  Node* product_ = nullptr;
  Node* blocker_ = nullptr;
  Use use_ = Use::keep;
  bool last_root_shares_ = true;
  bool has_held_work_ = false;
  std::size_t max_operands_ = 0;
};

}  // namespace wgx::schedule
