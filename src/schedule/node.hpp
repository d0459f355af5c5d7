// What a Tensor points to: data on a device, or a pending expression over such data.
#pragma once

#include <atomic>
#include <memory>

#include "backend/backend.hpp"
#include "core/numbers.hpp"

namespace wgx::schedule {

struct Node;
using NodePtr = std::shared_ptr<Node>;
using BackendPtr = std::shared_ptr<backend::Backend>;

// A pending node turns into data when it is computed; its value never changes while it is shared.
// Whatever is not const is guarded by the back end's mutex.
struct Node {
  enum class Kind : std::uint8_t {
    data,      // `layout` over `storage`.
    position,  // The positions of `layout` themselves.
    scalar,    // `bits` everywhere.
    view,      // `layout` over the row-major elements of arguments[0], which was pending.
    op,        // `op` over `arguments`, which have this node's shape.
    product,   // arguments[0] @ arguments[1], which are data; or with `windows`, their convolution.
  };

  Node(BackendPtr backend, Kind kind, DType dtype, const Layout& layout)
      : backend(std::move(backend)), dtype(checked(dtype)), shape(layout.shape), kind(kind), layout(layout) {}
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
    pinned_bytes = storage->bytes();
    drop_arguments();
  }

  [[nodiscard]] std::span<const NodePtr> inputs() const { return {arguments.data(), arity}; }
  [[nodiscard]] bool is_leaf() const { return arity == 0; }
  [[nodiscard]] std::uint64_t bytes() const { return element_count(shape) * itemsize(dtype); }
  [[nodiscard]] backend::Operand operand() const { return {storage.get(), dtype, layout}; }

  const BackendPtr backend;
  const DType dtype;
  const Shape shape;

  Kind kind;
  ir::Op op{};
  // Whether a kernel has already run it inline. The next one that needs it computes and keeps it.
  bool fused = false;
  std::uint32_t bits = 0;
  Layout layout;  // Dense, for a scalar, an op or a product.
  std::shared_ptr<backend::Storage> storage;
  std::unique_ptr<const backend::Windows> windows;
  std::array<NodePtr, ir::max_arity> arguments;
  std::size_t arity = 0;
  // Upper bounds on the pending nodes from here down, and on the storage that they hold.
  std::size_t ops = 0;
  std::uint64_t pinned_bytes = 0;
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
