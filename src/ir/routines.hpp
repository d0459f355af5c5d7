// The primitives that each back end has a kernel for. No input is empty.
//
// The first `fused` inputs of one have a common shape, and their pending work runs inside its kernel. The others are
// computed first. The kernel binds `buffers` beside the operands of that work. Unless it says, these are 1 and 2.
#pragma once

#include "core/numbers.hpp"
#include "ir/science.hpp"

// Each back end defines run() for these. Select has two halves instead, with a wait between them.
#define WGX_ROUTINES(X) \
  X(Reduce)             \
  X(Scan) X(Count) X(Sort) X(Search) X(Scatter) X(Put) X(Normalize) X(Attention) X(Matmul) X(Conv) X(Fourier) X(Factor)

namespace wgx::ir {

enum class Reduction : std::uint8_t { sum, prod, min, max, argmin, argmax };

constexpr bool gives_position(Reduction reduction) { return reduction >= Reduction::argmin; }
constexpr std::string_view name(Reduction reduction) {
  return std::array{"sum", "prod", "min", "max", "argmin", "argmax"}[static_cast<std::size_t>(reduction)];
}

// Bit i stands for axis i.
using AxisSet = std::uint32_t;
constexpr bool has_axis(AxisSet axes, std::size_t axis) { return ((axes >> axis) & 1U) != 0; }

// The result has the kept axes, in the input's lane.
struct Reduce {
  Reduction reduction{};
  AxisSet axes = 0;
  // Whether the caller is about to use the input once more, and prefers running it twice to keeping it.
  bool again = false;

  WGX_PRIMITIVE(Reduce, "reduce", reduction, axes, again);
  [[nodiscard]] Types infer(InputTypes in) const;
};

// Along an axis, or with none through all elements. The result has the input's shape, and a dtype of its lane.
struct Scan {
  Reduction reduction{};  // sum, prod, min or max.
  DType dtype{};
  std::optional<std::size_t> axis{};
  bool exclusive = false;
  bool reverse = false;

  WGX_PRIMITIVE(Scan, "scan", reduction, axis, exclusive, reverse);
  [[nodiscard]] Types infer(InputTypes in) const { return Type{dtype, in[0]->shape}; }
};

constexpr std::string_view scan_name(Reduction reduction) {
  return std::array{"cumsum", "cumprod", "cummin", "cummax"}.at(static_cast<std::size_t>(reduction));
}

// How many float32 or uint32 values lie in each bin. With no second input, a value is the number of its bin. Otherwise
// that has the `bins` + 1 edges, of which all but the last are in order. A bin holds its lower edge, and the last one
// its upper edge too.
struct Count {
  std::int64_t bins;

  WGX_PRIMITIVE(Count, "count", bins);
  [[nodiscard]] Types infer(InputTypes /*in*/) const { return Type{int32, {bins}}; }
};

// Of a bool mask and values: those where it is set, in row-major order. Their number is not known until it runs.
struct Select {
  WGX_PRIMITIVE(Select, "select");
  [[nodiscard]] static Types infer(InputTypes in) { return Type{in[1]->dtype, {0}}; }
};

// A stable sort of each `length` elements, in row-major order. It gives the values in their lane, and if asked each
// one's index in its row.
struct Sort {
  std::int64_t length = 1;
  bool descending = false;
  bool nan_first = false;
  // The bytes of the values, in their lane, that can differ.
  int first_byte = 0;
  int bytes = 4;
  bool with_indices = false;

  WGX_PRIMITIVE(Sort, "sort", length, descending, nan_first, first_byte, bytes);
  [[nodiscard]] Types infer(InputTypes in) const;

  // What to xor with a value of that lane, or with a float's unsigned rank, to get its key.
  [[nodiscard]] std::uint64_t flip(Lane lane) const {
    return (is_signed(lane) ? std::uint64_t{1} << (32 * words_in(lane) - 1) : 0) ^ (descending ? UINT64_MAX : 0);
  }
  [[nodiscard]] std::uint64_t nan_key() const { return nan_first ? 0 : UINT64_MAX; }
  // The same order, of uint32 values below `end`.
  [[nodiscard]] Sort below(std::int64_t end) const;
};

// Of values, and a sorted row in their lane's dtype: how many of its elements come before each value, in the order of
// Sort. With `right`, equal ones count too.
struct Search {
  bool right;

  WGX_PRIMITIVE(Search, "search", right);
  [[nodiscard]] static Types infer(InputTypes in) { return Type{int32, in[0]->shape}; }
};

// Of values (a, j, b), indices (j) that are uint32 and in range, and a target of a * size * b elements in the values'
// lane: target[a, indices[j], b] += values[a, j, b]. It works in place.
struct Scatter {
  static constexpr std::size_t buffers = 4;

  WGX_PRIMITIVE(Scatter, "scatter");
  [[nodiscard]] static Types infer(InputTypes in) { return *in[2]; }
};

// Of values, uint32 positions that are in range, and a target of the values' dtype: target.flat[positions] = values.
// Where a position repeats, so does its value. It works in place.
struct Put {
  WGX_PRIMITIVE(Put, "put");
  [[nodiscard]] static Types infer(InputTypes in) { return *in[2]; }
};

// Of float32 or float64 rows along an axis, and for the two norms a weight and a bias of their shape too. Where a back
// end has no kernel for such rows, it is decomposed.
struct Normalize {
  static constexpr std::size_t fused = 3;
  enum class Kind : std::uint8_t { softmax, log_softmax, layer_norm, rms_norm };

  Kind kind{};
  std::size_t axis = 0;
  DType dtype = float32;
  double eps = 0;

  WGX_PRIMITIVE(Normalize, "normalize", kind, axis, eps);
  [[nodiscard]] Types infer(InputTypes in) const { return Type{dtype, in[0]->shape}; }
};

constexpr std::string_view name(Normalize::Kind kind) {
  return std::array{"softmax", "log_softmax", "layer_norm", "rms_norm"}.at(static_cast<std::size_t>(kind));
}

// Of queries (b, h, l, d), keys (b, g, s, d) and values (b, g, s, e) of one float dtype, and perhaps a bias for the
// scores in its lane, which broadcasts to (b, h, l, s). g divides h, and 8 divides d and e. A query that sees no key
// gives zeros.
// The result is (b, l, h, e), which is how the next layer wants it.
struct Attention {
  static constexpr std::size_t fused = 0;
  static constexpr bool takes_views = true;

  double scale = 1;
  bool is_causal = false;

  WGX_PRIMITIVE(Attention, "attention", scale, is_causal);
  [[nodiscard]] static Types infer(InputTypes in) {
    return Type{in[0]->dtype, {in[0]->shape[0], in[0]->shape[2], in[0]->shape[1], in[2]->shape[3]}};
  }
};

// Matmul and Conv are products: their inputs are computed first, and the elementwise work on their result, the tail,
// runs inside their kernel.

// NumPy's, of one dtype. The result is in its lane.
struct Matmul {
  WGX_PRIMITIVE(Matmul, "matmul");
  [[nodiscard]] static Types infer(InputTypes in);
};

// The axes of a matmul's side before its matrix or vector.
Shape batch_of(const Shape& side);

// Along one axis, tap t of output i reads position i * stride + t * dilation - before. Outside the input that is 0.
struct Window {
  std::int64_t stride = 1;
  std::int64_t dilation = 1;
  std::int64_t before = 0;
  std::int64_t outputs = 1;

  WGX_PRIMITIVE(Window, "", stride, dilation, before, outputs);
};
using Windows = std::array<Window, 2>;

// Of (image, group, channel, row, column) and weights (group, filter, channel, row, column), of one float dtype of up
// to 32 bits. The result is float32, of (image, group, filter, row, column).
struct Conv {
  Windows windows;
  // The size of the window of a max pool, which has no weights and whose padding is -inf.
  std::optional<Shape> pool{};

  WGX_PRIMITIVE(Conv, "conv", windows, pool);
  [[nodiscard]] Types infer(InputTypes in) const;
};

}  // namespace wgx::ir
