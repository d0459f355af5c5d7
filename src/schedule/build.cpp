// Making nodes, and cutting chains that grow too long.
#include <algorithm>
#include <bit>

#include "schedule/flatten.hpp"
#include "schedule/leftovers.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::schedule {
namespace {

using Kind = Node::Kind;

// Sets the node's bounds exactly, and says whether it is too large to stay pending.
bool weighs_too_much(Node& node, std::uint64_t max_pinned) {
  std::vector<const backend::Storage*> storages;
  node.ops = 0;
  node.pinned_bytes = 0;
  for (const Node* below : nodes_under(node)) {
    node.ops += below->is_leaf() ? 0 : 1;
    for (const NodePtr& input : below->inputs()) {
      if (!input->storage || std::ranges::count(storages, input->storage.get()) > 0) continue;
      storages.push_back(input->storage.get());
      node.pinned_bytes += input->storage->bytes();
    }
  }
  return node.ops > max_chain || (node.pinned_bytes > max_pinned && bytes_held_only_by(node) > max_pinned);
}

// Gives a new node its tickets, and computes its heaviest arguments until what is pending is within bounds.
void bound(const NodePtr& handle) {
  Node& node = *handle;
  node.ops = 1;
  for (const NodePtr& input : node.inputs()) {
    node.ops += input->ops;
    node.pinned_bytes += input->pinned_bytes;
    node.largest_pinned =
        std::max({node.largest_pinned, input->largest_pinned, node.kind == Kind::view ? input->bytes() : 0});
    node.tickets.add(input->tickets);
  }
  // The caller may change its own buffer at any time.
  const auto is_external = [](const NodePtr& input) { return input->storage && input->storage->external; };
  if (std::ranges::any_of(node.inputs(), is_external)) return compute_locked(node);
  note_if_leftover(handle);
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
    bound(result);
  } else {
    result->storage = node->storage;
    result->bits = node->bits;
    result->tickets = node->tickets;
    result->pinned_bytes = node->pinned_bytes;
    result->largest_pinned = node->largest_pinned;
  }
  return result;
}

}  // namespace

std::vector<const Node*> nodes_under(const Node& root) {
  std::vector<const Node*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const NodePtr& input : nodes[i]->inputs()) {
      if (input->kind != Kind::scalar && std::ranges::count(nodes, input.get()) == 0) nodes.push_back(input.get());
    }
  }
  return nodes;
}

std::uint64_t bytes_held_only_by(const Node& node) {
  std::vector<const Node*> counted;
  std::uint64_t bytes = 0;
  for (const Node* below : nodes_under(node)) {
    for (const NodePtr& input : below->inputs()) {
      if (input->storage.use_count() != 1 || input.use_count() != input->consumers ||
          std::ranges::count(counted, input.get()) > 0)
        continue;
      counted.push_back(input.get());
      bytes += input->storage->bytes();
    }
  }
  return bytes;
}

NodePtr empty(const BackendPtr& backend, const ir::Type& type) {
  auto node = std::make_shared<Node>(backend, Kind::data, type.dtype, Layout::dense(type.shape));
  with_device(*backend, [&] { node->become_data(backend->allocate(node->bytes()), node->layout); });
  return node;
}

NodePtr over(const BackendPtr& backend, std::shared_ptr<backend::Storage> storage, const ir::Type& type) {
  auto node = std::make_shared<Node>(backend, Kind::data, type.dtype, Layout::dense(type.shape));
  node->become_data(std::move(storage), node->layout);
  return node;
}

NodePtr apply(ir::Op op, DType dtype, std::span<const Input> arguments) {
  auto node = std::make_shared<Node>(arguments[0]->backend, Kind::op, dtype, Layout::dense(arguments[0]->shape));
  node->op = op;
  for (const NodePtr& argument : arguments) node->add_argument(argument);
  with_device(*node->backend, [&] { bound(node); });
  return node;
}

NodePtr cast(const NodePtr& node, DType dtype) {
  if (is_complex(dtype))
    return apply(ir::cast_to(dtype), dtype, std::array<Input, 2>{part(node, false), part(node, true)});
  return apply(ir::cast_to(dtype), dtype, std::array{Input(node)});
}

NodePtr part(const NodePtr& node, bool imaginary) {
  const std::scoped_lock lock(node->backend->runtime().mutex);
  if (node->kind == Kind::op) return node->arguments[imaginary ? 1 : 0];
  Layout layout = node->layout;
  for (std::int64_t& stride : layout.strides) stride *= 2;
  layout.offset = 2 * layout.offset + (imaginary ? 1 : 0);
  auto result = std::make_shared<Node>(node->backend, Kind::data, real_dtype(node->dtype), layout);
  result->become_data(node->storage, layout);
  result->tickets = node->tickets;
  return result;
}

NodePtr view(const NodePtr& node, const Layout& picked) {
  NodePtr result;
  with_device(*node->backend, [&] {
    if (is_complex(node->dtype) && !node->is_leaf()) return;
    if (const auto layout = compose(picked, node->layout)) result = view_as(node, *layout);
  });
  if (!result && is_complex(node->dtype))
    return apply(ir::cast_to(node->dtype), node->dtype,
                 std::array<Input, 2>{view(part(node, false), picked), view(part(node, true), picked)});
  // A copy is dense, so it takes any view. It is made when a kernel needs it.
  return result ? result : view(cast(node, node->dtype), picked);
}

NodePtr product(const ir::Type& type, std::span<const Input> arguments, const ir::Conv* conv) {
  auto node = std::make_shared<Node>(arguments[0]->backend, Kind::product, type.dtype, Layout::dense(type.shape));
  if (conv != nullptr) node->conv = std::make_unique<const ir::Conv>(*conv);
  for (const NodePtr& argument : arguments) node->add_argument(argument);
  with_device(*node->backend, [&] {
    for (const Input& argument : arguments) compute_locked(*argument);
    bound(node);
  });
  return node;
}

}  // namespace wgx::schedule
