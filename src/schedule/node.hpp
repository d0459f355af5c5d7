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
    product,   // The matmul of `arguments`, which are data; or else `conv` of them.
    traced,    // It stands for a value while a function is traced, and has none.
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
    ops = 0;
    largest_pinned = pinned_bytes = storage->bytes();
    drop_arguments();
  }

  [[nodiscard]] std::span<const NodePtr> inputs() const { return {arguments.data(), arity}; }
  [[nodiscard]] bool is_leaf() const { return arity == 0; }
  [[nodiscard]] std::uint64_t bytes() const { return element_count(shape) * itemsize(dtype); }
  [[nodiscard]] backend::Operand operand() const { return {storage.get(), dtype, layout}; }

  const BackendPtr backend;
  const bool is_traced;  // Unlike `kind`, it can be read without the mutex.

  Kind kind;
  ir::Op op{};
  // Whether a kernel has already run it inline. The next one that needs it computes and keeps it.
  bool fused = false;
  std::uint64_t bits = 0;
  Layout layout;  // Dense, for a scalar, an op or a product.
  std::shared_ptr<backend::Storage> storage;
  std::unique_ptr<const ir::Conv> conv;
  std::array<NodePtr, ir::max_arity> arguments;
  std::size_t arity = 0;
  // Upper bounds on the pending nodes from here down, and on the storage that they hold.
  std::size_t ops = 0;
  std::uint64_t pinned_bytes = 0;
  // The bytes of the largest array that it holds.
  std::uint64_t largest_pinned = 0;
  // For the indices that it depends on. They only change while nothing shares the node.
  backend::Tickets tickets;
  // How many arguments of other nodes are this one.
  std::atomic<int> consumers{0};

 private:
  void drop_arguments() {
    for (; arity > 0; --arity) {
      --arguments[arity - 1]->consumers;
      arguments[arity - 1].reset();
    }
  }
};

}  // namespace wgx::schedule
