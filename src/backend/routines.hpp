// What the routines are asked to do.
#pragma once

#include "backend/tickets.hpp"

namespace wgx::backend {

// Takes the input as (any, length, width), in row-major order, and scans the middle axis.
struct Scan {
  Reduction reduction{};  // sum, prod, min or max.
  std::int64_t length = 1;
  // The product of some of the last sizes. Where it is not 1, the size before those is `length`.
  std::int64_t width = 1;
  bool exclusive = false;
  bool reverse = false;

  [[nodiscard]] std::string_view name() const;
  // The bits of what the total starts from, for a result of that dtype.
  [[nodiscard]] std::uint32_t neutral(DType dtype) const;
};

// Of each row along an axis.
struct Normalization {
  enum class Kind : std::uint8_t { softmax, log_softmax, layer_norm };

  Kind kind{};
  std::size_t axis = 0;
  // For a layer norm, whose input ends in Op::scaled.
  float eps = 0;

  [[nodiscard]] std::string_view name() const {
    return std::array{"softmax", "log_softmax", "layer_norm"}.at(static_cast<std::size_t>(kind));
  }
};

struct Bins {
  std::int64_t count = 0;
  // `count` + 1 values of the input's lane, which is f32 or u32. All but the last are in order. A bin holds its lower
  // edge, and the last one its upper edge too. Where this is null, a value is the number of its bin.
  const Storage* edges = nullptr;
};

// How many elements a mask selects.
struct Tally {
  // Running totals over some stretches, for the host to read: `count` words from `first`.
  std::shared_ptr<Storage> totals;
  std::int64_t first = 0;
  std::int64_t count = 0;
  // Whatever else the back end wants to keep.
  std::shared_ptr<Storage> detail;
};

struct Lookup {
  // Where each element of the result lies for an index of 0. It may be positions instead of memory.
  Operand table;
  // Of the axis that is indexed.
  std::int64_t size = 0;
  std::int64_t stride = 0;
  // Whether negative indices count from the end.
  bool wraps = false;
  // Takes the largest bad index, as a uint32. In its place the kernel uses 0.
  Slot slot{};
};

// A stable sort of each `length` elements, in row-major order.
struct Order {
  std::int64_t length = 1;
  bool descending = false;
  bool nan_first = false;
  // The bytes of the values, widened to 32 bits, that can differ.
  int first_byte = 0;
  int bytes = 4;

  // What to xor with a value of that lane, or with a float's unsigned rank, to get its key.
  [[nodiscard]] std::uint32_t flip(ir::Lane lane) const {
    return (lane == ir::Lane::i32 ? 0x80000000U : 0) ^ (descending ? ~0U : 0);
  }
  [[nodiscard]] std::uint32_t nan_key() const { return nan_first ? 0 : ~0U; }
  // The same order, of uint32 values below `end`.
  [[nodiscard]] Order below(std::int64_t end) const;
};

}  // namespace wgx::backend
