// Launching kernels for pending nodes.
#include "schedule/flatten.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::schedule {
namespace {

using backend::Operand;
using Kind = Node::Kind;
using Use = Flattener::Use;

// Turns the flattened node into data.
void launch(Node& node, Flattener& flattener) {
  backend::Backend& backend = *node.backend;
  auto storage = backend.allocate(node.bytes());
  const Operand out = Operand::dense(*storage, node.dtype, node.shape);
  const Node* product = flattener.product();
  if (product != nullptr && product->windows) {
    const backend::Convolution conv{product->arguments[0]->operand(), product->arguments[1]->operand(),
                                    *product->windows};
    backend.convolve(conv.with_long_rows(), flattener.expression(), out);
  } else if (product != nullptr) {
    backend.matmul({product->arguments[0]->operand(), product->arguments[1]->operand()}, flattener.expression(), out);
  } else {
    backend.map(flattener.expression(), out);
  }
  flattener.mark_fused();
  node.become_data(std::move(storage), out.layout);
}

}  // namespace

Flattener& flattened(Node& root, Use use, std::size_t other_buffers) {
  thread_local Flattener flattener;
  while (Node* blocker = flattener.flatten(root, use, other_buffers)) compute_locked(*blocker);
  return flattener;
}

void compute_locked(Node& node) {
  if (node.kind == Kind::view && element_count(node.shape) >= element_count(node.arguments[0]->shape)) {
    compute_locked(*node.arguments[0]);
  }
  if (node.kind == Kind::data) return;
  if (node.bytes() == 0) return node.become_data(node.backend->allocate(0), Layout::dense(node.shape));
  Flattener& flattener = flattened(node, Use::keep);
  if (node.kind == Kind::view && node.arguments[0]->kind == Kind::data) {
    return node.become_data(node.arguments[0]->storage, node.layout);
  }
  launch(node, flattener);
}

void compute(const NodePtr& node) {
  with_device(*node->backend, [&] { compute_locked(*node); });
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

void read(const NodePtr& node, void* destination) {
  node->backend->await_turn();
  backend::Backend& backend = *node->backend;
  const std::span bytes(static_cast<std::byte*>(destination), node->bytes());
  backend::Backend::Readback readback;
  with_device(backend, [&] {
    node->tickets.send();
    // As with any other use, the first runs it inline, and a second computes and keeps it.
    if (bytes.empty() || node->kind != Kind::op || node->fused) return;
    Flattener& flattener = flattened(*node, Use::keep);
    if (flattener.product() == nullptr) readback = backend.map_to_host(flattener.expression(), node->dtype);
    if (readback) return flattener.mark_fused();
    launch(*node, flattener);
  });
  if (readback) {
    readback(bytes);
  } else if (const NodePtr data = dense(node); !bytes.empty()) {
    backend.download(*data->storage, data->layout.offset * itemsize(data->dtype), bytes);
  }
  node->tickets.check();
}

std::function<void(void*)> start_read(const NodePtr& node) {
  const NodePtr data = dense(node);
  with_device(*data->backend, [&] { data->tickets.send(); });
  backend::Backend::Readback readback;
  if (data->bytes() > 0)
    readback =
        data->backend->start_download(*data->storage, data->layout.offset * itemsize(data->dtype), data->bytes());
  return [data, readback](void* destination) {
    if (readback) readback({static_cast<std::byte*>(destination), data->bytes()});
    data->tickets.check();
  };
}

void check_indices(const NodePtr& node) {
  with_device(*node->backend, [&] { node->tickets.send(); });
  node->tickets.check();
}

void make_writable(NodePtr& node, bool any_offset) {
  compute(node);
  if (is_writable(node) && (any_offset || node->layout.offset == 0)) return;
  NodePtr copy = cast(node, node->dtype);
  compute(copy);
  node = std::move(copy);
}

bool is_writable(const NodePtr& node) {
  const std::scoped_lock lock(node->backend->mutex);
  return node.use_count() == 1 && node->kind == Kind::data && node->storage.use_count() == 1 && node->layout.is_dense();
}

void write(const NodePtr& target, const LayoutChange& where, const NodePtr& value) {
  if (element_count(value->shape) == 0) return;
  with_device(*target->backend, [&] {
    Flattener& flattener = flattened(*value, Use::consume);
    target->backend->map(flattener.expression(), {target->storage.get(), target->dtype, where(target->layout)});
    target->tickets.add(value->tickets);
    flattener.mark_fused();
  });
}

void compute_over(const NodePtr& value, const NodePtr& target) {
  if (element_count(value->shape) == 0) return compute(value);
  with_device(*value->backend, [&] {
    if (value->kind == Kind::data) return;
    Flattener& flattener = flattened(*value, Use::replace);
    if (value->kind == Kind::data) return;
    value->backend->map(flattener.expression(), target->operand());
    flattener.mark_fused();
    value->become_data(target->storage, target->layout);
  });
}

}  // namespace wgx::schedule
