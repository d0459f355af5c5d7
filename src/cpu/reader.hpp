// An expression's values in row-major order, for routines that go through them one by one.
#pragma once

#include <cstring>

#include "core/parallel.hpp"
#include "cpu/interpreter.hpp"

namespace wgx::cpu {

inline Word* words_of(const backend::Storage& storage) { return reinterpret_cast<Word*>(memory_of(storage)); }

// Writes values to a dense operand, from its element `first`.
inline void store_run(const Word* values, const Operand& out, std::int64_t first, std::int64_t count) {
  simd().stores[static_cast<std::size_t>(out.dtype)](
      values, memory_of(*out.storage) + (out.layout.offset + first) * itemsize(out.dtype), 1, count);
}

// Calls use(first, numbers) for batches of number_of(i), from `first` to `end`. For numbers that go into addresses: on
// some processors, and in many virtual machines, no load passes a store whose address is still being worked out.
template <class NumberOf, class Use>
void in_batches(std::int64_t first, std::int64_t end, NumberOf number_of, Use use) {
  std::array<Word, 256> numbers;  // NOLINT(*-member-init)
  for (; first < end; first += std::ssize(numbers)) {
    const std::int64_t count = std::min(end - first, std::int64_t{numbers.size()});
    for (std::int64_t i = 0; i < count; ++i) numbers[i] = number_of(first + i);
    use(first, std::span(numbers).first(count));
  }
}

// One thread's own. Its box has everything in the inner group.
class Reader {
 public:
  // Both must outlive this.
  Reader(const Expression& expression, const backend::Box& box)
      : box_(box), words_(words_in(expression.program.result_lane())) {
    for (const Operand& operand : expression.operands) {
      if (operand.source == Operand::Source::product) product_words_ = words_in(lane_of(operand.dtype));
    }
    interpreter_.prepare(expression, box, box.rank() - 1);
  }

  // Up to longest_run elements. They are good until the next call. A tail needs those of its product.
  const Word* read(std::int64_t first, std::int64_t count, const Word* product = nullptr) {
    interpreter_.product = product;
    const std::int64_t row = box_.shape().back();
    if (first % row + count <= row) return interpreter_.run(positions_of(first), count);
    for (std::int64_t done = 0, piece = 0; done < count; done += piece) {
      piece = std::min(count - done, row - (first + done) % row);
      if (product != nullptr) interpreter_.product = product + done * product_words_;
      std::memcpy(&joined_[done * words_], interpreter_.run(positions_of(first + done), piece),
                  piece * words_ * sizeof(Word));
    }
    return joined_.data();
  }

  // For a tail: runs it on `count` values of its product, and writes them to the dense `out` from element `first`.
  void finish(const Word* product, const Operand& out, std::int64_t first, std::int64_t count) {
    for (std::int64_t done = 0; done < count; done += longest_run) {
      const std::int64_t n = std::min(longest_run, count - done);
      store_run(read(first + done, n, product + done * product_words_), out, first + done, n);
    }
  }

  // Calls visit(values, first, count) for runs that cover the elements from `first` to `end`.
  template <class Visit>
  void for_each_run(std::int64_t first, std::int64_t end, Visit visit) {
    for (; first < end; first += longest_run) {
      const std::int64_t count = std::min(longest_run, end - first);
      visit(read(first, count), first, count);
    }
  }

  [[nodiscard]] Positions positions_of(std::int64_t number) const {
    Positions positions = origin(box_);
    for (std::size_t axis = box_.rank(); axis-- > 0;) {
      const std::int64_t size = box_.shape()[axis];
      const std::int64_t at = axis == 0 ? number : number % size;
      number = axis == 0 ? 0 : number / size;
      for (std::size_t i = 0; i < box_.operands.size(); ++i) positions[i] += at * box_.operands[i].layout.strides[axis];
    }
    return positions;
  }

 private:
  const backend::Box& box_;
  int words_;  // Of a value.
  int product_words_ = 1;
  Interpreter interpreter_;
  alignas(LongWord) std::array<Word, 2 * (longest_run + max_lanes)> joined_{};
};

}  // namespace wgx::cpu
