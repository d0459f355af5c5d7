// Elementwise kernels.
#include <numeric>

#include "core/parallel.hpp"
#include "cpu/interpreter.hpp"

namespace wgx::cpu {
namespace {

void map_box(const Expression& expression, const backend::Box& box) {
  Runs runs = Runs::choose(box);
  Shape axes = box.shape();
  std::iota(axes.begin(), axes.end(), 0);
  for (std::size_t i = 0; i < expression.operands.size() && box.rank() > 1; ++i) {
    // Short runs, one below the other, use all of each cache line of a transposed operand before it is evicted.
    if (const auto dense_axis = transposed_axis(box.operands[i])) {
      runs.length = 64;
      std::rotate(axes.begin() + *dense_axis, axes.begin() + *dense_axis + 1, axes.end());
      break;
    }
  }

  const std::size_t first_output = expression.operands.size();
  const std::size_t last_output = box.operands.size() - 1;
  const bool last_is_words =
      itemsize(box.operands.back().dtype) >= sizeof(Word) && box.operands.back().layout.strides[runs.axis] == 1;
  const auto do_runs = [&](std::int64_t first, std::int64_t end) {
    Interpreter& interpreter = Interpreter::prepared(expression, box, runs.axis);
    Cursor cursor(box, runs, axes, origin(box), first);
    for (std::int64_t i = first; i < end; ++i, cursor.advance()) {
      const std::size_t count = cursor.run_length();
      const auto destination = [&](std::size_t output) {
        const Operand& out = box.operands[output];
        return memory_of(*out.storage) + cursor.positions[output] * static_cast<std::int64_t>(itemsize(out.dtype));
      };
      // Loops write whole vectors.
      const bool direct = last_is_words && count % max_lanes == 0;
      interpreter.run(cursor.positions, count, direct ? reinterpret_cast<Word*>(destination(last_output)) : nullptr);
      for (std::size_t output = first_output; output <= last_output; ++output) {
        const Operand& out = box.operands[output];
        const Word* values = interpreter.output(output - first_output, count);
        if (static_cast<const void*>(values) == destination(output)) continue;
        simd().stores[static_cast<std::size_t>(out.dtype)](values, destination(output), out.layout.strides[runs.axis],
                                                           count);
      }
    }
  };

  const std::int64_t total = Cursor::steps(box, runs, axes);
  if (total == 1) return do_runs(0, 1);
  const std::int64_t work = std::min(runs.length, box.shape()[runs.axis]) * (1 + expression.program.cost() / 8);
  parallel_ranges(total, ceil_div(task_size, work), do_runs);
}

}  // namespace

void Backend::map(const Expression& expression, std::span<const Operand> outputs) {
  std::array<const backend::Storage*, backend::max_outputs> storages{};
  std::ranges::transform(outputs, storages.begin(), &Operand::storage);
  runtime().launch(expression.has_loads() ? "gather" : "map", expression, storages,
                   [&] { map_box(expression, elementwise_box(expression, outputs)); });
}

}  // namespace wgx::cpu
