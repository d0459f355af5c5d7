#include "schedule/flatten.hpp"

#include <algorithm>

namespace wgx::schedule {
namespace {

using backend::Operand;
using Kind = Node::Kind;

// From here on, computing an expression once beats computing it for each element that it is broadcast to.
constexpr std::int64_t large_broadcast = 4;

bool can_be_kept(const Node& node) { return node.bytes() <= node.backend->runtime().max_buffer_bytes(); }

// A kernel for one number costs about as much as working that out for this many elements.
constexpr std::int64_t worth_a_launch = 1 << 20;

}  // namespace

// It has few ops, so that a loop cannot build on it for long before it is kept.
bool is_cheap_to_repeat(const Node& node) {
  const bool looks_ahead = node.backend->looks_ahead;
  if (!looks_ahead && node.bytes() < 1 << 20) return false;
  int ops = 4;
  int cost = looks_ahead ? 64 : 4;
  std::uint64_t read = 0;
  SmallVector<const Node*, 16> nodes(&node);
  for (std::size_t i = 0; i < nodes.size(); ++i) {
    const Node& below = *nodes[i];
    if (below.kind == Kind::data) read += std::min(below.bytes(), below.storage->bytes());
    if (below.kind == Kind::op && below.does_work()) cost -= ir::info(below.op).cost;
    if (below.does_work() && (below.kind != Kind::op || --ops < 0 || cost < 0)) return false;
    for (const NodePtr& input : below.inputs()) {
      if (std::ranges::count(nodes, input.get()) == 0) nodes.push_back(input.get());
    }
  }
  return element_count(node.shape) == 1 || read <= (looks_ahead ? node.bytes() + node.bytes() / 8 : node.bytes() / 4);
}

Node* Flattener::flatten(std::span<Node* const> roots, Use use, std::size_t other_buffers,
                         std::span<const Layout> views) {
  max_operands_ = roots[0]->backend->max_operands(other_buffers);
  expression_.program.clear();
  expression_.operands.clear();
  expression_.scalars.clear();
  expression_.parameters.clear();
  expression_.shape = views.empty() ? roots[0]->shape : views[0].shape;
  operand_values_.clear();
  visits_.clear();
  views_.assign(views.begin(), views.end());
  product_ = nullptr;
  use_ = use;
  has_held_work_ = false;
  std::array<std::size_t, backend::max_outputs> places{};
  Operands operands;
  for (std::size_t i = 0; i < roots.size(); ++i) {
    root_ = roots[i];
    const Result result = visit(
        *root_,
        {.view = views.empty() ? 0 : i + 1, .viewed = root_, .shared = root_, .under_fused = use <= Use::replace});
    if (!result) return blocker_;
    places[i] = *result;
    if (roots.size() == 1) break;
    last_root_shares_ = (operands & visits_[*result].operands).any();
    operands |= visits_[*result].operands;
    if (Node* widest = too_wide({places.data(), i + 1}, operands)) return widest;
  }
  for (std::size_t i = 0; i < roots.size(); ++i) expression_.program.output(visits_[places[i]].value);

  // A matmul is too dear to run twice, so whatever another pending tensor needs of it is kept.
  for (auto visit = visits_.rbegin(); product_ != nullptr && visit != visits_.rend(); ++visit) {
    const bool has_product = visit->operands.test(visit->operands.size() - 1);
    const bool is_needed = visit->edges < visit->node->consumers || (visit->is_held && root_->backend->looks_ahead);
    if (has_product && visit->node != root_ && is_needed) return visit->node;
  }
  return nullptr;
}

bool Flattener::has_shared_work() const {
  return std::ranges::any_of(visits_, [&](const Visit& visit) {
    return visit.node != root_ && visit.node->does_work() && visit.edges < visit.node->consumers;
  });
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

// What is left is room for the arguments of a root.
bool Flattener::is_full() const {
  return expression_.operands.size() > 40 || expression_.scalars.size() > 400 || visits_.size() > 4000;
}

Flattener::Result Flattener::last_visit(const Node& node) const {
  return node.visit < visits_.size() && visits_[node.visit].node == &node ? Result(node.visit) : std::nullopt;
}

Flattener::Result Flattener::record(Node& node, const Path& path, ir::Value value, const Operands& operands) {
  visits_.push_back({&node, path.view, value, operands, 1, path.is_held, last_visit(node)});
  return node.visit = static_cast<std::uint32_t>(visits_.size() - 1);
}

std::optional<Layout> Flattener::seen_through(const Path& path, const Layout& layout) const {
  return path.view == 0 ? layout : compose(views_[path.view - 1], layout);
}

Flattener::Result Flattener::visit(Node& node, Path path) {
  std::int64_t views = 1;
  for (Result i = last_visit(node); i; i = visits_[*i].earlier, ++views) {
    if (visits_[*i].view != path.view && node.kind != Kind::scalar) continue;
    ++visits_[*i].edges;
    return i;
  }
  if (node.does_work()) {
    // Through several views, as by a stencil, it would be worked out more than once.
    if (views > 1 &&
        (node.kind == Kind::product || views * element_count(expression_.shape) > element_count(node.shape)))
      return blocked_by(path.spread != nullptr ? path.spread : &node);
    if (node.fused && !path.under_fused && can_be_kept(node) && !is_cheap_to_repeat(node)) return blocked_by(&node);
    path.under_fused = node.fused;
  }
  switch (node.kind) {
    case Kind::scalar: return visit_scalar(node, path);
    case Kind::view: return node.arguments[0]->kind == Kind::data ? visit_leaf(node, path) : visit_view(node, path);
    case Kind::op: return visit_op(node, path);
    case Kind::rolled: return visit_rolled(node, path);
    case Kind::product: return visit_product(node, path);
    default: return visit_leaf(node, path);
  }
}

Flattener::Result Flattener::visit_scalar(Node& node, const Path& path) {
  const std::size_t word = expression_.scalars.size();
  const ir::Value value = expression_.constant(node.bits, node.dtype);
  if (node.parameter) expression_.parameters.push_back({word, expression_.scalars.size() - word, *node.parameter});
  return record(node, path, value, {});
}

std::size_t Flattener::read(const backend::Storage* storage, DType dtype, const Layout& layout) {
  std::vector<Operand>& operands = expression_.operands;
  const auto same = [&](const Operand& other) {
    return other.storage == storage && other.source != Operand::Source::product && other.lookup == nullptr &&
           other.layout == layout;
  };
  const auto number = static_cast<std::size_t>(std::ranges::find_if(operands, same) - operands.begin());
  if (number == operands.size()) {
    operand_values_.push_back(
        expression_.read({storage, dtype, layout, storage ? Operand::Source::memory : Operand::Source::position}));
  }
  return number;
}

Flattener::Result Flattener::visit_leaf(Node& node, const Path& path) {
  const std::optional<Layout> layout = seen_through(path, node.layout);
  if (!layout) return blocked_by(path.viewed);
  // The source of a view is dense once it is computed, so the view's layout is right for its storage.
  const std::size_t number =
      read((node.kind == Kind::view ? *node.arguments[0] : node).storage.get(), node.dtype, *layout);
  return record(node, path, operand_values_[number], Operands().set(number));
}

Flattener::Result Flattener::visit_view(Node& node, const Path& path) {
  Node& source = *node.arguments[0];
  const std::optional<Layout> layout = seen_through(path, node.layout);
  if (!layout) return blocked_by(path.viewed);
  const std::int64_t own_count = element_count(source.shape);
  if (layout->count() >= large_broadcast * own_count &&
      (own_count > 1 || layout->count() > worth_a_launch || !is_cheap_to_repeat(source)))
    return blocked_by(&source);

  Path below = path;
  below.view = 0;
  below.viewed = &source;
  if (path.spread == nullptr && layout->count() > own_count) below.spread = &source;
  below.is_held = has_handle(node.arguments[0]);
  if (below.is_held || source.consumers > 1) below.shared = &source;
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
    const NodePtr& argument = node.arguments[i];
    Path below = path;
    below.is_held = has_handle(argument);
    if (argument->does_work()) {
      has_held_work_ = has_held_work_ || below.is_held;
      if (below.is_held || argument->consumers > 1) below.shared = argument.get();
    }
    const Result result = visit(*argument, below);
    if (!result) return result;
    if (is_full() && &node != root_) return blocked_by(&node);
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

// It is a load, at an index that counts from the end where it is negative.
Flattener::Result Flattener::visit_rolled(Node& node, const Path& path) {
  if (product_ != nullptr) return blocked_by(&node);
  if (use_ == Use::consume) return blocked_by(path.spread != nullptr ? path.spread : path.shared);
  const Node& table = *node.arguments[0];
  Layout start = table.layout;
  Layout along = Layout().broadcast(node.shape);
  start.strides[node.axis] = 0;
  along.strides[node.axis] = 1;
  const std::optional<Layout> entries = seen_through(path, start);
  const std::optional<Layout> places = seen_through(path, along);
  if (!entries || !places) return blocked_by(path.viewed);

  const std::size_t place = read(nullptr, uint32, *places);
  const ir::Value index = expression_.program.apply(ir::Op::subtract, uint32,
                                                    {operand_values_[place], expression_.constant(node.bits, uint32)});
  const std::size_t number = expression_.operands.size();
  lookups_.at(number) = {node.shape[node.axis], table.layout.strides[node.axis], true};
  operand_values_.push_back(expression_.load(
      {table.storage.get(), node.dtype, *entries, Operand::Source::memory, &lookups_.at(number)}, index));
  return record(node, path, operand_values_.back(), Operands().set(place).set(number));
}

Flattener::Result Flattener::visit_product(Node& node, const Path& path) {
  if (path.view != 0) {
    // A tail sees the product's elements in their order, under any shape.
    const Layout& layout = views_[path.view - 1];
    if (!layout.is_dense() || layout.count() != element_count(node.shape)) return blocked_by(path.viewed);
  }
  if (use_ != Use::keep) return blocked_by(path.shared);
  if (product_ != nullptr || expression_.has_loads()) return blocked_by(&node);
  product_ = &node;
  operand_values_.push_back(expression_.read(Operand::product(node.dtype, expression_.shape)));
  Operands operands;
  return record(node, path, operand_values_.back(), operands.set(operands.size() - 1).set(operands.size() - 2));
}

}  // namespace wgx::schedule
