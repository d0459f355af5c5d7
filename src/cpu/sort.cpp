// Sorting: a radix sort of bytes, and a comparison sort for short rows.
#include <numeric>

#include "cpu/reader.hpp"
#include "cpu/scalar_ops.hpp"

namespace wgx::cpu {
namespace {

using ir::Sort;

// Dense words, and perhaps an index for each.
struct Items {
  Word* values;
  Word* indices;

  [[nodiscard]] Items from(std::int64_t first) const {
    return {values + first, indices != nullptr ? indices + first : nullptr};
  }
};

// The values' own bits are moved, and ordered by this. So -0 ties with 0, and both come out as they went in.
struct Key {
  bool is_float;
  Word flip;
  Word nan_key;

  Word operator()(Word word) const {
    if (!is_float) return word ^ flip;
    return scalar::is_nan(word) ? nan_key : scalar::float_order(word) ^ flip;
  }
};

constexpr std::int64_t longest_compared = 64;

void sort_by_comparing(Key key, Items row, std::int64_t length) {
  std::array<std::uint64_t, longest_compared> keys{};
  std::array<Word, longest_compared> words{};
  std::copy_n(row.values, length, words.begin());
  for (std::int64_t i = 0; i < length; ++i) keys[i] = std::uint64_t{key(words[i])} << 32U | i;
  // Counting has no branch to mispredict.
  for (std::int64_t i = 0; i < length; ++i) {
    const auto place =
        std::count_if(keys.begin(), keys.begin() + length, [&](std::uint64_t other) { return other < keys[i]; });
    row.values[place] = words[i];
    if (row.indices != nullptr) row.indices[place] = static_cast<Word>(i);
  }
}

// Each byte moves the items from one place to the other. `chunks` tasks share the work.
void sort_by_radix(const Sort& order, Key key, Items from, Items to, std::int64_t chunks) {
  const std::int64_t chunk = ceil_div(order.length, chunks);
  thread_local std::vector<std::array<Word, 256>> own;
  auto& places = own;
  places.resize(chunks);
  const auto for_each_chunk = [&](const auto& task) {
    if (chunks == 1) return task(0, order.length);
    parallel_ranges(order.length, chunk, task);
  };
  for (int pass = 0; pass < order.bytes; ++pass, std::swap(from, to)) {
    const auto digit = [key, shift = 8 * (order.first_byte + pass)](Word word) { return (key(word) >> shift) & 255U; };
    for_each_chunk([=, &places](std::int64_t first, std::int64_t end) {
      std::array<Word, 256> counts{};
      for (std::int64_t i = first; i < end; ++i) ++counts[digit(from.values[i])];
      places[first / chunk] = counts;
    });
    for (Word value = 0, total = 0; value < 256; ++value) {
      for (auto& counts : places) total += std::exchange(counts[value], total);
    }
    for_each_chunk([=, &places](std::int64_t first, std::int64_t end) {
      std::array<Word, 256> next = places[first / chunk];
      for (std::int64_t i = first; i < end; ++i) {
        const Word place = next[digit(from.values[i])]++;
        to.values[place] = from.values[i];
        if (to.indices != nullptr) to.indices[place] = pass == 0 ? static_cast<Word>(i) : from.indices[i];
      }
    });
  }
}

}  // namespace

void Backend::run(const Sort& order, const Work& work) {
  const Expression& input = work.expression;
  const backend::Storage& values = *work.outputs[0].storage;
  const backend::Storage* indices = order.with_indices ? work.outputs[1].storage : nullptr;
  const Lane lane = input.program.result_lane();
  const Key key{lane == Lane::f32, order.flip(lane), order.nan_key()};
  const std::int64_t count = element_count(input.shape);
  const std::int64_t length = order.length;
  const bool compares = length <= longest_compared;
  const auto other_values = compares ? nullptr : allocate(4 * count);
  const auto other_indices = compares || indices == nullptr ? nullptr : allocate(4 * count);
  const auto items = [](const backend::Storage* words, const backend::Storage* numbers) {
    return Items{words != nullptr ? words_of(*words) : nullptr, numbers != nullptr ? words_of(*numbers) : nullptr};
  };
  Items from = items(&values, indices);
  Items to = items(other_values.get(), other_indices.get());
  // So that the last pass writes the output.
  const bool starts_elsewhere = !compares && order.bytes % 2 == 1;
  if (starts_elsewhere) std::swap(from, to);
  map(input, Operand::dense(starts_elsewhere ? *other_values : values, dtype_of(lane), input.shape));

  runtime().launch("sort", {}, {&values, indices}, [&] {
    const std::int64_t rows = count / length;
    const std::int64_t chunks =
        rows < thread_count() ? std::clamp<std::int64_t>(length / task_size, 1, thread_count()) : 1;
    const auto sort_rows = [&](std::int64_t row, std::int64_t end) {
      for (; row < end; ++row) {
        if (compares) {
          sort_by_comparing(key, from.from(row * length), length);
        } else {
          sort_by_radix(order, key, from.from(row * length), to.from(row * length), chunks);
        }
      }
    };
    if (chunks > 1) return sort_rows(0, rows);
    parallel_ranges(rows, ceil_div(task_size / 4, length), sort_rows);
  });
}

}  // namespace wgx::cpu
