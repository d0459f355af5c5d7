#include "backend/box.hpp"

#include <algorithm>
#include <cstdlib>
#include <numeric>

namespace wgx::backend {
namespace {

std::int64_t product(const std::int64_t* first, const std::int64_t* last) {
  return std::accumulate(first, last, std::int64_t{1}, std::multiplies<>());
}

// The layout of the operand that reads the most memory, whose order matters most.
Layout heaviest_layout(const Expression& expression) {
  Layout heaviest = Layout::dense(expression.shape);
  std::int64_t most = 0;
  for (const Operand& operand : expression.operands) {
    auto bytes = static_cast<std::int64_t>(itemsize(operand.dtype));
    for (std::size_t axis = 0; axis < operand.layout.rank(); ++axis) {
      if (operand.layout.strides[axis] != 0) bytes *= operand.layout.shape[axis];
    }
    if (operand.storage != nullptr && bytes > most) {
      most = bytes;
      heaviest = operand.layout;
    }
  }
  return heaviest;
}

// A broadcast axis reads nothing new, so it goes outside all others.
std::int64_t spacing(const Layout& layout, std::int64_t axis) {
  return layout.strides[axis] == 0 ? max_elements : std::abs(layout.strides[axis]);
}

}  // namespace

std::int64_t Box::outer_count() const { return product(shape().begin(), shape().begin() + outer_rank); }
std::int64_t Box::inner_count() const { return product(shape().begin() + outer_rank, shape().end()); }

void Box::arrange(const Shape& outer, const Shape& inner) {
  const Shape before = shape();
  Shape sizes;
  Shape sources;  // For each new axis, the old one whose stride it takes.
  const auto add_group = [&](const Shape& group) {
    const std::size_t first = sizes.size();
    for (const std::int64_t axis : group) {
      if (before[axis] == 1) continue;
      const auto continues = [&](const Operand& operand) {
        return operand.layout.strides[sources.back()] == operand.layout.strides[axis] * before[axis];
      };
      if (sizes.size() > first && std::ranges::all_of(operands, continues)) {
        sizes[sizes.size() - 1] *= before[axis];
        sources[sizes.size() - 1] = axis;
      } else {
        sizes.push_back(before[axis]);
        sources.push_back(axis);
      }
    }
  };
  add_group(outer);
  outer_rank = sizes.size();
  add_group(inner);
  for (Operand& operand : operands) {
    operand.layout = operand.layout.select(sources);
    operand.layout.shape = sizes;
    // Stride 1, so that one element runs the kernel of any other length.
    if (sizes.size() == outer_rank) operand.layout.add_axis(1, 1);
  }
}

Box elementwise_box(const Expression& expression, std::span<const Operand> outputs) {
  Box box;
  box.operands.reserve(expression.operands.size() + outputs.size());
  box.operands = expression.operands;
  box.operands.insert(box.operands.end(), outputs.begin(), outputs.end());
  Shape axes = expression.shape;
  std::iota(axes.begin(), axes.end(), 0);
  box.arrange({}, axes);
  return box;
}

Box sequence_box(const Expression& expression) {
  return elementwise_box(expression,
                         Operand{nullptr, uint32, Layout::dense(expression.shape), Operand::Source::position});
}

Box unordered_box(const Expression& expression) {
  Box box{expression.operands};
  box.operands.push_back({nullptr, uint32, Layout().broadcast(expression.shape), Operand::Source::position});
  box.arrange({}, memory_order(expression));
  return box;
}

Shape memory_order(const Expression& expression) {
  const Layout heaviest = heaviest_layout(expression);
  Shape axes = expression.shape;
  std::iota(axes.begin(), axes.end(), 0);
  std::stable_sort(axes.begin(), axes.end(),
                   [&](std::int64_t a, std::int64_t b) { return spacing(heaviest, a) > spacing(heaviest, b); });
  return axes;
}

std::optional<std::size_t> transposed_axis(const Operand& operand) {
  constexpr std::int64_t long_enough = 16;
  const Layout& layout = operand.layout;
  if (operand.storage == nullptr || operand.lookup != nullptr || layout.shape.back() < long_enough ||
      std::abs(layout.strides.back()) <= 1)
    return {};
  for (std::size_t axis = 0; axis + 1 < layout.rank(); ++axis) {
    if (std::abs(layout.strides[axis]) == 1 && layout.shape[axis] >= long_enough) return axis;
  }
  return {};
}

ReductionBox reduction_box(ir::Reduction reduction, const Expression& input, ir::AxisSet axes, const Operand& out,
                           std::span<const Operand> others) {
  const Shape& shape = input.shape;
  Layout position{shape, shape, 0};
  Layout output{shape, shape, out.layout.offset};
  std::int64_t reduced_count = 1;
  std::int64_t kept_count = 1;
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    const bool reduced = ir::has_axis(axes, axis);
    position.strides[axis] = reduced ? reduced_count : 0;
    output.strides[axis] = reduced ? 0 : kept_count;
    (reduced ? reduced_count : kept_count) *= shape[axis];
  }

  Shape kept;
  Shape reduced;
  std::optional<std::int64_t> densest;
  for (const std::int64_t axis : memory_order(input)) {
    if (shape[axis] == 1) continue;
    (ir::has_axis(axes, axis) ? reduced : kept).push_back(axis);
    densest = axis;
  }
  if (gives_position(reduction)) std::sort(reduced.begin(), reduced.end());

  ReductionBox result{.box = {input.operands}, .along_rows = !densest || ir::has_axis(axes, *densest)};
  result.box.operands.insert(result.box.operands.end(), others.begin(), others.end());
  if (gives_position(reduction)) result.box.operands.push_back({nullptr, uint32, position, Operand::Source::position});
  result.box.operands.push_back({out.storage, out.dtype, output});
  result.box.arrange(result.along_rows ? kept : reduced, result.along_rows ? reduced : kept);
  // Also along the axis that arrange() makes up for a single element.
  if (result.along_rows) result.box.operands.back().layout.strides[result.box.rank() - 1] = 0;
  return result;
}

}  // namespace wgx::backend
