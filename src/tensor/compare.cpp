#include "tensor/compare.hpp"

#include <algorithm>
#include <cmath>

#include "tensor/elementwise.hpp"
#include "tensor/promotion.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Op;

Op mirrored(Op op) {
  switch (op) {
    case Op::less: return Op::greater;
    case Op::less_equal: return Op::greater_equal;
    case Op::greater: return Op::less;
    case Op::greater_equal: return Op::less_equal;
    default: return op;
  }
}

// What the comparison gives where its left side is below its right one.
bool holds_if_below(Op op) { return op == Op::less || op == Op::less_equal || op == Op::not_equal; }

Tensor with_number(Op op, const Tensor& x, Scalar number) {
  // It still depends on x, whose indices may have been bad.
  const auto always = [&](bool truth) { return truth ? x == x : x != x; };  // NOLINT(misc-redundant-expression)
  const double value = std::clamp(number.value(), -0x1p65, 0x1p65);
  const bool is_equality = op == Op::equal || op == Op::not_equal;
  if (std::isnan(value) || (is_equality && value != std::floor(value))) return always(op == Op::not_equal);
  const double rounded = op == Op::less || op == Op::greater_equal ? std::ceil(value) : std::floor(value);
  const WideInteger bound =
      number.kind() == Scalar::Kind::floating ? static_cast<WideInteger>(rounded) : whole_value(number);
  if (bound > whole_value(highest_of(x.dtype()))) return always(holds_if_below(op));
  if (bound < whole_value(lowest_of(x.dtype()))) return always(holds_if_below(mirrored(op)));
  return apply_to(op, {}, x, x.dtype() == bool_ ? Scalar(bound != 0) : to_scalar(bound));
}

std::optional<Tensor> with_tensor_first(Op op, const Argument& a, const Argument& b) {
  if (a.tensor() == nullptr || is_inexact(a.tensor()->dtype())) return {};
  const Tensor& x = *a.tensor();
  if (const Scalar* number = b.number()) {
    const bool is_held = promote(x.dtype(), *number) == x.dtype() && fits_in(x.dtype(), *number);
    if (is_held || number->kind() == Scalar::Kind::complex) return {};
    return with_number(op, x, *number);
  }
  if (kind_of(x.dtype()) != DTypeKind::signed_ || b.tensor()->dtype() != uint64) return {};
  return where(x < 0, holds_if_below(op), apply_to(op, {}, astype(x, uint64), b));
}

}  // namespace

std::optional<Tensor> compare_exactly(Op op, const Argument& a, const Argument& b) {
  std::optional<Tensor> result = with_tensor_first(op, a, b);
  return result ? result : with_tensor_first(mirrored(op), b, a);
}

}  // namespace wgx
