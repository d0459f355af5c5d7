#include "schedule/components.hpp"

#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::schedule {
namespace {

using backend::Operand;
using Operands = SmallVector<Operand, 4>;

Layout component(const Shape& shape, std::int64_t number) {
  const Layout whole = Layout::dense(shape);
  Layout layout{.offset = number};
  for (std::size_t axis = 0; axis + 1 < shape.size(); ++axis) layout.add_axis(shape[axis], whole.strides[axis]);
  return layout;
}

Operands components_of(const Node& node, const backend::Storage& storage) {
  Operands each;
  for (std::int64_t i = 0; i < node.shape.back(); ++i) each.push_back({&storage, node.dtype, component(node.shape, i)});
  return each;
}

// Null if something would have to be computed first.
Flattener* flattened_components(Node& node, Flattener::Use use) {
  thread_local Flattener flattener;
  if (!node.has_short_reduction || node.kind != Node::Kind::op || node.shape.size() < 2 || node.shape.back() < 2 ||
      node.shape.back() > 4 || itemsize(node.dtype) < 4 || is_complex(node.dtype) || node.bytes() == 0)
    return nullptr;
  SmallVector<Node*, 4> roots;
  SmallVector<Layout, 4> views;
  for (std::int64_t i = 0; i < node.shape.back(); ++i) {
    roots.push_back(&node);
    views.push_back(component(node.shape, i));
  }
  return flattener.flatten(roots, use, roots.size() + 2, views) == nullptr ? &flattener : nullptr;
}

}  // namespace

bool compute_by_components(Node& node) {
  Flattener* flattener = flattened_components(node, Flattener::Use::replace);
  if (flattener == nullptr) return false;
  auto storage = node.backend->allocate(node.bytes());
  node.backend->map(flattener->expression(), components_of(node, *storage));
  flattener->mark_fused();
  node.become_data(std::move(storage), Layout::dense(node.shape));
  return true;
}

NodePtr reduced_by_components(const ir::Reduce& reduce, Node& input, const ir::Type& type) {
  backend::Backend& backend = *input.backend;
  if (input.shape.empty() || ir::has_axis(reduce.axes, input.shape.size() - 1) || itemsize(input.dtype) != 4 ||
      reduce.reduction == ir::Reduction::prod || gives_position(reduce.reduction) || !backend.shares_work_of_outputs())
    return nullptr;
  NodePtr result;
  with_device(backend, [&] {
    Flattener* flattener = flattened_components(input, Flattener::Use::consume);
    if (flattener == nullptr) return;
    const std::int64_t count = input.shape.back();
    const Shape each = component(type.shape, 0).shape;
    std::vector<std::shared_ptr<backend::Storage>> storages;
    Operands parts;
    for (std::int64_t i = 0; i < count; ++i)
      parts.push_back(
          Operand::dense(*storages.emplace_back(backend.allocate(4 * element_count(each))), type.dtype, each));
    backend.run(backend::Reductions{std::vector(count, reduce.reduction), reduce.axes},
                {flattener->expression(), {}, parts});
    if (!reduce.again) flattener->mark_fused();

    backend::Expression all = backend::Expression::of(parts[0]);
    for (std::int64_t i = 1; i < count; ++i) all = backend::Expression::joined(all, backend::Expression::of(parts[i]));
    result = std::make_shared<Node>(input.backend, Node::Kind::data, type.dtype, Layout::dense(type.shape));
    result->become_data(backend.allocate(result->bytes()), result->layout);
    result->tickets = input.tickets;
    backend.map(all, components_of(*result, *result->storage));
  });
  return result;
}

}  // namespace wgx::schedule
