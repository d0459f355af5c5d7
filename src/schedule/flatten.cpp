#include "schedule/flatten.hpp"

#include <algorithm>

namespace wgx::schedule {
namespace {

using backend::Operand;
using Kind = Node::Kind;

// From here on, computing an expression once beats computing it for each element that it is broadcast to.
constexpr std::int64_t large_broadcast = 4;

bool can_be_kept(const Node& node) { return node.bytes() <= node.backend->runtime().max_buffer_bytes(); }

}  // namespace

Node* Flattener::flatten(std::span<Node* const> roots, Use use, std::size_t other_buffers) {
  max_operands_ = roots[0]->backend->max_operands(other_buffers);
  expression_.program.clear();
  expression_.operands.clear();
  expression_.scalars.clear();
  expression_.shape = roots[0]->shape;
  operand_values_.clear();
  visits_.clear();
  views_.clear();
  product_ = nullptr;
  use_ = use;
  roots_share_ = true;
  std::array<std::size_t, backend::max_outputs> places{};
  Operands operands;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    root_ = roots[i];
    const Result result = visit(*root_, {.under_fused = use != Use::consume});
    if (!result) return blocker_;
    places[i] = *result;
    if (roots.size() == 1) break;
    roots_share_ = roots_share_ && (i == 0 || (operands & visits_[*result].operands).any());
    operands |= visits_[*result].operands;
    if (Node* widest = too_wide({places.data(), i + 1}, operands)) return widest;
  }
  for (std::size_t i = 0; i < roots.size(); ++i) expression_.program.output(visits_[places[i]].value);

  // A matmul is too dear to run twice, so whatever another pending tensor needs of it is kept.
  for (auto visit = visits_.rbegin(); product_ != nullptr && visit != visits_.rend(); ++visit) {
    const bool has_product = visit->operands.test(visit->operands.size() - 1);
    if (has_product && visit->node != root_ && visit->edges < visit->node->consumers) return visit->node;
  }
  return nullptr;
}

void Flattener::mark_fused() {
  for (const Visit& visit : visits_) visit.node->fused = true;
}

std::vector<std::shared_ptr<backend::Storage>> Flattener::storages() const {
  std::vector<std::shared_ptr<backend::Storage>> list;
  list.reserve(visits_.size());
  for (const Visit& visit : visits_)
    list.push_back((visit.node->kind == Kind::view ? *visit.node->arguments[0] : *visit.node).storage);
  return list;
}

Flattener::Result Flattener::blocked_by(Node* node) {
  blocker_ = node;
  return std::nullopt;
}

Node* Flattener::too_wide(std::span<const std::size_t> places, const Operands& operands) const {
  if (expression_.operands.size() < max_operands_ || operands.count() <= max_operands_) return nullptr;
  return visits_[std::ranges::max(places, {}, [&](std::size_t place) { return visits_[place].operands.count(); })].node;
}

Flattener::Result Flattener::record(Node& node, const Path& path, ir::Value value, const Operands& operands) {
  visits_.push_back({&node, path.view, value, operands, 1});
  return visits_.size() - 1;
}

std::optional<Layout> Flattener::seen_through(const Path& path, const Layout& layout) const {
  return path.view == 0 ? layout : compose(views_[path.view - 1], layout);
}

Flattener::Result Flattener::visit(Node& node, Path path) {
  const bool works = node.kind == Kind::op || node.kind == Kind::product;
  for (std::size_t i = 0; i < visits_.size(); ++i) {
    if (visits_[i].node != &node) continue;
    if (visits_[i].view == path.view || node.kind == Kind::scalar) {
      ++visits_[i].edges;
      return i;
    }
    if (works) return blocked_by(&node);  // It is read through several views, as by a stencil.
  }
  if (works) {
    if (node.fused && !path.under_fused && can_be_kept(node)) return blocked_by(&node);
    path.under_fused = node.fused;
  }
  switch (node.kind) {
    case Kind::scalar: return record(node, path, expression_.constant(node.bits, node.dtype), {});
    case Kind::view: return node.arguments[0]->kind == Kind::data ? visit_leaf(node, path) : visit_view(node, path);
    case Kind::op: return visit_op(node, path);
    case Kind::product: return visit_product(node, path);
    default: return visit_leaf(node, path);
  }
}

Flattener::Result Flattener::visit_leaf(Node& node, const Path& path) {
  const std::optional<Layout> layout = seen_through(path, node.layout);
  if (!layout) return blocked_by(path.viewed);
  // The source of a view is dense once it is computed, so the view's layout is right for its storage.
  const backend::Storage* storage = (node.kind == Kind::view ? *node.arguments[0] : node).storage.get();

  std::vector<Operand>& operands = expression_.operands;
  const auto same = [&](const Operand& other) {
    return other.storage == storage && other.source != Operand::Source::product && other.layout == *layout;
  };
  const auto number = static_cast<std::size_t>(std::ranges::find_if(operands, same) - operands.begin());
  if (number == operands.size()) {
    operand_values_.push_back(expression_.read(
        {storage, node.dtype, *layout, storage ? Operand::Source::memory : Operand::Source::position}));
  }
  return record(node, path, operand_values_[number], Operands().set(number));
}

Flattener::Result Flattener::visit_view(Node& node, const Path& path) {
  Node& source = *node.arguments[0];
  const std::optional<Layout> layout = seen_through(path, node.layout);
  if (!layout) return blocked_by(path.viewed);
  if (layout->count() >= large_broadcast * element_count(source.shape)) return blocked_by(&source);

  Path below{0, &source, path.under_fused};
  if (*layout != source.layout) {
    below.view = static_cast<std::size_t>(std::ranges::find(views_, *layout) - views_.begin()) + 1;
    if (below.view > views_.size()) views_.push_back(*layout);
  }
  const Result result = visit(source, below);
  if (!result) return result;
  return record(node, path, visits_[*result].value, Operands(visits_[*result].operands));
}

Flattener::Result Flattener::visit_op(Node& node, const Path& path) {
  std::array<ir::Value, ir::max_arity> values{};
  std::array<std::size_t, ir::max_arity> places{};
  Operands operands;
  for (std::size_t i = 0; i < node.arity; ++i) {
    const Result result = visit(*node.arguments[i], path);
    if (!result) return result;
    places[i] = *result;
    values[i] = visits_[*result].value;
    operands |= visits_[*result].operands;
  }
  if (Node* widest = too_wide({places.data(), node.arity}, operands)) return blocked_by(widest);
  ir::Program& program = expression_.program;
  const ir::Value value = ir::is_cast(node.op) ? program.cast(values[0], node.arguments[0]->dtype, node.dtype)
                                               : program.apply(node.op, node.dtype, {values.data(), node.arity});
  return record(node, path, value, operands);
}

Flattener::Result Flattener::visit_product(Node& node, const Path& path) {
  if (path.view != 0) {
    // A tail sees the product's elements in their order, under any shape.
    const Layout& layout = views_[path.view - 1];
    if (!layout.is_dense() || layout.count() != element_count(node.shape)) return blocked_by(path.viewed);
  }
  if (use_ != Use::keep) return blocked_by(root_);
  if (product_ != nullptr) return blocked_by(&node);
  product_ = &node;
  operand_values_.push_back(expression_.read(Operand::product(node.dtype, expression_.shape)));
  Operands operands;
  return record(node, path, operand_values_.back(), operands.set(operands.size() - 1).set(operands.size() - 2));
}

}  // namespace wgx::schedule
