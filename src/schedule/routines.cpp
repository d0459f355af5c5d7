#include "schedule/routines.hpp"

#include "backend/box.hpp"
#include "schedule/locked.hpp"

namespace wgx::schedule {
namespace {

using backend::Expression;
using backend::Operand;
using Use = Flattener::Use;

DType lane_dtype(const Node& node) { return ir::dtype_of(ir::lane_of(node.dtype)); }

// Calls routine(expression) for the input, under the mutex. `result` comes to depend on the input.
template <class Routine>
void consume(const NodePtr& input, const NodePtr& result, std::size_t other_buffers, Routine routine) {
  with_device(*input->backend, [&] {
    result->tickets.add(input->tickets);
    Flattener& flattener = flattened(*input, Use::consume, other_buffers);
    routine(flattener.expression());
    flattener.mark_fused();
  });
}

NodePtr bundle(ir::Op op, DType dtype, std::span<const NodePtr> arguments) {
  // A product below the bundle would make that itself be computed, and all but one argument be lost.
  with_device(*arguments[0]->backend, [&] {
    for (std::size_t i = arguments.size(); i-- > 0;) {
      if (flattened(*arguments[i], Use::keep).product() != nullptr) compute_locked(*arguments[i]);
    }
  });
  return apply(op, dtype, arguments);
}

NodePtr look_up(const Operand& table, std::int64_t size, std::int64_t stride, const backend::Tickets& tickets,
                const NodePtr& indices, const Indexing& indexing) {
  backend::Backend& backend = *indices->backend;
  NodePtr result = empty(indices->backend, table.dtype, indices->shape);
  const bool is_signed = indices->dtype == int32;
  consume(indices, result, 3, [&](const Expression& expression) {
    result->tickets.add(tickets);
    const backend::Slot slot =
        result->tickets.issue(backend, {indexing.function, static_cast<std::int64_t>(indexing.axis), size, is_signed});
    backend.gather({table, size, stride, indexing.wraps && is_signed, slot}, expression, result->operand());
  });
  return result;
}

}  // namespace

NodePtr reduce(backend::Reduction reduction, const NodePtr& input, backend::AxisSet axes, bool again) {
  Shape kept;
  for (std::size_t axis = 0; axis < input->shape.size(); ++axis) {
    if (!backend::has_axis(axes, axis)) kept.push_back(input->shape[axis]);
  }
  NodePtr result = empty(input->backend, backend::gives_position(reduction) ? int32 : lane_dtype(*input), kept);
  with_device(*input->backend, [&] {
    result->tickets = input->tickets;
    Flattener& flattener = flattened(*input, Use::consume);
    input->backend->reduce(reduction, flattener.expression(), axes, *result->storage);
    if (!again) flattener.mark_fused();
  });
  return result;
}

NodePtr scan(backend::Scan scan, const NodePtr& input, std::optional<std::size_t> axis, DType dtype) {
  NodePtr result = empty(input->backend, dtype, input->shape);
  consume(input, result, 2, [&](Expression expression) {
    scan.length = axis ? input->shape[*axis] : element_count(input->shape);
    if (!axis) return input->backend->scan(scan, expression, result->operand());
    // The result lies in memory as the input does, so that both are walked in order.
    const Shape order = backend::memory_order(expression);
    for (Operand& operand : expression.operands) operand.layout = operand.layout.select(order);
    expression.shape = result->layout.select(order).shape;
    const Operand out = Operand::dense(*result->storage, dtype, expression.shape);
    for (std::size_t i = 0; i < order.size(); ++i) result->layout.strides[order[i]] = out.layout.strides[i];
    scan.width = result->layout.strides[*axis];
    input->backend->scan(scan, expression, out);
  });
  return result;
}

NodePtr normalize(const backend::Normalization& how, std::span<const NodePtr> inputs, DType dtype) {
  const NodePtr input = inputs.size() == 1 ? inputs[0] : bundle(ir::Op::scaled, float32, inputs);
  const NodePtr result = empty(input->backend, dtype, input->shape);
  bool done = false;
  with_device(*input->backend, [&] {
    result->tickets = input->tickets;
    Flattener& flattener = flattened(*input, Use::consume);
    done = input->backend->normalize(how, flattener.expression(), result->operand());
    if (done) flattener.mark_fused();
  });
  return done ? result : nullptr;
}

NodePtr count(const NodePtr& input, std::int64_t bins, const NodePtr& edges) {
  NodePtr result = empty(input->backend, int32, {bins});
  if (edges) compute(edges);
  consume(input, result, 2, [&](const Expression& expression) {
    input->backend->count({bins, edges ? edges->storage.get() : nullptr}, expression, *result->storage);
  });
  return result;
}

NodePtr select(const NodePtr& values, const NodePtr& mask) {
  backend::Backend& backend = *values->backend;
  const NodePtr masked = bundle(ir::Op::paired, values->dtype, std::array{mask, values});

  // Other threads may compute its nodes during the wait, so the expression is kept with all that it reads.
  Expression expression;
  std::vector<std::shared_ptr<backend::Storage>> operands;
  backend::Tally tally;
  with_device(backend, [&] {
    Flattener& flattener = flattened(*masked, Use::consume);
    expression = flattener.expression();
    operands = flattener.storages();
    tally = backend.count_selected(expression);
    flattener.mark_fused();
    mask->tickets.send();
  });
  std::vector<std::uint32_t> totals(tally.count);
  backend.download(*tally.totals, 4 * tally.first, std::as_writable_bytes(std::span(totals)));
  mask->tickets.check();

  NodePtr result = empty(values->backend, values->dtype, {totals.back()});
  with_device(backend, [&] {
    result->tickets = masked->tickets;
    if (result->bytes() > 0) backend.select(expression, tally, totals, result->operand());
  });
  return result;
}

NodePtr gather(const NodePtr& table, const NodePtr& indices, const Indexing& indexing, const LayoutChange& where) {
  compute(table);
  const Layout& layout = table->layout;
  return look_up({table->storage.get(), table->dtype, where(layout)}, layout.shape[indexing.axis],
                 layout.strides[indexing.axis], table->tickets, indices, indexing);
}

NodePtr resolve(const NodePtr& indices, std::int64_t size, const Indexing& indexing) {
  const Operand numbers{nullptr, uint32, Layout().broadcast(indices->shape), Operand::Source::position};
  return look_up(numbers, size, 1, {}, indices, indexing);
}

void scatter_add(const NodePtr& target, const NodePtr& indices, const NodePtr& values) {
  const Shape& shape = values->shape;
  Operand out = Operand::dense(*target->storage, target->dtype,
                               {shape[0], element_count(target->shape) / (shape[0] * shape[2]), shape[2]});
  out.layout.offset = target->layout.offset;
  consume(values, target, 4, [&](const Expression& expression) {
    target->tickets.add(indices->tickets);
    target->backend->scatter_add(*indices->storage, expression, out);
  });
}

Sorted sort(const backend::Order& order, const NodePtr& input, bool with_indices) {
  Sorted sorted{empty(input->backend, lane_dtype(*input), input->shape),
                with_indices ? empty(input->backend, int32, input->shape) : nullptr};
  consume(input, sorted.values, 2, [&](const Expression& expression) {
    if (with_indices) sorted.indices->tickets = input->tickets;
    input->backend->sort(order, expression, *sorted.values->storage,
                         with_indices ? sorted.indices->storage.get() : nullptr);
  });
  return sorted;
}

}  // namespace wgx::schedule
