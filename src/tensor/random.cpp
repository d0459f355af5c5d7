// Random tensors.
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

Tensor draw(ir::Op op, const Shape& shape, std::uint64_t seed, std::uint64_t offset, const MakeOptions& options) {
  const std::string_view function = ir::info(op).name;
  check_shape(shape, function);
  const DType dtype = options.dtype.value_or(float32);
  if (!is_floating(dtype)) fail<DTypeError>(function, "gives floats, and {} was asked for", dtype);
  const auto low_word = [](std::uint64_t number) { return static_cast<std::uint32_t>(number); };
  const Tensor low = wrap(prim::positions(open(options.device), Layout::dense(shape))) + low_word(offset);
  const Tensor high = astype(low < low_word(offset), uint32) + low_word(offset >> 32U);
  return apply_to(op, function, low, high, low_word(seed), low_word(seed >> 32U));
}

}  // namespace

Tensor uniform(const Shape& shape, std::uint64_t seed, std::uint64_t offset, const MakeOptions& options) {
  const Tensor values = draw(ir::Op::uniform, shape, seed, offset, options);
  // Rounding to float16 could give 1, so it takes the upper 11 bits.
  return options.dtype == float16 ? astype(floor(values * 0x1p11) * 0x1p-11, float16) : values;
}

Tensor normal(const Shape& shape, std::uint64_t seed, std::uint64_t offset, const MakeOptions& options) {
  return astype(draw(ir::Op::normal, shape, seed, offset, options), options.dtype.value_or(float32));
}

}  // namespace wgx
