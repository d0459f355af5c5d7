// Looking elements up by index.
#include <algorithm>

#include "gpu/kernels/launch.hpp"
#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using backend::Box;
using backend::Lookup;

// All that `count` entries from `first` can reach, as one row.
Operand reach_of(const Operand& table, std::int64_t stride, std::int64_t first, std::int64_t count) {
  const std::int64_t lowest = table.layout.lowest() + std::min(first * stride, (first + count - 1) * stride);
  const std::int64_t span = table.layout.highest() - table.layout.lowest() + (count - 1) * std::abs(stride) + 1;
  return {table.storage, table.dtype, {{span}, {1}, lowest}, table.source};
}

// Whether each quad of the output is one aligned vector of the table.
bool takes_vectors(const Box& box, const Lookup& lookup) {
  const auto indices = std::span(box.operands).first(box.operands.size() - 2);
  const Operand& table = box.operands[indices.size()];
  const Shape& strides = table.layout.strides;
  return table.storage != nullptr && itemsize(table.dtype) == 4 && strides.back() == 1 && box.shape().back() % 4 == 0 &&
         table.layout.offset % 4 == 0 && lookup.stride % 4 == 0 &&
         std::all_of(strides.begin(), strides.end() - 1, [](std::int64_t stride) { return stride % 4 == 0; }) &&
         std::ranges::all_of(indices, [](const Operand& operand) { return operand.layout.strides.back() == 0; });
}

// Writes the elements whose index is among `entries` from `first`. The table is the last operand but one.
void gather_window(Backend& backend, Box box, const Expression& indices, const Lookup& lookup, std::int64_t first,
                   std::int64_t entries) {
  const GatherPolicy& policy = backend.policy.gather;
  const std::int64_t places = std::ssize(indices.operands);
  const bool windowed = entries < lookup.size;
  const bool aligned = !windowed && wgsl::Walk::can_store_vectors(box);
  const bool vectors = aligned && takes_vectors(box, lookup);
  const int gap = aligned ? 1 : policy.threads;

  // The Walk only works out the table's positions.
  Operand& table = box.operands[places];
  Operand reach = reach_of(table, lookup.stride, first, entries);
  const std::int64_t lowest = reach.layout.offset;
  const webgpu::Binding binding = table.storage != nullptr ? bind(reach, backend.limits()) : webgpu::Binding{};
  table.layout.offset += first * lookup.stride - (lowest - reach.layout.offset);
  table.storage = nullptr;

  const std::int64_t quads = indices.program.cost() <= cheap_program ? policy.quads : 1;
  Launch launch(backend, "gpu/kernels/map/gather.wgsl", "gather", box, indices,
                {.aligned = aligned, .gap = static_cast<std::uint32_t>(gap)});
  launch.set_value(ir::lane_of(table.dtype))
      .set("THREADS", policy.threads)
      .set("QUADS", quads)
      .set("GAP", gap)
      .set("THREAD_STEP", aligned ? 4 : 1)
      .set("VECTORS", vectors)
      .set("WINDOWED", windowed)
      .set("HALF", table.dtype == float16)
      .set("BYTES", itemsize(table.dtype) == 1)
      .set("PLACES", places)
      .set("OUTPUT", places + 1)
      .set("REPORT", launch.add_output(webgpu::Binding::whole(*lookup.slot.report)))
      .set("TABLE", reach.storage != nullptr ? launch.add_input(binding) : 0)
      .pass("count", box.inner_count())
      .pass("size", lookup.size)
      .pass("wrap", lookup.wraps ? lookup.size : 0)
      .pass("step", lookup.stride)
      .pass("first_entry", first)
      .pass("entries", entries)
      .pass("slot", lookup.slot.number)
      .run(ceil_div(box.inner_count(), 4 * quads * policy.threads), box.inner_count() * (8 + indices.weight()));
}

}  // namespace

void Backend::gather(const Lookup& lookup, const Expression& indices, const Operand& out) {
  Expression with_table = indices;
  with_table.operands.push_back(lookup.table);
  const Box whole = elementwise_box(with_table, out);

  // A table that does not fit gives half of a binding to its entries, and half to what lies within one.
  Shape block = block_shape(whole.operands, whole.shape(), limits());
  std::int64_t entries = lookup.size;
  if (!fits(reach_of(lookup.table, lookup.stride, 0, lookup.size), limits())) {
    DeviceLimits half = limits();
    half.max_binding_bytes /= 2;
    block = block_shape(std::span(whole.operands).last(2).first(1), block, half);
    const auto bytes = std::max<std::uint64_t>(1, std::abs(lookup.stride) * itemsize(out.dtype));
    entries = 1 + static_cast<std::int64_t>(half.max_binding_bytes / bytes);
  }
  for_each_block(whole.shape(), block, [&](const Block& part) {
    for (std::int64_t first = 0; first < lookup.size; first += entries) {
      gather_window(*this, part.of(whole), indices, lookup, first, std::min(entries, lookup.size - first));
    }
  });
}

}  // namespace wgx::gpu
