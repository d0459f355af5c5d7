// Bringing values to the host.
#include "core/fail.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::schedule {

void read(const NodePtr& node, void* destination) {
  require_value(*node, "read");
  node->backend->runtime().await_turn();
  backend::Backend& backend = *node->backend;
  const std::span bytes(static_cast<std::byte*>(destination), node->bytes());
  backend::Readback readback;
  with_device(backend, [&] {
    node->tickets.send();
    // As with any other use, the first runs it inline, and a second computes and keeps it.
    if (bytes.empty() || node->kind != Node::Kind::op || node->fused || is_complex(node->dtype)) return;
    Flattener& flattener = flattened(*node, Flattener::Use::keep);
    if (flattener.product() == nullptr) readback = backend.map_to_host(flattener.expression(), node->dtype);
    if (readback) return flattener.mark_fused();
    launch_flattened(*node, flattener);
  });
  if (readback) {
    readback(bytes);
  } else if (const NodePtr data = dense(node); !bytes.empty()) {
    backend.runtime().download(*data->storage, data->layout.offset * itemsize(data->dtype), bytes);
  }
  node->tickets.check();
}

std::function<void(void*)> start_read(const NodePtr& node) {
  require_value(*node, "read");
  const NodePtr data = dense(node);
  with_device(*data->backend, [&] { data->tickets.send(); });
  backend::Readback readback;
  if (data->bytes() > 0)
    readback = data->backend->runtime().start_download(*data->storage, data->layout.offset * itemsize(data->dtype),
                                                       data->bytes());
  return [data, readback](void* destination) {
    if (readback) readback(std::span(static_cast<std::byte*>(destination), data->bytes()));
    data->tickets.check();
  };
}

void check_indices(const NodePtr& node) {
  require_value(*node, "read");
  with_device(*node->backend, [&] { node->tickets.send(); });
  node->tickets.check();
}

std::byte* host_memory(const Node& node) {
  std::byte* start = node.backend->runtime().host_memory(*node.storage);
  return start != nullptr ? start + node.layout.offset * itemsize(node.dtype) : nullptr;
}

void require_value(const Node& node, std::string_view function) {
  if (node.is_traced)
    fail<ArgumentError>(function,
                        "a tensor has no value while a compiled function is traced; choose with where() in place of a "
                        "branch, or return the tensor and read it outside");
}

}  // namespace wgx::schedule
