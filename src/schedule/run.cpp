// The rules for routines and shaders.
#include "schedule/run.hpp"

#include "backend/box.hpp"
#include "schedule/basics.hpp"
#include "schedule/components.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "schedule/unroll.hpp"

namespace wgx::schedule {
namespace {

using backend::Expression;
using backend::Operand;
using Use = Flattener::Use;
using Operands = SmallVector<Operand, 4>;

template <class Routine>
constexpr std::size_t buffers_of() {
  if constexpr (requires { Routine::buffers; }) return Routine::buffers;
  return 2;
}

SmallVector<Node*, 4> nodes_of(std::span<const Input> inputs) {
  SmallVector<Node*, 4> nodes;
  for (const Input& input : inputs) nodes.push_back(&*input);
  return nodes;
}

// The caller holds the mutex.
void inherit_tickets(Node& result, std::span<const Input> inputs) {
  for (const Input& input : inputs) result.tickets.add(input->tickets);
}

template <class Routine>
Nodes launch(const Routine& routine, const Call& call) {
  std::size_t fused = 1;
  if constexpr (requires { Routine::fused; }) fused = std::min(Routine::fused, call.inputs.size());
  Nodes results;
  for (const ir::Type& type : call.results()) results.push_back(empty(call.backend, type));
  Nodes data;
  for (const NodePtr& input : call.inputs.subspan(fused)) {
    if constexpr (requires { Routine::takes_views; }) {
      compute(input);
      data.push_back(input);
    } else {
      data.push_back(dense(input));
    }
  }
  with_device(*call.backend, [&] {
    Operands arrays;
    Operands outputs;
    for (const NodePtr& array : data) arrays.push_back(array->operand());
    for (const NodePtr& result : results) {
      inherit_tickets(*result, call.inputs);
      outputs.push_back(result->operand());
    }
    Flattener* flattener =
        fused == 0 ? nullptr : &flattened(nodes_of(call.inputs.first(fused)), Use::consume, buffers_of<Routine>());
    static const Expression nothing;
    const backend::Work work{fused == 0 ? nothing : flattener->expression(), arrays, outputs};
    if constexpr (requires { call.backend->supports(routine, work); }) {
      if (!call.backend->supports(routine, work)) return static_cast<void>(results = {});
    }
    call.backend->run(routine, work);
    if constexpr (requires { routine.again; }) {
      if (routine.again) return;
    }
    if (flattener != nullptr) flattener->mark_fused();
  });
  return results;
}

// It serves every routine that has no rule of its own.
template <class Routine>
  requires requires(backend::Backend& backend, Routine routine, backend::Work work) { backend.run(routine, work); }
Nodes rule(const Routine& routine, const Call& call) {
  return launch(routine, call);
}

Nodes rule(const ir::Factor& factor, const Call& call) { return factor.through_host ? Nodes() : launch(factor, call); }

Nodes rule(const ir::Reduce& reduce, const Call& call) {
  NodePtr result = unrolled(reduce, call.inputs[0]);
  if (!result) result = reduced_by_components(reduce, *call.inputs[0], call.results()[0]);
  return result ? result : launch(reduce, call);
}

// The result lies in memory as the input does, so that both are walked in order.
Nodes rule(ir::Scan scan, const Call& call) {
  NodePtr result = empty(call.backend, call.results()[0]);
  with_device(*call.backend, [&] {
    inherit_tickets(*result, call.inputs);
    Flattener& flattener = flattened(*call.inputs[0], Use::consume);
    Expression expression = flattener.expression();
    Operand out = result->operand();
    if (scan.axis) {
      const Shape order = backend::memory_order(expression);
      for (Operand& operand : expression.operands) operand.layout = operand.layout.select(order);
      expression.shape = out.layout.select(order).shape;
      out.layout = Layout::dense(expression.shape);
      for (std::size_t i = 0; i < order.size(); ++i) result->layout.strides[order[i]] = out.layout.strides[i];
      scan.axis = std::ranges::find(order, static_cast<std::int64_t>(*scan.axis)) - order.begin();
    }
    call.backend->run(scan, {expression, {}, {&out, 1}});
    flattener.mark_fused();
  });
  return result;
}

Nodes rule(const ir::Scatter& scatter, const Call& call) {
  const NodePtr& given = call.inputs[2];
  NodePtr target = is_writable(given) ? given : cast(given, given->dtype);
  compute(target);
  const NodePtr indices = writable(call.inputs[1]);
  const Shape& shape = call.inputs[0]->shape;
  Operand out = Operand::dense(*target->storage, target->dtype,
                               {shape[0], element_count(target->shape) / (shape[0] * shape[2]), shape[2]});
  out.layout.offset = target->layout.offset;
  with_device(*call.backend, [&] {
    Flattener& flattener = flattened(*call.inputs[0], Use::consume, ir::Scatter::buffers);
    inherit_tickets(*target, call.inputs.first(2));
    const Operand places = indices->operand();
    call.backend->run(scatter, {flattener.expression(), {&places, 1}, {&out, 1}});
    flattener.mark_fused();
  });
  return target;
}

Nodes rule(const ir::Put& put, const Call& call) {
  NodePtr target = writable(call.inputs[2], true);
  const int parts = is_complex(target->dtype) ? 2 : 1;
  const NodePtr& positions = call.inputs[1];
  const NodePtr places =
      parts == 1 ? positions : apply(ir::Op::add, uint32, std::array<Input, 2>{positions, positions});
  for (int k = 0; k < parts; ++k) {
    const NodePtr values = parts == 1 ? NodePtr(call.inputs[0]) : part(call.inputs[0], k == 1);
    const Operand out{target->storage.get(),
                      values->dtype,
                      {{parts * element_count(target->shape) - k}, {1}, parts * target->layout.offset + k}};
    with_device(*call.backend, [&] {
      Flattener& flattener = flattened(std::array{values.get(), places.get()}, Use::consume);
      inherit_tickets(*target, call.inputs.first(2));
      call.backend->run(put, {flattener.expression(), {}, {&out, 1}});
      flattener.mark_fused();
    });
  }
  return target;
}

// It waits for the size of the result.
Nodes rule(const ir::Select& /*select*/, const Call& call) {
  backend::Backend& backend = *call.backend;
  const Node& mask = *call.inputs[0];
  // Other threads may compute its nodes during the wait, so the expression is kept with all that it reads.
  Expression expression;
  std::vector<std::shared_ptr<backend::Storage>> operands;
  backend::Tally tally;
  with_device(backend, [&] {
    Flattener& flattener = flattened(nodes_of(call.inputs), Use::consume);
    expression = flattener.expression();
    operands = flattener.storages();
    tally = backend.count_selected(expression);
    flattener.mark_fused();
    mask.tickets.send();
  });
  std::vector<std::uint32_t> totals(tally.count);
  backend.runtime().download(*tally.totals, 4 * tally.first, std::as_writable_bytes(std::span(totals)));
  mask.tickets.check();

  NodePtr result = empty(call.backend, {call.results()[0].dtype, {totals.back()}});
  with_device(backend, [&] {
    inherit_tickets(*result, call.inputs);
    if (result->bytes() > 0) backend.select(expression, tally, totals, result->operand());
  });
  return result;
}

Shape followed_by(Shape shape, std::int64_t rows, std::int64_t columns) {
  shape.push_back(rows);
  shape.push_back(columns);
  return shape;
}

// Back ends take (batch..., m, k) and (batch..., k, n), with as few batch axes as strides allow.
Nodes rule(const ir::Matmul& /*matmul*/, const Call& call) {
  const Shape& a = call.inputs[0]->shape;
  const Shape& b = call.inputs[1]->shape;
  const std::int64_t m = a.size() > 1 ? a[a.size() - 2] : 1;
  const std::int64_t k = a.back();
  const std::int64_t n = b.size() > 1 ? b.back() : 1;
  Shape batch = broadcast_shapes(ir::batch_of(a), ir::batch_of(b), "matmul");
  const auto reshaped = [](const NodePtr& node, const Shape& shape) { return view(node, Layout::dense(shape)); };
  const auto can_view_as = [](const NodePtr& data, const Shape& shape) {
    return data->layout.reshape(shape).has_value();
  };
  // Each side is computed at its own size, before it is repeated for the batch.
  const auto prepared = [&](const NodePtr& side, std::int64_t rows, std::int64_t columns) {
    compute(side);
    const Shape own = followed_by(ir::batch_of(side->shape), rows, columns);
    return view(side, Layout::dense(own).broadcast(followed_by(batch, rows, columns)));
  };
  NodePtr lhs = prepared(call.inputs[0], m, k);
  NodePtr rhs = prepared(call.inputs[1], k, n);
  const std::int64_t batches = element_count(batch);
  if (element_count(b) == k * n && can_view_as(lhs, {batches * m, k})) {
    // One matrix on the right: the batch is just more rows.
    lhs = reshaped(lhs, {batches * m, k});
    rhs = reshaped(call.inputs[1], {k, n});
  } else if (batch.size() + 3 > max_ndim || (can_view_as(lhs, {batches, m, k}) && can_view_as(rhs, {batches, k, n}))) {
    lhs = reshaped(lhs, {batches, m, k});
    rhs = reshaped(rhs, {batches, k, n});
  }
  const ir::Type whole = call.results()[0];
  ir::Type type{whole.dtype, lhs->shape};
  type.shape[type.shape.size() - 1] = n;
  NodePtr result = unrolled_product(type, lhs, rhs);
  if (!result) result = product(type, std::array<Input, 2>{lhs, rhs}, nullptr);
  return type.shape == whole.shape ? result : reshaped(result, whole.shape);
}

Nodes rule(const ir::Conv& conv, const Call& call) { return product(call.results()[0], call.inputs, &conv); }

Nodes rule(const ir::Shader& launch, const Call& call) {
  return static_cast<const ShaderRunner&>(*launch.code).run(launch, call);
}

}  // namespace

ir::Types Call::results() const {
  SmallVector<const ir::Type*, ir::max_arity> types;
  for (const Input& input : inputs) types.push_back(&*input);
  return ir::infer(primitive, types);
}

Nodes run(const Call& call) {
  return std::visit([&](const auto& each) { return rule(each, call); }, call.primitive);
}

}  // namespace wgx::schedule
