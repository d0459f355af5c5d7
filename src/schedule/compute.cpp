// Launching kernels for pending nodes.
#include "schedule/components.hpp"
#include "schedule/flatten.hpp"
#include "schedule/leftovers.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "schedule/siblings.hpp"

namespace wgx::schedule {
namespace {

using backend::Operand;
using Kind = Node::Kind;
using Use = Flattener::Use;

Flattener& own_flattener() {
  thread_local Flattener flattener;
  return flattener;
}

// Writes the two parts of complex numbers side by side.
void write_parts(backend::Backend& backend, std::array<Node*, 2> parts, Use use, Operand out) {
  Flattener& flattener = flattened(parts, use);
  out.dtype = real_dtype(out.dtype);
  for (std::int64_t& stride : out.layout.strides) stride *= 2;
  out.layout.offset *= 2;
  std::array both{out, out};
  ++both[1].layout.offset;
  backend.map(flattener.expression(), both);
  flattener.mark_fused();
}

}  // namespace

void launch_flattened(Node& node, Flattener& flattener, const Occasion& occasion) {
  if (launch_with_siblings(node, flattener, occasion)) return;
  backend::Backend& backend = *node.backend;
  auto storage = backend.allocate(node.bytes());
  const Operand out = Operand::dense(*storage, node.dtype, node.shape);
  if (const Node* product = flattener.product()) {
    SmallVector<Operand, 2> arrays;
    for (const NodePtr& argument : product->inputs()) arrays.push_back(argument->operand());
    const backend::Work work{flattener.expression(), arrays, {&out, 1}};
    product->conv ? backend.run(*product->conv, work) : backend.run(ir::Matmul(), work);
  } else {
    backend.map(flattener.expression(), out);
  }
  flattener.mark_fused();
  node.become_data(std::move(storage), out.layout);
}

Flattener& flattened(std::span<Node* const> roots, Use use, std::size_t other_buffers) {
  Flattener& flattener = own_flattener();
  while (Node* blocker = flattener.flatten(roots, use, other_buffers)) compute_locked(*blocker, {.waiting = roots});
  return flattener;
}

void compute_locked(Node& node, const Occasion& occasion) {
  if (node.kind == Kind::view && element_count(node.shape) >= element_count(node.arguments[0]->shape)) {
    compute_locked(*node.arguments[0], occasion);
  }
  if (node.kind == Kind::data) return;
  if (node.bytes() == 0) return node.become_data(node.backend->allocate(0), Layout::dense(node.shape));
  if (is_complex(node.dtype)) {
    auto storage = node.backend->allocate(node.bytes());
    const Operand out = Operand::dense(*storage, node.dtype, node.shape);
    write_parts(*node.backend, {node.arguments[0].get(), node.arguments[1].get()}, Use::replace, out);
    return node.become_data(std::move(storage), out.layout);
  }
  if (node.has_short_reduction && compute_by_components(node)) return;
  Flattener& flattener = flattened(node, Use::keep);
  if (node.kind == Kind::data) return;
  if (node.kind == Kind::view && node.arguments[0]->kind == Kind::data) {
    return node.become_data(node.arguments[0]->storage, node.layout);
  }
  launch_flattened(node, flattener, occasion);
}

void compute(const NodePtr& node) {
  with_device(*node->backend, [&] { compute_locked(*node); });
}

void compute(std::span<const Input> nodes) {
  for (std::size_t i = 0; i < nodes.size(); ++i)
    with_device(*nodes[i]->backend, [&] { compute_locked(*nodes[i], {.wanted = nodes.subspan(i + 1)}); });
}

NodePtr dense(const NodePtr& node) {
  bool strided = false;
  with_device(*node->backend, [&] {
    strided = (node->kind == Kind::data || node->kind == Kind::view) && !node->layout.is_dense();
    if (!strided) compute_locked(*node);
  });
  if (!strided) return node;
  NodePtr copy = cast(node, node->dtype);
  compute(copy);
  return copy;
}

NodePtr writable(const NodePtr& node, bool any_offset) {
  with_device(*node->backend, [&] {
    compute_locked(*node);
    if (node.use_count() > 1 || node->storage.use_count() > 1) release_leftovers(*node);
  });
  if (is_writable(node) && (any_offset || node->layout.offset == 0)) return node;
  NodePtr copy = cast(node, node->dtype);
  compute(copy);
  return copy;
}

bool is_writable(const NodePtr& node) {
  const std::scoped_lock lock(node->backend->runtime().mutex);
  return node.use_count() == 1 && node->kind == Kind::data && node->storage.use_count() == 1 && node->layout.is_dense();
}

void write(Node& target, const Layout& where, const NodePtr& value) {
  if (value->bytes() == 0) return;
  const Operand out{target.storage.get(), target.dtype, where};
  const bool has_parts = is_complex(value->dtype);
  const NodePtr real = has_parts ? part(value, false) : nullptr;
  const NodePtr imag = has_parts ? part(value, true) : nullptr;
  with_device(*target.backend, [&] {
    if (has_parts) {
      write_parts(*target.backend, {real.get(), imag.get()}, Use::write, out);
    } else {
      Flattener& flattener = flattened(*value, Use::write);
      target.backend->map(flattener.expression(), out);
      flattener.mark_fused();
    }
    target.tickets.add(value->tickets);
  });
}

void compute_over(Node& value, const Node& target) {
  with_device(*value.backend, [&] {
    if (value.kind == Kind::data || value.bytes() == 0) return compute_locked(value);
    Flattener& flattener = flattened(value, Use::replace);
    if (value.kind == Kind::data) return;
    value.backend->map(flattener.expression(), target.operand());
    flattener.mark_fused();
    value.become_data(target.storage, target.layout);
  });
}

}  // namespace wgx::schedule
