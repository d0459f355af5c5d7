// Sorting: a radix sort from the top digit down, and a comparison sort for short rows.
#include <hwy/cache_control.h>

#include <numeric>

#include "cpu/reader.hpp"
#include "cpu/scalar_ops.hpp"

namespace wgx::cpu {
namespace {

using ir::Sort;

// Dense values, and perhaps an index for each.
template <class W>
struct Items {
  W* values;
  Word* indices;

  [[nodiscard]] Items from(std::int64_t first) const {
    return {values + first, indices != nullptr ? indices + first : nullptr};
  }
};

// The values' own bits are moved, and ordered by this. So -0 ties with 0, and both come out as they went in.
template <class W>
struct Key {
  bool is_float;
  W flip;
  W nan_key;
  int most_digit_bits;

  W operator()(W word) const {
    if (!is_float) return word ^ flip;
    return scalar::is_nan(word) ? nan_key : scalar::float_order(word) ^ flip;
  }
};

constexpr std::int64_t longest_compared = 64;

template <class W>
void sort_by_comparing(Key<W> key, Items<W> row, std::int64_t length) {
  std::array<W, longest_compared> keys{};
  std::array<W, longest_compared> words{};
  std::copy_n(row.values, length, words.begin());
  std::transform(words.begin(), words.begin() + length, keys.begin(), key);
  // Counting has no branch to mispredict.
  for (std::int64_t i = 0; i < length; ++i) {
    const W own = keys[i];
    const auto place = std::count_if(keys.begin(), keys.begin() + i, [=](W other) { return other <= own; }) +
                       std::count_if(keys.begin() + i, keys.begin() + length, [=](W other) { return other < own; });
    row.values[place] = words[i];
    if (row.indices != nullptr) row.indices[place] = static_cast<Word>(i);
  }
}

// For items that are near their places already. `to` may be `from`.
template <class W>
void sort_by_inserting(Key<W> key, Items<W> from, Items<W> to, std::int64_t length) {
  W greatest = 0;
  for (std::int64_t i = 0; i < length; ++i) {
    const W word = from.values[i];
    const Word index = from.indices != nullptr ? from.indices[i] : 0;
    const W own = key(word);
    std::int64_t place = i;
    if (own < greatest) {
      do {
        to.values[place] = to.values[place - 1];
        if (to.indices != nullptr) to.indices[place] = to.indices[place - 1];
        --place;
      } while (place > 0 && own < key(to.values[place - 1]));
    }
    greatest = std::max(greatest, own);
    to.values[place] = word;
    if (to.indices != nullptr) to.indices[place] = index;
  }
}

constexpr std::int64_t longest_inserted = 24;
// Longer runs are shared among the threads.
constexpr std::int64_t longest_for_one = 1 << 17;

// Shares out items by the top digit of the range that their keys fill, keeping the order of those with one digit.
template <class W>
class Buckets {
 public:
  Buckets(Key<W> key, Items<W> from, Items<W> to, std::int64_t length, std::int64_t tasks) {
    const std::int64_t chunk = ceil_div(length, tasks);
    std::vector<Chunk> others(ceil_div(length, chunk) - 1);
    const auto for_each_chunk = [&](const auto& task) {
      if (others.empty()) return task(last_, 0, length);
      parallel_ranges(length, chunk, [&](std::int64_t first, std::int64_t end) {
        task(end == length ? last_ : others[first / chunk], first, end);
      });
    };
    for_each_chunk([=](Chunk& own, std::int64_t first, std::int64_t end) {
      W least = ~W{0};
      W greatest = 0;
      for (std::int64_t i = first; i < end; ++i) {
        least = std::min(least, key(from.values[i]));
        greatest = std::max(greatest, key(from.values[i]));
      }
      own.least = least;
      own.greatest = greatest;
    });
    W least = last_.least;
    W greatest = last_.greatest;
    for (const Chunk& own : others) {
      least = std::min(least, own.least);
      greatest = std::max(greatest, own.greatest);
    }
    const int bits = std::min<int>(key.most_digit_bits, std::bit_width(static_cast<Word>(length)));
    const int shift = std::max(0, static_cast<int>(std::bit_width(greatest - least)) - bits);
    const auto digit = [=](std::int64_t i) { return static_cast<Word>((key(from.values[i]) - least) >> shift); };
    count = static_cast<std::int64_t>((greatest - least) >> shift) + 1;
    are_sorted = shift == 0;
    for_each_chunk([=, this](Chunk& own, std::int64_t first, std::int64_t end) {
      own.next.assign(count, 0);
      in_batches(first, end, digit, [&](std::int64_t, std::span<const Word> digits) {
        for (const Word each : digits) ++own.next[each];
      });
    });
    for (Word bucket = 0, total = 0; bucket < count; ++bucket) {
      for (Chunk& own : others) total += std::exchange(own.next[bucket], total);
      total += std::exchange(last_.next[bucket], total);
    }
    for_each_chunk([=](Chunk& own, std::int64_t first, std::int64_t end) {
      in_batches(first, end, digit, [&](std::int64_t i, std::span<Word> places) {
        for (Word& place : places) place = own.next[place]++;
        for (const Word place : places) {
          // These are more streams than the processor follows by itself.
          const std::int64_t ahead = std::min<std::int64_t>(place + 64 / sizeof(W), length - 1);
          hwy::Prefetch(to.values + ahead);
          to.values[place] = from.values[i];
          if (to.indices != nullptr) {
            hwy::Prefetch(to.indices + ahead);
            to.indices[place] = from.indices[i];
          }
          ++i;
        }
      });
    });
  }

  [[nodiscard]] std::int64_t start(std::int64_t bucket) const { return bucket == 0 ? 0 : last_.next[bucket - 1]; }
  [[nodiscard]] std::int64_t size(std::int64_t bucket) const { return start(bucket + 1) - start(bucket); }

  std::int64_t count = 0;
  // Each holds one key.
  bool are_sorted = false;

 private:
  struct Chunk {
    W least = 0;
    W greatest = 0;
    // Where its next item of each digit goes.
    std::vector<Word> next;
  };
  Chunk last_;
};

// The items end in `spare` or where they were. Both places are overwritten.
template <class W>
void sort_by_radix(Key<W> key, Items<W> items, Items<W> spare, std::int64_t length, bool ends_in_spare, bool shares) {
  const Buckets<W> buckets(key, items, spare, length, shares ? thread_count() : 1);
  if (buckets.are_sorted && ends_in_spare) return;
  const auto finish = [&](std::int64_t first, std::int64_t end) {
    sort_by_inserting(key, spare.from(first), (ends_in_spare ? spare : items).from(first), end - first);
  };
  const auto descend = [&](std::int64_t bucket, bool shares_it) {
    const std::int64_t first = buckets.start(bucket);
    sort_by_radix(key, spare.from(first), items.from(first), buckets.size(bucket), !ends_in_spare, shares_it);
  };
  const auto is_shared = [&](std::int64_t bucket) { return shares && buckets.size(bucket) > longest_for_one; };
  const auto sort_buckets = [&](std::int64_t bucket, std::int64_t end) {
    std::int64_t done = buckets.start(bucket);
    for (; bucket < end && !buckets.are_sorted; ++bucket) {
      if (buckets.size(bucket) <= longest_inserted) continue;
      finish(std::exchange(done, buckets.start(bucket + 1)), buckets.start(bucket));
      if (!is_shared(bucket)) descend(bucket, false);
    }
    finish(done, buckets.start(end));
  };
  if (!shares) return sort_buckets(0, buckets.count);
  parallel_ranges(buckets.count, 4, sort_buckets);
  for (std::int64_t bucket = 0; bucket < buckets.count && !buckets.are_sorted; ++bucket) {
    if (is_shared(bucket)) descend(bucket, true);
  }
}

template <class W>
void sort_as(Backend& backend, const Sort& order, const Work& work) {
  const Expression& input = work.expression;
  const backend::Storage& values = *work.outputs[0].storage;
  const backend::Storage* indices = order.with_indices ? work.outputs[1].storage : nullptr;
  const Lane lane = input.program.result_lane();
  // A float's sign and exponent tell few values apart, so a wider digit saves a long row a pass through memory.
  const int bits = is_float(lane) && order.length > 8 * longest_for_one ? 16 : 11;
  const Key<W> key{is_float(lane), static_cast<W>(order.flip(lane)), static_cast<W>(order.nan_key()), bits};
  const std::int64_t count = element_count(input.shape);
  const std::int64_t length = order.length;
  const bool compares = length <= longest_compared;
  const auto spare_values = compares ? nullptr : backend.allocate(sizeof(W) * count);
  const auto spare_indices = compares || indices == nullptr ? nullptr : backend.allocate(4 * count);
  const auto items = [](const backend::Storage* words, const backend::Storage* numbers) {
    return Items<W>{words != nullptr ? reinterpret_cast<W*>(words_of(*words)) : nullptr,
                    numbers != nullptr ? words_of(*numbers) : nullptr};
  };
  const Items<W> out = items(&values, indices);
  const Items<W> in = compares ? out : items(spare_values.get(), spare_indices.get());
  backend.map(input, Operand::dense(compares ? values : *spare_values, dtype_of(lane), input.shape));

  backend.runtime().launch("sort", {}, {&values, indices}, [&] {
    const std::int64_t rows = count / length;
    const bool shares = rows < thread_count() && length > longest_for_one;
    const auto sort_rows = [&](std::int64_t row, std::int64_t end) {
      for (; row < end; ++row) {
        const Items<W> own = in.from(row * length);
        if (compares) {
          sort_by_comparing(key, own, length);
          continue;
        }
        if (own.indices != nullptr) std::iota(own.indices, own.indices + length, Word{0});
        sort_by_radix(key, own, out.from(row * length), length, true, shares);
      }
    };
    if (shares) return sort_rows(0, rows);
    parallel_ranges(rows, ceil_div(task_size / 4, length), sort_rows);
  });
}

}  // namespace

void Backend::run(const Sort& order, const Work& work) {
  with_word(work.expression.program.result_lane(), [&]<class W>(W /*type*/) { sort_as<W>(*this, order, work); });
}

}  // namespace wgx::cpu
