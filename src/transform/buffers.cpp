// When each buffer of a Tape lives.
#include <algorithm>

#include "transform/tape.hpp"

namespace wgx::transform {
namespace {

using Buffer = Tape::Buffer;

// A buffer that ends at this step, and whose elements it reads only where it writes them.
std::optional<std::size_t> to_write_over(const Tape& tape, const Tape::Step& step) {
  if (!std::holds_alternative<Tape::Map>(step.action) || step.outputs.size() != 1 || step.allocates.size() != 1)
    return {};
  const Operand& out = step.outputs[0];
  for (const std::size_t buffer : step.frees) {
    const auto is_in_step = [&](const Operand& operand) {
      return operand.storage != &tape.buffers[buffer] ||
             (operand.dtype == out.dtype && operand.layout == out.layout && operand.lookup == nullptr);
    };
    if (buffer >= tape.inputs.size() && buffer != step.allocates[0] && !step.expression.has_loads() &&
        tape.buffers[buffer].bytes() == out.storage->bytes() &&
        std::ranges::all_of(step.expression.operands, is_in_step))
      return buffer;
  }
  return {};
}

// Whether one kernel makes all of an output, after the last use of the input that it replaces.
bool can_take_place(const Tape& tape, const Tape::Output& output, std::size_t input, const Tape::Step& step) {
  const Tape::Input& old = tape.inputs[input];
  return old.role == Role::replaced && !old.is_written && !old.is_scalar && old.is_dense && !step.inherits &&
         step.allocates == std::vector{output.buffer} && output.layout.is_dense() &&
         std::cmp_equal(tape.buffers[output.buffer].bytes(), output.layout.count() * itemsize(output.dtype));
}

std::uint64_t peak_of(const Tape& tape) {
  const auto counted = [&](std::size_t buffer) {
    return buffer < tape.inputs.size() && tape.inputs[buffer].role == Role::borrowed ? 0 : tape.buffers[buffer].bytes();
  };
  std::uint64_t live = 0;
  for (std::size_t input = 0; input < tape.inputs.size(); ++input) live += counted(input);
  std::uint64_t peak = live;
  for (const Tape::Step& step : tape.steps) {
    for (const std::size_t buffer : step.allocates) live += counted(buffer);
    const std::optional<std::size_t> taken = step.inherits;
    peak = std::max(peak, live - (taken ? counted(*taken) : 0));
    for (const std::size_t buffer : step.frees) live -= counted(buffer);
  }
  return peak;
}

}  // namespace

void plan_buffers(Tape& tape) {
  // One before and one after all others, for the buffers that no kernel touches.
  tape.steps.insert(tape.steps.begin(), {Tape::Wait()});
  tape.steps.push_back({Tape::Wait()});
  std::vector<std::size_t> last(tape.buffers.size());
  std::vector<std::size_t> last_write(tape.buffers.size());
  std::size_t last_with_tickets = 0;
  for (std::size_t i = 0; i < tape.steps.size(); ++i) {
    Tape::Step& step = tape.steps[i];
    for (const Operand* operand : step.operands()) {
      const std::size_t buffer = Buffer::of(*operand);
      if (std::exchange(last[buffer], i) == 0 && buffer >= tape.inputs.size()) step.allocates.push_back(buffer);
    }
    for (const Operand& out : step.outputs) last_write[Buffer::of(out)] = i;
    if (step.tickets != 0) last_with_tickets = i;
  }
  std::vector<bool> is_result(tape.buffers.size());
  for (std::size_t i = 0; i < tape.outputs.size(); ++i) {
    const Tape::Output& output = tape.outputs[i];
    if (!is_result[output.buffer] && last[output.buffer] == 0 && output.buffer >= tape.inputs.size())
      tape.steps[0].allocates.push_back(output.buffer);
    is_result[output.buffer] = true;
    // An input's place is taken as soon as may be, which frees its memory.
    std::size_t when = tape.steps.size() - 1;
    if (const std::optional<std::size_t> input = output.replaces) {
      const std::size_t writer = last_write[output.buffer];
      const bool is_only_use = std::ranges::count(tape.outputs, output.buffer, &Tape::Output::buffer) == 1 &&
                               std::ranges::count(tape.outputs, *input, &Tape::Output::buffer) == 0;
      if (last[*input] < writer && last_with_tickets < writer && is_only_use &&
          can_take_place(tape, output, *input, tape.steps[writer])) {
        tape.steps[writer].inherits = input;
        tape.inputs[*input].is_written = true;
      }
      when = last[*input] = std::max({last[*input], writer, last_with_tickets});
    }
    tape.steps[when].commits.push_back(i);
  }
  for (std::size_t buffer = 0; buffer < last.size(); ++buffer) {
    if (!is_result[buffer] && (last[buffer] > 0 || buffer < tape.inputs.size()))
      tape.steps[last[buffer]].frees.push_back(buffer);
  }
  for (Tape::Step& step : tape.steps) {
    if (!step.inherits) step.inherits = to_write_over(tape, step);
  }
  tape.peak_bytes = peak_of(tape);
}

}  // namespace wgx::transform
