// Making nodes, and cutting chains that grow too long.
#include <algorithm>
#include <bit>

#include "schedule/flatten.hpp"
#include "schedule/leftovers.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "schedule/siblings.hpp"

namespace wgx::schedule {
namespace {

using Kind = Node::Kind;

// A chain is cut when it is past both of its limits, which also bounds every recursion over a graph.
constexpr std::size_t usual_chain = 64;

// A longer kernel takes longer to compile, and only pays where a cut would send much through memory.
bool is_too_long(const Node& node) {
  constexpr std::int64_t large = 1 << 18;
  // No one kernel could read more, so waiting would only hold their memory.
  constexpr int most_buffers = 15;
  if (node.backend->looks_ahead && std::popcount(node.pinned_set) > most_buffers) return true;
  const std::uint64_t most_effort = node.backend->looks_ahead ? 640 : element_count(node.shape) >= large ? 320 : 0;
  return node.ops > usual_chain && node.effort > most_effort;
}

// Sets the node's bounds exactly, and says whether it is too large to stay pending.
bool weighs_too_much(Node& node, std::uint64_t max_pinned) {
  std::vector<const backend::Storage*> storages;
  node.ops = node.effort = node.pinned_bytes = node.pinned_set = 0;
  node.oldest = node.born;
  for (const Node* below : nodes_under(node)) {
    if (!below->is_leaf()) {
      ++node.ops;
      node.effort += below->own_effort();
      node.oldest = std::min(node.oldest, below->born);
    } else if (below->storage && std::ranges::count(storages, below->storage.get()) == 0) {
      storages.push_back(below->storage.get());
      node.pinned_bytes += below->storage->bytes();
      node.pinned_set |= below->pinned_set;
    }
  }
  return is_too_long(node) || (node.pinned_bytes > max_pinned && bytes_held_only_by(node) > max_pinned);
}

// A sum over arguments counts what they share twice, so in a loop it soon says little. Age and the set of buffers then
// keep the bounds close, with no walk over the graph.
void estimate(Node& node) {
  node.ops = 1;
  node.effort = node.own_effort();
  node.born = node.oldest = std::exchange(node.backend->effort, node.backend->effort + node.effort);
  for (const NodePtr& input : node.inputs()) {
    node.ops += input->ops;
    node.has_short_reduction = node.has_short_reduction || input->has_short_reduction;
    node.effort += input->effort;
    if (!input->is_leaf()) node.oldest = std::min(node.oldest, input->oldest);
    const std::uint64_t both = node.pinned_set | input->pinned_set;
    node.pinned_bytes = both == node.pinned_set || both == input->pinned_set
                            ? std::max(node.pinned_bytes, input->pinned_bytes)
                            : node.pinned_bytes + input->pinned_bytes;
    node.pinned_set = both;
    node.largest_pinned =
        std::max({node.largest_pinned, input->largest_pinned, node.kind == Kind::view ? input->bytes() : 0});
  }
  node.effort = std::min(node.effort, node.backend->effort - node.oldest);
  node.ops = std::min<std::size_t>(node.ops, node.effort);
}

// Gives a new node its tickets, and computes its heaviest arguments until what is pending is within bounds.
void bound(const NodePtr& handle) {
  Node& node = *handle;
  estimate(node);
  for (const NodePtr& input : node.inputs()) node.tickets.add(input->tickets);
  // The caller may change its own buffer at any time.
  const auto is_external = [](const NodePtr& input) { return input->storage && input->storage->external; };
  if (std::ranges::any_of(node.inputs(), is_external)) return compute_locked(node);
  note_if_leftover(handle);
  const std::uint64_t max_pinned = (std::uint64_t{256} << 20) + 2 * node.bytes();
  while ((is_too_long(node) || node.pinned_bytes > max_pinned) && weighs_too_much(node, max_pinned)) {
    for (const NodePtr& input : node.inputs()) {
      if (!input->is_leaf()) weighs_too_much(*input, UINT64_MAX);
    }
    Node& heaviest = *std::ranges::max(node.inputs(), {}, [](const NodePtr& input) { return input->ops; });
    if (heaviest.is_leaf()) break;
    compute_locked(heaviest, {.cuts_chain = true});
  }
  if (node.kind == Kind::op) note_as_recent(handle);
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
    result->parameter = node->parameter;
    result->tickets = node->tickets;
    result->pinned_bytes = node->pinned_bytes;
    result->pinned_set = node->pinned_set;
    result->largest_pinned = node->largest_pinned;
  }
  return result;
}

}  // namespace

std::vector<const Node*> nodes_under(const Node& root, std::span<Node* const> ends) {
  std::vector<const Node*> nodes{&root};
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    for (const NodePtr& input : nodes[i]->inputs()) {
      const bool is_listed = input->place < nodes.size() && nodes[input->place] == input.get();
      if (is_listed || input->kind == Kind::scalar || std::ranges::count(ends, input.get()) > 0) continue;
      input->place = static_cast<std::uint32_t>(nodes.size());
      nodes.push_back(input.get());
    }
  }
  return nodes;
}

std::uint64_t bytes_held_only_by(const Node& node) {
  std::vector<const Node*> counted;
  std::uint64_t bytes = 0;
  for (const Node* below : nodes_under(node)) {
    for (const NodePtr& input : below->inputs()) {
      if (input->storage.use_count() != 1 || has_handle(input) || std::ranges::count(counted, input.get()) > 0)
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

void take_value(Node& traced, const NodePtr& value) {
  const std::scoped_lock lock(value->backend->runtime().mutex);
  traced.tickets = value->tickets;
  if (value->kind == Kind::data) {
    traced.become_data(value->storage, value->layout);
  } else if (value->is_leaf()) {
    traced.kind = value->kind;
    traced.bits = value->bits;
    traced.layout = value->layout;
  } else {
    traced.kind = value->kind == Kind::view ? Kind::view : Kind::op;
    traced.op = is_complex(value->dtype) ? value->op : ir::cast_to(value->dtype);
    traced.layout = value->layout;
    const bool is_alike = value->kind == Kind::view || is_complex(value->dtype);
    for (const NodePtr& argument : is_alike ? value->inputs() : std::span(&value, 1)) traced.add_argument(argument);
    estimate(traced);
  }
  traced.is_traced = false;
}

NodePtr roll(const NodePtr& node, const ir::Roll& how) {
  auto result = std::make_shared<Node>(node->backend, Kind::rolled, node->dtype, Layout::dense(node->shape));
  result->axis = static_cast<std::uint8_t>(how.axis);
  result->bits = how.shift;
  result->add_argument(node);
  with_device(*node->backend, [&] {
    compute_locked(*node);
    bound(result);
  });
  return result;
}

NodePtr scalar(const BackendPtr& backend, const ir::Fill& fill) {
  auto node = std::make_shared<Node>(backend, Kind::scalar, fill.dtype, Layout::dense(fill.shape));
  node->bits = fill.bits;
  return node;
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
