// Norms, and what follows from singular values.
#include "composed/helpers.hpp"
#include "core/strings.hpp"
#include "wgx/arrange.hpp"
#include "wgx/linalg.hpp"

namespace wgx::linalg {
namespace {

// The sizes of the elements, in a dtype that fills its lane.
Tensor sizes_of(const Tensor& x) { return abs(astype(x, widened(quotient_dtype(x.dtype())))); }

// Of no elements it is 0.
Tensor largest(const Tensor& sizes, const Axes& axes, bool keepdims) {
  return sizes.size() == 0 ? sum(sizes, axes, {keepdims}) : max(sizes, axes, {keepdims});
}

Tensor counts_as_nonzero(const Tensor& values, const Argument& rtol) {
  const Tensor share = expand_dims(beside(values, rtol, values.dtype()), -1);
  return values > largest(values, -1, true) * share;
}

double usual_tolerance(const Tensor& a) {
  return format_of(quotient_dtype(a.dtype())).epsilon() * static_cast<double>(std::max(a.shape(-2), a.shape(-1)));
}

}  // namespace

Tensor vector_norm(const Tensor& x, const Axes& axes, const NormOptions& options) {
  if (const auto* name = std::get_if<std::string>(&options.ord.value))
    fail<ArgumentError>("linalg.norm", "{} is no order for vectors", quote(*name));
  const auto* given = std::get_if<double>(&options.ord.value);
  const double p = given != nullptr ? *given : 2;
  const ReduceOptions keeps{options.keepdims};
  const Tensor sizes = sizes_of(x);
  const Tensor result = p == HUGE_VAL    ? largest(sizes, axes, options.keepdims)
                        : p == -HUGE_VAL ? min(sizes, axes, keeps)
                        : p == 0         ? count_nonzero(sizes, axes, keeps)
                        : p == 1         ? sum(sizes, axes, keeps)
                        : p == 2         ? sqrt(sum(square(sizes), axes, keeps))
                                         : pow(sum(pow(sizes, p), axes, keeps), 1 / p);
  return astype(result, real_dtype(quotient_dtype(x.dtype())));
}

Tensor matrix_norm(const Tensor& x, const NormOptions& options) {
  constexpr std::string_view function = "linalg.norm";
  require_ndim(x, 2, max_ndim, function);
  const auto* name = std::get_if<std::string>(&options.ord.value);
  const auto* p = std::get_if<double>(&options.ord.value);
  Tensor result;
  if (p == nullptr) {
    const bool is_nuclear = name != nullptr && choice_of(*name, {"fro", "nuc"}, function, "ord") == 1;
    result = is_nuclear ? sum(svdvals(x), -1) : vector_norm(x, {-2, -1});
  } else {
    const double size = std::abs(*p);
    if (size != 1 && size != 2 && size != HUGE_VAL) fail<ArgumentError>(function, "{} is no order for matrices", *p);
    const Tensor values = size == 2 ? svdvals(x) : vector_norm(x, size == 1 ? -2 : -1, {1});
    result = *p > 0 ? largest(values, -1, false) : min(values, -1);
  }
  return options.keepdims ? expand_dims(result, {-2, -1}) : result;
}

Tensor norm(const Tensor& x, const Axes& axes, const NormOptions& options) {
  const Shape named = resolve_axes(axes, node_of(x, "linalg.norm")->shape.size(), "linalg.norm");
  if (named.size() == 1 || (axes.all() && options.ord.value.index() == 0)) return vector_norm(x, axes, options);
  if (named.size() != 2) fail<ShapeError>("linalg.norm", "takes one axis or two, and was given {}", named);
  const Axes both{named[0], named[1]};
  const Tensor result = matrix_norm(moveaxis(x, both, {-2, -1}), {options.ord});
  return options.keepdims ? expand_dims(result, both) : result;
}

Tensor pinv(const Tensor& a, const Argument& rtol) {
  const auto [u, values, adjoint_of_v] = svd(a, false);
  const Tensor inverses = where(counts_as_nonzero(values, rtol), 1 / values, 0);
  return matmul(adjoint(adjoint_of_v), expand_dims(inverses, -1) * adjoint(u));
}

Tensor matrix_rank(const Tensor& a, const std::optional<Argument>& rtol) {
  if (a.ndim() < 2) return astype(any(a != 0), default_integer());
  return count_nonzero(counts_as_nonzero(svdvals(a), rtol.value_or(usual_tolerance(a))), -1);
}

LeastSquares lstsq(const Tensor& a, const Tensor& b, std::optional<double> rcond) {
  constexpr std::string_view function = "linalg.lstsq";
  if (a.ndim() != 2 || b.ndim() < 1 || b.ndim() > 2 || a.shape(0) != b.shape(0))
    fail<LinAlgError>(function, "b of shape {} does not suit a of shape {}", b.shape(), a.shape());
  const DType dtype = promote(quotient_dtype(a.dtype()), quotient_dtype(b.dtype()));
  // As in NumPy, it works with 64 bits. It is mostly on the host anyway.
  const Tensor matrix = astype(a, promoted(dtype, float64));
  const Tensor sides = astype(b.ndim() == 1 ? expand_dims(b, 1) : b, matrix.dtype());
  const auto [u, values, adjoint_of_v] = svd(matrix, false);
  const double cutoff = rcond.value_or(usual_tolerance(matrix));
  const Tensor counts = counts_as_nonzero(values, cutoff < 0 ? format_of(float64).epsilon() : cutoff);
  const Tensor x =
      matmul(adjoint(adjoint_of_v), expand_dims(where(counts, 1 / values, 0), 1) * matmul(adjoint(u), sides));
  const Tensor rank = astype(count_nonzero(counts), int32);
  const bool has_residuals = a.shape(0) > a.shape(1) && rank.item<int>() == a.shape(1);
  const Tensor residuals = has_residuals ? sum(square(abs(sides - matmul(matrix, x))), 0) : zeros(0, like(values));
  return {astype(b.ndim() == 1 ? squeeze(x, 1) : x, dtype), astype(residuals, real_dtype(dtype)), rank,
          astype(values, real_dtype(dtype))};
}

}  // namespace wgx::linalg
