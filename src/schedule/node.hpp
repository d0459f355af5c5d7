// What a Tensor points to: data on a device, or a pending expression over such data.
#pragma once

#include <atomic>
#include <memory>

#include "backend/backend.hpp"
#include "ir/primitive.hpp"

namespace wgx::schedule {

struct Node;
using NodePtr = std::shared_ptr<Node>;
using backend::BackendPtr;

// A pending node turns into data when it is computed; its type never changes, nor its value while it is shared.
// The rest is guarded by the back end's mutex.
struct Node : ir::Type {
  enum class Kind : std::uint8_t {
    data,      // `layout` over `storage`.
    position,  // The positions of `layout` themselves.
    scalar,    // `bits` everywhere.
    view,      // `layout` over the row-major elements of arguments[0], which was pending.
    op,        // `op` over `arguments`, which have this node's shape. Those of a complex one are its parts.
    rolled,    // arguments[0], which is data, moved on by `bits` along `axis`.
    product,   // The matmul of `arguments`, which are data; or else `conv` of them.
    traced,    // It stands for variable `bits` while a function is traced, and has no value.
  };

  Node(BackendPtr backend, Kind kind, DType dtype, const Layout& layout)
      : Type{checked(dtype), layout.shape},
        backend(std::move(backend)),
        is_traced(kind == Kind::traced),
        kind(kind),
        layout(layout) {}
  Node(const Node&) = delete;
  Node& operator=(const Node&) = delete;
  ~Node() { drop_arguments(); }

  void add_argument(NodePtr argument) {
    ++argument->consumers;
    arguments[arity++] = std::move(argument);
  }

  void become_data(std::shared_ptr<backend::Storage> data, const Layout& where) {
    kind = Kind::data;
    storage = std::move(data);
    layout = where;
    ops = effort = 0;
    has_short_reduction = false;
    largest_pinned = pinned_bytes = storage->bytes();
    pinned_set = std::uint64_t{1} << (storage->serial % 64);
    drop_arguments();
  }

  [[nodiscard]] std::span<const NodePtr> inputs() const { return {arguments.data(), arity}; }
  [[nodiscard]] bool is_leaf() const { return arity == 0; }
  [[nodiscard]] bool does_work() const { return kind == Kind::op || kind == Kind::rolled || kind == Kind::product; }
  // What it adds to a kernel's length and time.
  [[nodiscard]] std::uint64_t own_effort() const { return kind == Kind::op ? 1 + ir::info(op).cost / 4 : arity > 0; }
  [[nodiscard]] std::uint64_t bytes() const { return element_count(shape) * itemsize(dtype); }
  [[nodiscard]] backend::Operand operand() const { return {storage.get(), dtype, layout}; }

  const BackendPtr backend;
  std::atomic<bool> is_traced;  // Unlike `kind`, it can be read without the mutex.

  Kind kind;
  ir::Op op{};
  // Whether a kernel has already run it inline. The next one that needs it computes and keeps it.
  bool fused = false;
  // Whether a reduction was unrolled into it, or into a node that was pending below it. See components.hpp.
  bool has_short_reduction = false;
  std::uint8_t axis = 0;
  std::uint64_t bits = 0;
  // For a scalar: see backend::Parameter.
  std::optional<std::uint32_t> parameter;
  Layout layout;  // Dense, for a scalar, an op or a product.
  std::shared_ptr<backend::Storage> storage;
  std::unique_ptr<const ir::Conv> conv;
  std::array<NodePtr, ir::max_arity> arguments;
  std::size_t arity = 0;
  // Upper bounds on the pending nodes from here down, and on their effort.
  std::size_t ops = 0;
  std::uint64_t effort = 0;
  // The back end's count of effort before this was made, and before the oldest of those was.
  std::uint64_t born = 0;
  std::uint64_t oldest = 0;
  // About how much storage they hold, and a bit for each buffer.
  std::uint64_t pinned_bytes = 0;
  std::uint64_t pinned_set = 0;
  // The bytes of the largest array that it holds.
  std::uint64_t largest_pinned = 0;
  // For the indices that it depends on. They only change while nothing shares the node.
  backend::Tickets tickets;
  // How many arguments of other nodes are this one.
  std::atomic<int> consumers{0};
  // Its places in the lists of the last Flattener and the last nodes_under(). They count if the list agrees.
  std::uint32_t visit = 0;
  mutable std::uint32_t place = 0;

 private:
  void drop_arguments() {
    for (; arity > 0; --arity) {
      --arguments[arity - 1]->consumers;
      arguments[arity - 1].reset();
    }
  }
};

// Whether something else than pending nodes holds it.
inline bool has_handle(const NodePtr& node) { return node.use_count() > node->consumers; }

}  // namespace wgx::schedule
