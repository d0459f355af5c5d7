#include "schedule/basics.hpp"

#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "wgx/error.hpp"

namespace wgx::schedule {
namespace {

using backend::Operand;
using Kind = Node::Kind;

NodePtr as_dtype(const NodePtr& node, DType dtype) { return node->dtype == dtype ? node : cast(node, dtype); }

}  // namespace

Nodes rule(const ir::Fill& fill, const Call& call) { return scalar(call.backend, fill); }

Nodes rule(const ir::Empty& /*empty*/, const Call& call) { return empty(call.backend, call.results()[0]); }

Nodes rule(const ir::Positions& positions, const Call& call) {
  return std::make_shared<Node>(call.backend, Kind::position, uint32, positions.layout);
}

Nodes rule(const ir::Elementwise& elementwise, const Call& call) {
  return apply(elementwise.op, elementwise.dtype, call.inputs);
}

Nodes rule(const ir::Part& which, const Call& call) { return part(call.inputs[0], which.imaginary); }

Nodes rule(const ir::View& picked, const Call& call) { return view(call.inputs[0], picked.layout); }

Nodes rule(const ir::Concat& concat, const Call& call) {
  NodePtr result = empty(call.backend, call.results()[0]);
  for (std::size_t i = 0; i < call.inputs.size(); ++i) {
    Layout place = result->layout;
    for (std::size_t axis = 0; axis < place.rank(); ++axis)
      place.slice(axis, concat.corners[i][axis], call.inputs[i]->shape[axis]);
    write(*result, place, call.inputs[i]);
  }
  return result;
}

Nodes rule(const ir::Roll& how, const Call& call) { return roll(call.inputs[0], how); }

backend::IndexCheck check_of(const ir::Gather& gather, const ir::Type& table, const ir::Type& indices) {
  return {gather.function, static_cast<std::int64_t>(gather.named_axis), table.shape[gather.axis],
          kind_of(indices.dtype) == DTypeKind::signed_};
}

// It is launched at once, since its ticket must exist before anything is built on it.
Nodes rule(const ir::Gather& gather, const Call& call) {
  Node& table = *call.inputs[0];
  Node& indices = *call.inputs[1];
  backend::Backend& backend = *call.backend;
  NodePtr result = empty(call.backend, call.results()[0]);
  with_device(backend, [&] {
    if (table.kind != Kind::position) compute_locked(table);
    Flattener& flattener = flattened(indices, Flattener::Use::consume, 3);
    Operand entries{table.storage.get(), table.dtype, {.offset = table.layout.offset}};
    if (!table.storage) entries.source = Operand::Source::position;
    for (std::size_t axis = 0; axis < indices.shape.size(); ++axis)
      entries.layout.add_axis(indices.shape[axis],
                              gather.follows[axis] < 0 ? 0 : table.layout.strides[gather.follows[axis]]);

    const backend::IndexCheck check = check_of(gather, table, indices);
    result->tickets = indices.tickets;
    result->tickets.add(table.tickets);
    const backend::Slot slot = result->tickets.issue(backend, check);
    const backend::Lookup lookup{check.size, table.layout.strides[gather.axis], gather.wraps && check.is_signed,
                                 slot.number};
    entries.lookup = &lookup;

    backend::Expression expression = flattener.expression();
    expression.report = slot.report;
    expression.program.output(expression.load(entries, expression.program.reopen()));
    backend.map(expression, result->operand());
    flattener.mark_fused();
  });
  return result;
}

Nodes rule(const ir::Update& update, const Call& call) {
  NodePtr target = writable(call.inputs[0], true);
  Layout where = update.where;
  where.offset += target->layout.offset;
  write(*target, where, call.inputs[1]);
  return target;
}

Nodes rule(const ir::Combine& combine, const Call& call) {
  const NodePtr& target = call.inputs[0];
  const DType working = call.inputs[1]->dtype;
  const auto combined = [&](const NodePtr& old) {
    return as_dtype(apply(combine.op, working, std::array<Input, 2>{as_dtype(old, working), call.inputs[1]}),
                    target->dtype);
  };
  if (combine.where) {
    NodePtr own = writable(target, true);
    Layout where = *combine.where;
    where.offset += own->layout.offset;
    write(*own, where, combined(view(own, *combine.where)));
    return own;
  }
  const bool in_place = is_writable(target);
  NodePtr result = combined(target);
  if (!in_place) return result;
  if (!target->storage->external) {
    compute_over(*result, *target);
    return result;
  }
  // The result did not stay pending, and belongs in the caller's buffer.
  write(*target, target->layout, result);
  return target;
}

Nodes rule(const ir::Compute& how, const Call& call) {
  if (!how.dense) compute(call.inputs);
  Nodes results;
  for (const NodePtr& input : call.inputs) results.push_back(how.dense ? dense(input) : input);
  return results;
}

// Waiting for each shader's outcome would stall a loop of launches.
Nodes rule(const ir::Check& /*check*/, const Call& call) {
  backend::Tickets tickets;
  with_device(*call.backend, [&] {
    tickets = call.inputs[0]->tickets.of_lookups();
    tickets.send();
  });
  tickets.check();
  return NodePtr(call.inputs[0]);
}

Nodes rule(const ir::Require& require, const Call& call) {
  std::uint8_t holds = 0;
  read(call.inputs[0], &holds);
  if (holds != 0) return NodePtr(call.inputs[0]);
  if (require.is_linalg_error) throw LinAlgError(require.message);
  throw ArgumentError(require.message);
}

// The CPU back end's memory is the host's, so it needs no copy between.
Nodes rule(const ir::Transfer& /*transfer*/, const Call& call) {
  NodePtr result = empty(call.backend, call.results()[0]);
  if (std::byte* memory = host_memory(*result)) {
    read(call.inputs[0], memory);
    return result;
  }
  const NodePtr data = dense(call.inputs[0]);
  check_indices(data);
  if (data->bytes() > 0) call.backend->runtime().upload(*result->storage, std::span(host_memory(*data), data->bytes()));
  return result;
}

}  // namespace wgx::schedule
