#include "cpu/interpreter.hpp"

#include <atomic>
#include <cstring>
#include "platform/machine.hpp"

namespace wgx::cpu {

using Kind = ir::Step::Kind;

namespace {

void repeat(const Word* value, Lane lane, Word* to, std::size_t count) {
  with_word(lane, [&]<class W>(W word) {
    std::memcpy(&word, value, sizeof(W));
    std::fill_n(reinterpret_cast<W*>(to), count, word);
  });
}

bool is_ramp(const Word* values, std::size_t count) {
  if (values[count - 1] - values[0] != count - 1) return false;
  Word gaps = 0;
  for (std::size_t i = 0; i < count; ++i) gaps |= values[i] - values[0] - static_cast<Word>(i);
  return gaps == 0;
}

}  // namespace

void Interpreter::prepare(const Expression& expression, const backend::Box& box, std::size_t axis) {
  simd_ = &simd();
  expression_ = &expression;
  box_ = &box;
  axis_ = axis;
  outputs_ = expression.program.outputs();
  assign_registers();
}

Interpreter& Interpreter::prepared(const Expression& expression, const backend::Box& box, std::size_t axis) {
  thread_local Interpreter interpreter;
  interpreter.prepare(expression, box, axis);
  return interpreter;
}

// Registers are reused once their value is dead, so that a long chain stays in the first cache.
void Interpreter::assign_registers() {
  const std::vector<ir::Step>& steps = expression_->program.steps();
  if (values_.size() < steps.size()) {
    values_.resize(steps.size());
    last_use_.resize(steps.size());
    register_of_.resize(steps.size());
  }
  for (std::size_t i = 0; i < steps.size(); ++i) {
    for (const ir::Value value : steps[i].inputs()) last_use_[value] = i;
  }
  free_.clear();
  std::size_t used = 0;
  for (std::size_t i = 0; i + outputs_.size() < steps.size(); ++i) {
    // Taken before the arguments' are freed: a repeated vector must outlast the loop that reads it.
    register_of_[i] = free_.empty() ? used++ : free_.back();
    if (!free_.empty()) free_.pop_back();
    for (const ir::Value value : steps[i].inputs()) {
      if (last_use_[value] != i) continue;
      free_.push_back(register_of_[value]);
      last_use_[value] = 0;
    }
  }
  if (registers_.size() < used) registers_.resize(used);
}

Run Interpreter::load(const Operand& operand, std::int64_t position, Word* room, std::size_t count) const {
  if (operand.source == Operand::Source::product) return {product, every_element};
  const std::int64_t stride = operand.layout.strides[axis_];
  if (stride == 0) count = max_lanes;
  if (operand.source == Operand::Source::position) {
    for (std::size_t i = 0; i < count; ++i)
      room[i] = static_cast<Word>(position) + static_cast<Word>(i) * static_cast<Word>(stride);
  } else {
    const std::byte* first =
        memory_of(*operand.storage) + position * static_cast<std::int64_t>(itemsize(operand.dtype));
    if (stride == 1 && itemsize(operand.dtype) >= sizeof(Word))
      return {reinterpret_cast<const Word*>(first), every_element};
    simd_->loads[static_cast<std::size_t>(operand.dtype)](first, stride, room, count);
  }
  return {room, stride == 0 ? 0 : every_element};
}

std::int64_t Interpreter::entry(const backend::Lookup& lookup, Word index) const {
  const Word resolved = index + (lookup.wraps && index >= 0x80000000U ? static_cast<Word>(lookup.size) : 0);
  if (resolved < lookup.size) return resolved * lookup.stride;
  if (lookup.slot) {
    std::atomic_ref slot(reinterpret_cast<Word*>(memory_of(*expression_->report))[*lookup.slot]);
    for (Word held = slot; held < index && !slot.compare_exchange_weak(held, index);) {
    }
  }
  return 0;
}

Run Interpreter::look_up(const Operand& table, std::int64_t position, Run index, Word* room, std::size_t count) const {
  const backend::Lookup lookup = *table.lookup;
  if (index.mask == 0) return load(table, position + entry(lookup, index.data[0]), room, count);
  const std::int64_t stride = table.layout.strides[axis_];
  const auto for_each = [&](auto put) {
    for (std::size_t i = 0; i < count; ++i)
      put(i, position + static_cast<std::int64_t>(i) * stride + entry(lookup, index.data[i]));
  };
  if (table.storage == nullptr) {
    for_each([&](std::size_t i, std::int64_t at) { room[i] = static_cast<Word>(at); });
    return {room, every_element};
  }
  const std::byte* memory = memory_of(*table.storage);
  const auto fetch = [&]<class Stored>(Stored* to) {
    for_each([&](std::size_t i, std::int64_t at) { to[i] = reinterpret_cast<const Stored*>(memory)[at]; });
  };
  if (itemsize(table.dtype) >= sizeof(Word) && stride == 0 && lookup.stride == 1 && is_ramp(index.data, count)) {
    // As in a roll: at most two stretches of the table.
    const std::int64_t first = static_cast<std::int32_t>(index.data[0]);
    const auto total = static_cast<std::int64_t>(count);
    if (first >= (lookup.wraps ? -lookup.size : 0) && first + total <= lookup.size) {
      const auto size = static_cast<std::int64_t>(itemsize(table.dtype));
      const std::int64_t from_end = std::clamp<std::int64_t>(-first, 0, total);
      if (from_end == 0) return {reinterpret_cast<const Word*>(memory + (position + first) * size), every_element};
      std::memcpy(room, memory + (position + first + lookup.size) * size, from_end * size);
      std::memcpy(reinterpret_cast<std::byte*>(room) + from_end * size, memory + position * size,
                  (total - from_end) * size);
      return {room, every_element};
    }
  }
  if (itemsize(table.dtype) >= sizeof(Word)) {
    itemsize(table.dtype) == sizeof(Word) ? fetch(room) : fetch(reinterpret_cast<LongWord*>(room));
    return {room, every_element};
  }
  std::array<std::uint16_t, longest_run> narrow{};
  itemsize(table.dtype) == 2 ? fetch(narrow.data()) : fetch(reinterpret_cast<std::uint8_t*>(narrow.data()));
  simd_->loads[static_cast<std::size_t>(table.dtype)](reinterpret_cast<const std::byte*>(narrow.data()), 1, room,
                                                      count);
  return {room, every_element};
}

void Interpreter::prefetch(const Positions& positions, const Shape& axes, std::size_t count) const {
  constexpr std::size_t line = 64;
  for (std::size_t i = 0; i < expression_->operands.size() && !axes.empty(); ++i) {
    const Operand& operand = box_->operands[i];
    const std::int64_t jump = operand.layout.strides[axes.back()];
    if (operand.storage == nullptr || operand.layout.strides[axis_] != 1 || jump <= longest_run) continue;
    const std::size_t size = itemsize(operand.dtype);
    const std::size_t first = (positions[i] + jump) * size;
    const std::size_t end = std::min<std::size_t>(first + count * size, operand.storage->bytes());
    const std::byte* memory = memory_of(*operand.storage);
    for (std::size_t at = first; at < end; at += line) platform::prefetch(memory + at);
  }
}

const Word* Interpreter::run(const Positions& positions, std::size_t count, Word* hint) {
  const std::vector<ir::Step>& steps = expression_->program.steps();
  const std::size_t work = steps.size() - outputs_.size();
  for (std::size_t i = 0; i < work; ++i) {
    const ir::Step& step = steps[i];
    Word* room = registers_[register_of_[i]].words.data();
    if (step.kind == Kind::scalar) {
      repeat(&expression_->scalars[step.number], step.lane, room, max_lanes);
      values_[i] = {room, 0};
    } else if (step.kind == Kind::operand) {
      values_[i] = load(box_->operands[step.number], positions[step.number], room, count);
    } else if (step.kind == Kind::load) {
      values_[i] =
          look_up(box_->operands[step.number], positions[step.number], values_[step.arguments[0]], room, count);
    } else {
      const std::array arguments{values_[step.arguments[0]], values_[step.arguments[1]], values_[step.arguments[2]],
                                 values_[step.arguments[3]]};
      const bool varies =
          std::any_of(arguments.begin(), arguments.begin() + step.arity, [](Run run) { return run.mask != 0; });
      // Only the last step, since the hint may be where an operand lies.
      if (hint != nullptr && varies && i + 1 == work && i == outputs_.back().arguments[0]) room = hint;
      simd_->loop(step.op, step.argument_lane)(arguments.data(), room, varies ? count : max_lanes);
      values_[i] = {room, varies ? every_element : 0};
    }
  }
  return output(outputs_.size() - 1, count);
}

const Word* Interpreter::output(std::size_t number, std::size_t count) {
  const ir::Value value = outputs_[number].arguments[0];
  const Run& result = values_[value];
  if (result.mask == 0) repeat(result.data, outputs_[number].lane, registers_[register_of_[value]].words.data(), count);
  return result.data;
}

}  // namespace wgx::cpu
