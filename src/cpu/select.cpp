// Keeping the elements that a mask selects. Each task has a stretch of task_size elements.
#include <numeric>

#include "cpu/reader.hpp"

namespace wgx::cpu {

backend::Tally Backend::count_selected(const Expression& masked) {
  const Expression mask = masked.output(0);
  const backend::Box box = sequence_box(mask);
  const std::int64_t stretches = ceil_div(box.inner_count(), task_size);
  const auto totals = allocate(sizeof(Word) * stretches);
  Word* counts = words_of(*totals);
  const Simd::Fold sum =
      simd().folds[static_cast<std::size_t>(ir::Reduction::sum)][static_cast<std::size_t>(Lane::u32)];
  runtime().launch("count selected", mask, {}, [&] {
    parallel_ranges(box.inner_count(), task_size, [&](std::int64_t first, std::int64_t end) {
      Word total = 0;
      Reader(mask, box).for_each_run(first, end, [&](const Word* flags, std::int64_t, std::int64_t count) {
        total += static_cast<Word>(sum(flags, count));
      });
      counts[first / task_size] = total;
    });
  });
  std::inclusive_scan(counts, counts + stretches, counts);
  return {totals, 0, stretches};
}

void Backend::select(const Expression& masked, const backend::Tally& /*tally*/, std::span<const std::uint32_t> totals,
                     const Operand& out) {
  const Expression mask = masked.output(0);
  const Expression values = masked.output(1);
  const backend::Box mask_box = sequence_box(mask);
  const backend::Box values_box = sequence_box(values);
  runtime().launch("select", masked, {out.storage}, [&] {
    parallel_ranges(mask_box.inner_count(), task_size, [&](std::int64_t first, std::int64_t end) {
      std::int64_t next = first == 0 ? 0 : totals[first / task_size - 1];
      if (totals[first / task_size] == next) return;
      Reader reader(values, values_box);
      with_word(lane_of(out.dtype), [&]<class W>(W /*type*/) {
        std::array<W, longest_run + max_lanes> kept{};
        Reader(mask, mask_box).for_each_run(first, end, [&](const Word* flags, std::int64_t at, std::int64_t count) {
          const W* run = as<W>(reader.read(at, count));
          std::int64_t found = 0;
          for (std::int64_t i = 0; i < count; found += flags[i++]) kept[found] = run[i];
          store_run(as_words(kept.data()), out, next, found);
          next += found;
        });
      });
    });
  });
}

}  // namespace wgx::cpu
