// Random tensors.
#include <numbers>
#include <random>

#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Op;

std::uint32_t low_word(std::uint64_t number) { return static_cast<std::uint32_t>(number); }

std::array<Argument, 2> words_of(std::optional<std::uint64_t> seed, const BackendPtr& backend) {
  Recorder* recorder = seed ? nullptr : Recorder::current();
  if (const Nodes words = recorder != nullptr ? recorder->fresh_seed(backend) : Nodes(); !words.empty())
    return {wrap(words[0]), wrap(words[1])};
  const std::uint64_t number = seed ? *seed : fresh_seed();
  return {low_word(number), low_word(number >> 32U)};
}

class Stream {
 public:
  Stream(std::string_view function, const Shape& shape, std::optional<std::uint64_t> seed, std::uint64_t offset,
         const MakeOptions& options)
      : function_(function),
        dtype_(options.dtype.value_or(float32)),
        seed_(words_of(seed, open(options.device))),
        offset_(offset) {
    check_shape(shape, function);
    if (!is_floating(dtype_)) fail<DTypeError>(function, "gives floats, and {} was asked for", dtype_);
    numbers_ = wrap(prim::positions(open(options.device), Layout::dense(shape)));
  }

  [[nodiscard]] DType dtype() const { return dtype_; }

  // Each element takes `count` numbers of the stream, and this is op of one of them.
  [[nodiscard]] Tensor draw(Op op, std::uint32_t count = 1, std::uint32_t which = 0) const {
    const std::uint64_t first = offset_ * count + which;
    const Tensor low = (count == 1 ? numbers_ : numbers_ * count) + low_word(first);
    Tensor high = astype(low < low_word(first), uint32) + low_word(first >> 32U);
    if (count == 4) high += numbers_ >> 30;
    return apply_to(op, function_, low, high, seed_[0], seed_[1]);
  }

  // 53 bits from two of those numbers, in [0, 1).
  [[nodiscard]] Tensor draw_double(std::uint32_t count, std::uint32_t which) const {
    const auto word = [&](std::uint32_t k) { return astype(draw(Op::random_word, count, which + k), uint64); };
    return astype((word(0) << 21) | (word(1) >> 11), float64) * 0x1p-53;
  }

 private:
  std::string_view function_;
  DType dtype_;
  std::array<Argument, 2> seed_;
  std::uint64_t offset_;
  Tensor numbers_;
};

}  // namespace

std::uint64_t fresh_seed() {
  std::random_device source;
  return std::uint64_t{source()} << 32U | source();
}

Tensor uniform(const Shape& shape, std::optional<std::uint64_t> seed, std::uint64_t offset,
               const MakeOptions& options) {
  const Stream stream("uniform", shape, seed, offset, options);
  if (stream.dtype() == float64) return stream.draw_double(2, 0);
  if (stream.dtype() == float32) return stream.draw(Op::uniform);
  // Rounding could give 1, so it takes just the bits that fit.
  const double steps = stream.dtype() == float16 ? 0x1p11 : 0x1p8;
  return astype(floor(stream.draw(Op::uniform) * steps) * (1 / steps), stream.dtype());
}

Tensor normal(const Shape& shape, std::optional<std::uint64_t> seed, std::uint64_t offset, const MakeOptions& options) {
  const Stream stream("normal", shape, seed, offset, options);
  if (stream.dtype() != float64) return astype(stream.draw(Op::normal), stream.dtype());
  return sqrt(log(1 - stream.draw_double(4, 0)) * -2) * cos(stream.draw_double(4, 2) * (2 * std::numbers::pi));
}

}  // namespace wgx
