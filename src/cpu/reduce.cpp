// Reductions. The work is cut up by shape alone, so the number of threads does not change the result.
#include <bit>
#include <cstring>
#include <limits>

#include "core/parallel.hpp"
#include "cpu/interpreter.hpp"
#include "cpu/wide_product.hpp"

namespace wgx::cpu {
namespace {

using ir::Reduction;

template <class T>
class Reducer {
 public:
  Reducer(Reduction reduction, const Expression& input, const backend::ReductionBox& box)
      : reduction_(reduction),
        input_(input),
        box_(box.box),
        runs_(Runs::choose(box_)),
        folds_runs_(box.is_reduced(runs_.axis)) {
    for (std::size_t axis = 0; axis < box_.rank(); ++axis) {
      (box.is_reduced(axis) ? reduced_axes_ : kept_axes_).push_back(static_cast<std::int64_t>(axis));
    }
  }

  void run() {
    constexpr std::int64_t enough_tasks = 64;
    const std::int64_t kept = Cursor::steps(box_, runs_, kept_axes_);
    const std::int64_t reduced = Cursor::steps(box_, runs_, reduced_axes_);
    const std::int64_t run = std::min(runs_.length, box_.shape()[runs_.axis]);
    const std::int64_t width = folds_runs_ ? 1 : run;
    const std::int64_t runs_per_task = ceil_div(task_size, run);
    // With 2048 elements to a part, the parts take under 1% of the input.
    const std::int64_t chunk =
        std::max({runs_per_task, 2048 * width / run, ceil_div(reduced, ceil_div(enough_tasks, kept))});
    const std::int64_t splits = ceil_div(reduced, chunk);

    if (splits == 1) {
      return parallel_ranges(kept, ceil_div(runs_per_task, reduced), [&](std::int64_t first, std::int64_t end) {
        Interpreter& interpreter = Interpreter::prepared(input_, box_, runs_.axis);
        std::vector<Total> totals(width);
        Cursor outputs(box_, runs_, kept_axes_, origin(box_), first);
        for (std::int64_t i = first; i < end; ++i, outputs.advance()) {
          accumulate(interpreter, outputs, 0, reduced, totals.data());
          finish(outputs, totals.data());
        }
      });
    }
    std::vector<Total> parts(splits * kept * width);
    parallel_for(splits * kept, [&](std::int64_t task) {
      const Cursor outputs(box_, runs_, kept_axes_, origin(box_), task % kept);
      std::vector<Total> own(width);  // Neighbouring parts share cache lines.
      accumulate(Interpreter::prepared(input_, box_, runs_.axis), outputs, task / kept * chunk,
                 std::min(reduced, (task / kept + 1) * chunk), own.data());
      std::ranges::copy(own, parts.begin() + task * width);
    });
    for (std::int64_t i = kept * width; i < std::ssize(parts); ++i) merge(parts[i % (kept * width)], parts[i]);
    Cursor outputs(box_, runs_, kept_axes_, origin(box_), 0);
    for (std::int64_t i = 0; i < kept; ++i, outputs.advance()) finish(outputs, &parts[i * width]);
  }

 private:
  using Wide = std::conditional_t<std::is_floating_point_v<T>, double, T>;
  using Wrapping = std::conditional_t<std::is_floating_point_v<T>, double, WordFor<T>>;
  using W = WordFor<T>;

  struct Total {
    Wide value;
    Word position;  // Or the exponent of a WideProduct.
  };

  [[nodiscard]] bool is_wide() const { return std::is_floating_point_v<T> && reduction_ == Reduction::prod; }
  static WideProduct wide(const Total& total) {
    return {static_cast<double>(total.value), static_cast<std::int32_t>(total.position)};
  }

  [[nodiscard]] bool smallest_wins() const { return reduction_ == Reduction::min || reduction_ == Reduction::argmin; }

  // The reduction of values that this one rests on, as an index of Simd::folds.
  [[nodiscard]] std::size_t fold_number() const {
    return static_cast<std::size_t>(reduction_ < Reduction::min ? reduction_
                                    : smallest_wins()           ? Reduction::min
                                                                : Reduction::max);
  }

  [[nodiscard]] Total neutral() const {
    using Limits = std::numeric_limits<Wide>;
    if (reduction_ < Reduction::min) return {static_cast<Wide>(reduction_ == Reduction::prod), 0};
    if constexpr (Limits::has_infinity) return {smallest_wins() ? Limits::infinity() : -Limits::infinity(), ~Word{0}};
    return {smallest_wins() ? Limits::max() : Limits::min(), ~Word{0}};
  }

  static bool same(Wide a, Wide b) { return a == b || (std::isnan(a) && std::isnan(b)); }

  [[nodiscard]] bool beats(const Total& challenger, const Total& holder) const {
    const bool gives_value = reduction_ == Reduction::min || reduction_ == Reduction::max;
    if (gives_value && challenger.value == 0 && holder.value == 0)  // As in the vector loops, -0 is below 0.
      return std::signbit(static_cast<double>(challenger.value)) == smallest_wins();
    if (same(challenger.value, holder.value)) return challenger.position < holder.position;
    return std::isnan(challenger.value) ||
           (smallest_wins() ? challenger.value < holder.value : challenger.value > holder.value);
  }

  void merge(Total& total, const Total& more) const {
    const auto a = static_cast<Wrapping>(total.value);
    const auto b = static_cast<Wrapping>(more.value);
    if (is_wide()) {
      WideProduct product = wide(total);
      product.multiply(wide(more));
      total = {static_cast<Wide>(product.fraction), static_cast<Word>(product.exponent)};
    } else if (reduction_ < Reduction::min) {
      total.value = static_cast<Wide>(reduction_ == Reduction::sum ? a + b : a * b);
    } else if (beats(more, total)) {
      total = more;
    }
  }

  [[nodiscard]] std::size_t outputs_at(const Cursor& outputs) const { return folds_runs_ ? 1 : outputs.run_length(); }

  // Reduces steps `first` to `end` of the reduced axes, for one output or one run of them.
  void accumulate(Interpreter& interpreter, const Cursor& outputs, std::int64_t first, std::int64_t end,
                  Total* totals) const {
    constexpr std::int64_t runs_between_merges = 64;  // Few enough that rounding in floats stays small.
    constexpr std::array ops{ir::Op::add, ir::Op::multiply, ir::Op::minimum, ir::Op::maximum};
    const Simd::Loop combine = simd_.loop(ops[fold_number()], input_.program.result_lane());
    alignas(64) std::array<W, longest_run> recent;  // NOLINT(*-member-init): written before it is read.
    std::fill_n(totals, outputs_at(outputs), neutral());

    Cursor cursor(box_, runs_, reduced_axes_, outputs.positions, first);
    for (std::int64_t step = first; step < end; ++step, cursor.advance()) {
      const std::size_t count = folds_runs_ ? cursor.run_length() : outputs.run_length();
      if (!folds_runs_) interpreter.prefetch(cursor.positions, reduced_axes_, count);
      const W* values = as<W>(interpreter.run(cursor.positions, count));
      const auto position =
          static_cast<Word>(gives_position(reduction_) ? cursor.positions[input_.operands.size()] : 0);
      if (folds_runs_) {
        fold_run(values, count, position, *totals);
        continue;
      }
      if (!gives_position(reduction_) && !is_wide()) {
        const std::int64_t since_merge = (step - first) % runs_between_merges;
        const std::array both{Run{as_words(recent.data()), every_element},
                              Run{reinterpret_cast<const Word*>(values), every_element}};
        if (since_merge == 0) {
          std::copy_n(values, round_up(count, max_lanes), recent.data());
        } else {
          combine(both.data(), as_words(recent.data()), count);
        }
        if (since_merge + 1 < runs_between_merges && step + 1 < end) continue;
        values = recent.data();
      }
      for (std::size_t i = 0; i < count; ++i) merge(totals[i], {std::bit_cast<T>(values[i]), position});
    }
  }

  void fold_run(const W* values, std::size_t count, Word position, Total& total) const {
    if (is_wide()) {
      for (std::size_t i = 0; i < count; ++i) merge(total, {std::bit_cast<T>(values[i]), 0});
      return;
    }
    const Simd::Fold fold = simd_.folds[fold_number()][static_cast<std::size_t>(input_.program.result_lane())];
    Total found{std::bit_cast<T>(static_cast<W>(fold(reinterpret_cast<const Word*>(values), count))), position};
    if (gives_position(reduction_) && beats(found, total)) {
      const W* first =
          std::find_if(values, values + count, [&](W word) { return same(std::bit_cast<T>(word), found.value); });
      found.position +=
          static_cast<Word>((first - values) * box_.operands[input_.operands.size()].layout.strides[runs_.axis]);
    }
    merge(total, found);
  }

  void finish(const Cursor& outputs, const Total* totals) const {
    const Operand& out = box_.operands.back();
    std::byte* first = memory_of(*out.storage) + outputs.positions[box_.operands.size() - 1] * itemsize(out.dtype);
    const auto stride = static_cast<std::size_t>(out.layout.strides[runs_.axis]);
    for (std::size_t i = 0, count = outputs_at(outputs); i < count; ++i) {
      const T value = is_wide() ? static_cast<T>(wide(totals[i]).value()) : static_cast<T>(totals[i].value);
      if (gives_position(reduction_)) {
        reinterpret_cast<Word*>(first)[i * stride] = totals[i].position;
      } else {
        reinterpret_cast<W*>(first)[i * stride] = std::bit_cast<W>(value);
      }
    }
  }

  const Simd& simd_ = simd();
  Reduction reduction_;
  const Expression& input_;
  const backend::Box& box_;
  Runs runs_;
  // Whether a run lies along a reduced axis. If not, each of its elements has an output of its own.
  bool folds_runs_;
  Shape kept_axes_;
  Shape reduced_axes_;
};

}  // namespace

void Backend::run(const ir::Reduce& reduce, const Work& work) {
  const Expression& input = work.expression;
  const backend::Storage& out = *work.outputs[0].storage;
  const Reduction reduction = reduce.reduction;
  runtime().launch(name(reduction), input, {&out}, [&] {
    const backend::ReductionBox box = reduction_box(reduction, input, reduce.axes, work.outputs[0]);
    switch (input.program.result_lane()) {
      case Lane::f32: return Reducer<float>(reduction, input, box).run();
      case Lane::i32: return Reducer<std::int32_t>(reduction, input, box).run();
      case Lane::u32: return Reducer<std::uint32_t>(reduction, input, box).run();
      case Lane::f64: return Reducer<double>(reduction, input, box).run();
      case Lane::i64: return Reducer<std::int64_t>(reduction, input, box).run();
      case Lane::u64: return Reducer<std::uint64_t>(reduction, input, box).run();
    }
  });
}

}  // namespace wgx::cpu
