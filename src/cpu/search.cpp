// Binary search in a sorted row.
#include "cpu/reader.hpp"

namespace wgx::cpu {

void Backend::run(const ir::Search& search, const Work& work) {
  const Operand& row = work.arrays[0];
  Word* out = words_of(*work.outputs[0].storage);
  const Simd::Loop sort_key = simd().loop(ir::Op::sort_key, lane_of(row.dtype));
  const backend::Box box = sequence_box(work.expression);
  // The searches of a run go in step, so that their cache misses overlap.
  const auto search_run = [&]<class W>(W /*type*/, const Word* values, std::int64_t at, std::int64_t count) {
    const W* sorted = as<W>(words_of(*row.storage)) + row.layout.offset;
    std::array<W, longest_run + max_lanes> wanted{};
    std::array<W, longest_run + max_lanes> seen{};
    const auto to_keys = [&](const Word* from, W* to) {
      sort_key(std::array{Run{from, every_element}}.data(), as_words(to), count);
    };
    to_keys(values, wanted.data());
    Word* first = out + at;
    std::fill_n(first, count, 0);
    for (auto length = static_cast<Word>(row.layout.count()); length > 0;) {
      const Word step = (length + 1) / 2;
      for (std::int64_t i = 0; i < count; ++i) seen[i] = sorted[first[i] + step - 1];
      to_keys(as_words(seen.data()), seen.data());
      for (std::int64_t i = 0; i < count; ++i)
        first[i] += (search.right ? seen[i] <= wanted[i] : seen[i] < wanted[i]) ? step : 0;
      length /= 2;
    }
  };
  runtime().launch("search", work.expression, {row.storage, work.outputs[0].storage}, [&] {
    parallel_ranges(box.inner_count(), task_size / 16, [&](std::int64_t first, std::int64_t end) {
      Reader(work.expression, box).for_each_run(first, end, [&](auto... run) {
        with_word(lane_of(row.dtype), [&](auto type) { search_run(type, run...); });
      });
    });
  });
}

}  // namespace wgx::cpu
