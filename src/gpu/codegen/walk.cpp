// Choosing how each operand is accessed. walk_text.cpp writes it down.
#include "gpu/codegen/walk.hpp"

#include <algorithm>

namespace wgx::wgsl {

using backend::Box;
using backend::Operand;

Walk::Walk(const Box& box, const backend::Expression& expression, Options options)
    : box_(box), expression_(expression), options_(options) {}

Walk::Access Walk::classify(const Box& box, const Operand& operand, bool aligned) {
  const Layout& layout = operand.layout;
  const std::size_t last = layout.rank() - 1;
  bool constant = true;
  bool dense = true;
  bool outer_aligned = operand.storage != nullptr && layout.offset % 4 == 0;
  bool rows_aligned = true;
  std::int64_t dense_stride = 1;
  for (std::size_t axis = layout.rank(); axis-- > 0;) {
    const std::int64_t stride = layout.strides[axis];
    if (axis < box.outer_rank) {
      outer_aligned = outer_aligned && stride % 4 == 0;
      continue;
    }
    constant = constant && stride == 0;
    dense = dense && stride == dense_stride;
    rows_aligned = rows_aligned && (axis == last || stride % 4 == 0);
    dense_stride *= layout.shape[axis];
  }
  if (constant) return Access::splat;
  if (aligned && dense && outer_aligned) return Access::linear;
  const bool in_one_row = last == box.outer_rank || (aligned && layout.shape[last] % 4 == 0);
  if (!in_one_row) return Access::scattered;
  if (layout.strides[last] == 0) return Access::splat;
  return aligned && layout.strides[last] == 1 && outer_aligned && rows_aligned ? Access::vector : Access::stepped;
}

bool Walk::can_store_vectors(const Box& box, std::size_t outputs) {
  return std::ranges::all_of(std::span(box.operands).last(outputs),
                             [&](const Operand& out) { return classify(box, out, true) <= Access::vector; });
}

Walk::Access Walk::access(std::size_t operand) const {
  const Operand& own = box_.operands[operand];
  const Access plain = classify(box_, own, options_.aligned);
  if (own.lookup == nullptr || plain == Access::scattered) return plain;
  // A table is read in vectors only if the whole quad has one index.
  const auto is_splat = [&](const Operand& earlier) {
    return earlier.lookup == nullptr && classify(box_, earlier, options_.aligned) == Access::splat;
  };
  const bool vectors = plain <= Access::vector && own.lookup->stride % 4 == 0 &&
                       std::ranges::all_of(std::span(box_.operands).first(operand), is_splat);
  return vectors ? plain : Access::stepped;
}

bool Walk::is_output(std::size_t operand) const {
  return options_.stores > 0 && box_.operands[operand].storage == box_.operands.back().storage;
}

// Threads that write single bytes or halves share words.
bool Walk::is_atomic(std::size_t operand) const {
  if (is_output(operand)) operand = output();
  return is_stored(operand) && !in_vectors(operand) && itemsize(box_.operands[operand].dtype) < 4;
}

bool Walk::has_binding(std::size_t operand) const {
  return (operand < expression_.operands.size() || is_stored(operand)) && box_.operands[operand].storage != nullptr &&
         !is_output(operand);
}

void Walk::add_parameters(Parameters& parameters) const {
  for (std::size_t i = 0; i < expression_.scalars.size(); ++i) parameters.add("scalar", expression_.scalars[i], i);
  for (std::size_t axis = 1; axis < box_.rank(); ++axis) {
    if (axis != box_.outer_rank) parameters.add("size", box_.shape()[axis], axis);
  }
  for (std::size_t operand = 0; operand <= output(); ++operand) {
    if (box_.operands[operand].source == Operand::Source::product) continue;
    const Layout& layout = box_.operands[operand].layout;
    parameters.add("offset", layout.offset, operand);
    const std::size_t strides = access(operand) == Access::linear ? box_.outer_rank : layout.rank();
    for (std::size_t axis = 0; axis < strides; ++axis) parameters.add("stride", layout.strides[axis], operand, axis);
    if (const backend::Lookup* lookup = box_.operands[operand].lookup) {
      parameters.add("entries", lookup->size, operand);
      parameters.add("entry_step", lookup->stride, operand);
      parameters.add("wrap", lookup->wraps ? lookup->size : 0, operand);
      parameters.add("slot", lookup->slot.value_or(0), operand);
    }
  }
}

void Walk::add_key(std::string& key) const {
  for (const std::size_t number :
       {box_.outer_rank, box_.rank(), output(), expression_.scalars.size(), expression_.scalars.size() >> 8U,
        options_.stores, std::size_t{expression_.report != nullptr}, std::size_t{options_.rolled},
        std::size_t{options_.together}, std::size_t{options_.gap}, std::size_t{options_.gap >> 8U}}) {
    key += static_cast<char>(number);
  }
  for (std::size_t i = 0; i <= output(); ++i) {
    const Operand& operand = box_.operands[i];
    key += {static_cast<char>(operand.dtype), static_cast<char>(operand.source), static_cast<char>(access(i)),
            static_cast<char>(is_output(i)), static_cast<char>(operand.lookup != nullptr && operand.lookup->slot)};
  }
  key += expression_.program.bytes();
}

}  // namespace wgx::wgsl
