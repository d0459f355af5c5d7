// Making nodes, and cutting chains that grow too long.
#include <algorithm>
#include <bit>

#include "schedule/flatten.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::schedule {
namespace {

using Kind = Node::Kind;

// The distinct nodes from `root` down, but for scalars.
std::vector<const Node*> nodes_under(const Node& root) {
  std::vector<const Node*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const NodePtr& input : nodes[i]->inputs()) {
      if (input->kind != Kind::scalar && std::ranges::count(nodes, input.get()) == 0) nodes.push_back(input.get());
    }
  }
  return nodes;
}

// Sets the node's bounds exactly, and says whether it is too large to stay pending.
bool weighs_too_much(Node& node, std::uint64_t max_pinned) {
  std::vector<const backend::Storage*> storages;
  std::uint64_t only_here = 0;  // Bytes that would be free but for pending nodes.
  node.ops = 0;
  node.pinned_bytes = 0;
  for (const Node* below : nodes_under(node)) {
    node.ops += below->is_leaf() ? 0 : 1;
    for (const NodePtr& input : below->inputs()) {
      if (!input->storage || std::ranges::count(storages, input->storage.get()) > 0) continue;
      storages.push_back(input->storage.get());
      node.pinned_bytes += input->storage->bytes();
      if (input->storage.use_count() == 1 && input.use_count() == input->consumers)
        only_here += input->storage->bytes();
    }
  }
  return node.ops > max_chain || only_here > max_pinned;
}

// Gives a new node its tickets, and computes its heaviest arguments until what is pending is within bounds.
void bound(Node& node) {
  node.ops = 1;
  for (const NodePtr& input : node.inputs()) {
    node.ops += input->ops;
    node.pinned_bytes += input->pinned_bytes;
    node.tickets.add(input->tickets);
  }
  // The caller may change its own buffer at any time. A bundle is about to be run by its routine.
  const bool is_bundle = node.kind == Kind::op && (node.op == ir::Op::paired || node.op == ir::Op::scaled);
  const auto is_external = [](const NodePtr& input) { return input->storage && input->storage->external; };
  if (!is_bundle && std::ranges::any_of(node.inputs(), is_external)) return compute_locked(node);
  const std::uint64_t max_pinned = (std::uint64_t{256} << 20) + 2 * node.bytes();
  if (node.ops <= max_chain && node.pinned_bytes <= max_pinned) return;
  while (weighs_too_much(node, max_pinned)) {
    Node& heaviest = *std::ranges::max(node.inputs(), {}, [](const NodePtr& input) { return input->ops; });
    if (heaviest.is_leaf()) return;
    compute_locked(heaviest);
  }
}

// The caller holds the mutex.
NodePtr view_as(const NodePtr& node, const Layout& layout) {
  const bool pending = !node->is_leaf();
  auto result = std::make_shared<Node>(node->backend, pending ? Kind::view : node->kind, node->dtype,
                                       node->kind == Kind::scalar ? Layout::dense(layout.shape) : layout);
  if (pending) {
    result->add_argument(node->kind == Kind::view ? node->arguments[0] : node);
    bound(*result);
  } else {
    result->storage = node->storage;
    result->bits = node->bits;
    result->tickets = node->tickets;
    result->pinned_bytes = node->pinned_bytes;
  }
  return result;
}

}  // namespace

NodePtr empty(const BackendPtr& backend, DType dtype, const Shape& shape) {
  auto node = std::make_shared<Node>(backend, Kind::data, dtype, Layout::dense(shape));
  with_device(*backend, [&] { node->become_data(backend->allocate(node->bytes()), node->layout); });
  return node;
}

NodePtr over(const BackendPtr& backend, std::shared_ptr<backend::Storage> storage, DType dtype, const Shape& shape) {
  auto node = std::make_shared<Node>(backend, Kind::data, dtype, Layout::dense(shape));
  node->become_data(std::move(storage), node->layout);
  return node;
}

NodePtr scalar(const BackendPtr& backend, DType dtype, const Shape& shape, double value) {
  auto node = std::make_shared<Node>(backend, Kind::scalar, dtype, Layout::dense(shape));
  node->bits = is_floating(dtype) ? std::bit_cast<std::uint32_t>(static_cast<float>(value))
                                  : static_cast<std::uint32_t>(static_cast<std::int64_t>(value));
  return node;
}

NodePtr positions(const BackendPtr& backend, const Layout& layout) {
  return std::make_shared<Node>(backend, Kind::position, uint32, layout);
}

NodePtr apply(ir::Op op, DType dtype, std::span<const NodePtr> arguments) {
  auto node = std::make_shared<Node>(arguments[0]->backend, Kind::op, dtype, Layout::dense(arguments[0]->shape));
  node->op = op;
  for (const NodePtr& argument : arguments) node->add_argument(argument);
  with_device(*node->backend, [&] { bound(*node); });
  return node;
}

NodePtr cast(const NodePtr& node, DType dtype) { return apply(ir::cast_to(checked(dtype)), dtype, {&node, 1}); }

NodePtr view(const NodePtr& node, const LayoutChange& change) {
  NodePtr result;
  with_device(*node->backend, [&] { result = view_as(node, change(node->layout)); });
  return result;
}

NodePtr reshape(const NodePtr& node, const Shape& shape) {
  NodePtr result;
  with_device(*node->backend, [&] {
    if (const auto layout = node->layout.reshape(shape)) result = view_as(node, *layout);
  });
  // A copy is dense, so it takes any shape. It is made when a kernel needs it.
  return result ? result : reshape(cast(node, node->dtype), shape);
}

NodePtr product(const NodePtr& a, const NodePtr& b) {
  Shape shape = a->shape;
  shape[shape.size() - 1] = b->shape.back();
  const DType dtype = ir::dtype_of(ir::lane_of(a->dtype));
  auto node = std::make_shared<Node>(a->backend, Kind::product, dtype, Layout::dense(shape));
  node->add_argument(a);
  node->add_argument(b);
  with_device(*node->backend, [&] {
    compute_locked(*a);
    compute_locked(*b);
    bound(*node);
  });
  return node;
}

NodePtr convolution(const NodePtr& input, const NodePtr& weight, const backend::Windows& windows) {
  const Shape shape{input->shape[0], input->shape[1], weight->shape[1], windows[0].outputs, windows[1].outputs};
  auto node = std::make_shared<Node>(input->backend, Kind::product, float32, Layout::dense(shape));
  node->windows = std::make_unique<const backend::Windows>(windows);
  node->add_argument(input);
  node->add_argument(weight);
  with_device(*node->backend, [&] { bound(*node); });
  return node;
}

}  // namespace wgx::schedule
