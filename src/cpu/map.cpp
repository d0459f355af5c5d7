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

  const Operand& out = box.operands.back();
  const auto bytes = static_cast<std::int64_t>(itemsize(out.dtype));
  const std::int64_t stride = out.layout.strides[runs.axis];
  const Simd::Store store = simd().stores[static_cast<std::size_t>(out.dtype)];
  const auto do_runs = [&](std::int64_t first, std::int64_t end) {
    Interpreter& interpreter = Interpreter::prepared(expression, box, runs.axis);
    Cursor cursor(box, runs, axes, origin(box), first);
    for (std::int64_t i = first; i < end; ++i, cursor.advance()) {
      const std::size_t count = cursor.run_length();
      std::byte* destination = memory_of(*out.storage) + cursor.positions[box.operands.size() - 1] * bytes;
      // Loops write whole vectors.
      const bool direct = bytes == sizeof(Word) && stride == 1 && count % max_lanes == 0;
      const Word* values =
          interpreter.run(cursor.positions, count, direct ? reinterpret_cast<Word*>(destination) : nullptr);
      if (static_cast<const void*>(values) != destination) store(values, destination, stride, count);
    }
  };

  const std::int64_t total = Cursor::steps(box, runs, axes);
  if (total == 1) return do_runs(0, 1);
  const std::int64_t work = std::min(runs.length, box.shape()[runs.axis]) * (1 + expression.program.cost() / 8);
  parallel_ranges(total, ceil_div(task_size, work), do_runs);
}

}  // namespace

void Backend::map(const Expression& expression, const Operand& out) {
  launch("map", expression, {out.storage}, [&] { map_box(expression, elementwise_box(expression, out)); });
}

}  // namespace wgx::cpu
