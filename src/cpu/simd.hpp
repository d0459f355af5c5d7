// The vector code, compiled for several instruction sets. The best that this processor has is chosen at run time.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "backend/expression.hpp"

namespace wgx::cpu {

// A value of a 32-bit lane. Pointers to values are of this type in every lane, and a 64-bit value takes two.
using Word = std::uint32_t;
using LongWord = std::uint64_t;

// The one of the two that is as large as T.
template <class T>
using WordFor = std::conditional_t<sizeof(T) == 8, LongWord, Word>;

template <class T>
const T* as(const Word* values) {
  return reinterpret_cast<const T*>(values);
}
template <class T>
Word* as_words(T* values) {
  return reinterpret_cast<Word*>(values);
}

// Gives visit(Word()) or visit(LongWord()).
template <class Visit>
auto with_word(Lane lane, Visit visit) {
  // NOLINTNEXTLINE(bugprone-branch-clone): the types differ.
  return is_long(lane) ? visit(LongWord()) : visit(Word());
}

// Loops work in whole vectors of up to this many values: they read and write that far past `count`.
inline constexpr std::size_t max_lanes = 16;

// An argument of a loop: element i is data[i & mask]. A mask of 0 repeats one vector.
struct Run {
  const Word* data;
  std::size_t mask;
};

inline constexpr std::size_t every_element = ~std::size_t{0};

struct Simd {
  using Loop = void (*)(const Run* arguments, Word* out, std::size_t count);
  using Fold = LongWord (*)(const Word* values, std::size_t count);
  // Strides count elements.
  using Load = void (*)(const std::byte* from, std::int64_t stride, Word* to, std::size_t count);
  using Store = void (*)(const Word* from, std::byte* to, std::int64_t stride, std::size_t count);

  struct Taps {
    const std::int64_t* offsets;
    std::size_t count;
    std::size_t adjacent;  // The taps come in rows of this many, whose offsets go up by one.
    const float* weights;  // `count` for each filter.
    std::size_t out_pitch;
  };
  // out[filter * out_pitch + i] = the sum over the taps of weight * input[offset + i]
  using Convolve = void (*)(const Taps& taps, const float* input, float* out, std::size_t pixels);

  const char* name;
  // By op, and the lane of its last argument.
  std::array<std::array<Loop, lane_count>, ir::op_table.size()> loops;
  // By sum, prod, min or max, and lane.
  std::array<std::array<Fold, lane_count>, 4> folds;
  // By real dtype. These touch exactly `count` elements of the tensor.
  std::array<Load, dtypes.size()> loads;
  std::array<Store, dtypes.size()> stores;
  // total[i] += factor * row[i], wrapping, for exactly `count` elements.
  void (*multiply_add)(Word factor, const Word* row, Word* total, std::size_t count);
  void (*multiply_add_long)(LongWord factor, const LongWord* row, LongWord* total, std::size_t count);
  // For that many filters; for one; and for one that takes the maximum.
  std::int64_t filters_at_once;
  Convolve convolve_filters;
  Convolve convolve_one;
  Convolve max_pool;
  // These change exactly `count` elements.
  void (*softmax)(float* row, std::size_t count, bool gives_log);
  void (*standardize)(float* row, std::size_t count, float eps, bool centres);

  [[nodiscard]] Loop loop(ir::Op op, Lane lane) const {
    return loops[static_cast<std::size_t>(op)][static_cast<std::size_t>(lane)];
  }
};

const Simd& simd();

}  // namespace wgx::cpu
