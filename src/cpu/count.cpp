// Histograms.
#include <bit>

#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

template <class T>
class Binner {
 public:
  explicit Binner(const Operand& edges)
      : edges_(reinterpret_cast<const T*>(memory_of(*edges.storage)) + edges.layout.offset),
        bins_(edges.layout.count() - 1),
        low_(edges_[0]),
        high_(edges_[bins_]),
        bins_per_unit_(high_ > low_ ? static_cast<double>(bins_) / (static_cast<double>(high_) - low_) : 0) {}

  // The number of bins for a value that is in none.
  std::int64_t operator()(Word word) const {
    const T x = std::bit_cast<T>(word);
    if (!(x >= low_ && x <= high_)) return bins_;
    const double place = (static_cast<double>(x) - low_) * bins_per_unit_;  // NaN, if an edge is infinite.
    const std::int64_t guess = place < static_cast<double>(bins_) ? static_cast<std::int64_t>(place) : bins_ - 1;
    if (x >= edges_[guess] && (x < edges_[guess + 1] || guess + 1 == bins_)) return guess;
    if (guess + 2 < bins_ && x >= edges_[guess + 1] && x < edges_[guess + 2]) return guess + 1;
    return std::upper_bound(edges_, edges_ + bins_, x) - edges_ - 1;
  }

 private:
  const T* edges_;
  std::int64_t bins_;
  T low_;
  T high_;
  double bins_per_unit_;
};

template <class BinOf>
void count_with(BinOf bin_of, std::int64_t bins, const Expression& input, Word* out) {
  const backend::Box box = unordered_box(input);
  const std::int64_t count = box.inner_count();
  // Each task but the first has counts of its own, which together take under 2% of even a bool input.
  const std::int64_t tasks =
      std::clamp<std::int64_t>(std::min(count / task_size, 1 + count / (256 * bins)), 1, thread_count());
  const std::int64_t share = ceil_div(count, tasks);
  std::vector<std::vector<Word>> others(tasks - 1, std::vector<Word>(tasks > 1 ? bins : 0));
  std::fill_n(out, bins, 0);
  parallel_ranges(count, share, [&](std::int64_t first, std::int64_t end) {
    Word* counts = first == 0 ? out : others[first / share - 1].data();
    Reader(input, box).for_each_run(first, end, [=](const Word* values, std::int64_t, std::int64_t length) {
      const auto bin_at = [=](std::int64_t i) { return static_cast<Word>(bin_of(values[i])); };
      in_batches(0, length, bin_at, [=](std::int64_t, std::span<const Word> found) {
        for (const Word bin : found) {
          if (bin < bins) ++counts[bin];
        }
      });
    });
  });
  for (const std::vector<Word>& counts : others) std::transform(counts.begin(), counts.end(), out, out, std::plus<>());
}

}  // namespace

void Backend::run(const ir::Count& count, const Work& work) {
  const Expression& input = work.expression;
  const backend::Storage& out = *work.outputs[0].storage;

  runtime().launch("count", input, {&out}, [&] {
    if (work.arrays.empty())
      return count_with([](Word word) { return std::int64_t{word}; }, count.bins, input, words_of(out));
    if (input.program.result_lane() == Lane::f32)
      return count_with(Binner<float>(work.arrays[0]), count.bins, input, words_of(out));
    count_with(Binner<Word>(work.arrays[0]), count.bins, input, words_of(out));
  });
}

}  // namespace wgx::cpu
