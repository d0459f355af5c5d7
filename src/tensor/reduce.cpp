// Every reduction, from the six that back ends have.
#include "wgx/reduce.hpp"

#include "tensor/complex_math.hpp"
#include "tensor/elementwise.hpp"
#include "tensor/rules.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/make.hpp"
#include "wgx/views.hpp"

namespace wgx {
namespace {

using ir::Reduction;

class Reducer {
 public:
  Reducer(const Tensor& x, const Axes& axes, std::string_view function)
      : function_(function), shape_(node_of(x, function)->shape), axes_(checked_axes(axes)) {}

  // How many elements go into each result.
  [[nodiscard]] std::int64_t count() const {
    std::int64_t count = 1;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) count *= ir::has_axis(axes_, axis) ? shape_[axis] : 1;
    return count;
  }

  // The result is in the input's lane.
  [[nodiscard]] Tensor run(Reduction reduction, const Tensor& x, bool keepdims, bool again = false) const {
    if (count() == 0 && reduction >= Reduction::min) {
      fail<ShapeError>(function_, "has no result for no elements, and shape {} is empty along the reduced axes",
                       shape_);
    }
    Shape shape;
    for (std::size_t axis = 0; axis < shape_.size(); ++axis) {
      if (keepdims || !ir::has_axis(axes_, axis)) shape.push_back(ir::has_axis(axes_, axis) ? 1 : shape_[axis]);
    }
    const NodePtr& node = node_of(x, function_);
    if (x.size() > 0) return reshape(wrap(prim::reduce(reduction, node, axes_, again)), shape);
    const DType dtype = gives_position(reduction) ? int32 : widened(node->dtype);
    return wrap(prim::fill(node->backend, dtype, shape, reduction == Reduction::prod ? 1 : 0));
  }

 private:
  [[nodiscard]] ir::AxisSet checked_axes(const Axes& axes) const {
    refuse_inside_map(function_);
    return axis_set(axes, shape_.size(), function_);
  }

  std::string_view function_;
  Shape shape_;
  ir::AxisSet axes_;
};

Tensor given(const Tensor& x, const ReduceOptions& options) { return options.dtype ? astype(x, *options.dtype) : x; }

// Whether no sum of that many integers can pass the limit.
bool stays_below(double limit, std::int64_t count, DType dtype) {
  return !is_inexact(dtype) &&
         static_cast<double>(count) * (highest_of(dtype).value() + (dtype == bool_ ? 0 : 1)) <= limit;
}

Tensor total(Reduction reduction, const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  const Reducer reducer(x, axes, name(reduction));
  const DType dtype = options.dtype.value_or(total_dtype(x.dtype()));
  const Tensor terms = given(x, options);
  const bool is_small =
      !options.dtype &&
      (x.dtype() == bool_ || (reduction == Reduction::sum && stays_below(INT32_MAX, reducer.count(), x.dtype())));
  return astype(reducer.run(reduction, astype(terms, is_small ? int32 : widened(dtype)), options.keepdims), dtype);
}

Tensor extreme(Reduction reduction, const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  const Tensor values = given(x, options);
  const Tensor result = Reducer(x, axes, name(reduction)).run(reduction, values, options.keepdims);
  return astype(result, gives_position(reduction) ? default_integer() : values.dtype());
}

// The sum of integers, with no rounding before the last.
Tensor exact_sum(const Reducer& reducer, const Tensor& x, bool keepdims) {
  const auto sum_of = [&](const Tensor& terms, bool again) {
    return reducer.run(Reduction::sum, astype(terms, int64), keepdims, again);
  };
  if (stays_below(0x1p24, reducer.count(), x.dtype()) && !Defaults::are_wide())
    return reducer.run(Reduction::sum, astype(x, float32), keepdims);
  if (itemsize(x.dtype()) < 8) return astype(sum_of(x, false), float64);
  const Tensor low = sum_of(x & UINT32_MAX, true);
  return astype(sum_of(x >> 32, false) + (low >> 32), float64) * 0x1p32 + (low & UINT32_MAX);
}

// Where the mean is large beside the spread, its own rounding error would count as variance. So the deviations are
// centred a second time.
Tensor variance(const Tensor& x, const Axes& axes, const VarianceOptions& options, std::string_view function) {
  const Reducer reducer(x, axes, function);
  const auto count = static_cast<double>(reducer.count());
  const auto centred = [&](const Tensor& values) {
    return values - reducer.run(Reduction::sum, values, true, true) / count;
  };
  Tensor values = x;
  // Their distances from the lowest are exact, and have fewer digits to lose.
  if (is_integer(x.dtype()) && itemsize(x.dtype()) == 8 && x.size() > 0)
    values = astype(x - reducer.run(Reduction::min, x, true, true), uint64);
  const Tensor deviations = centred(centred(astype(values, is_inexact(x.dtype()) ? widened(x.dtype()) : float64)));
  const Tensor squares =
      is_complex(x.dtype()) ? square(real(deviations)) + square(imag(deviations)) : square(deviations);
  return reducer.run(Reduction::sum, squares, options.keepdims) / std::max(count - options.correction, 0.0);
}

Tensor count_where(bool nonzero, const Tensor& x, const Axes& axes, const ReduceOptions& options,
                   std::string_view function) {
  const Reducer reducer(x, axes, function);
  const Tensor truths = astype(given(x, options), bool_);
  return reducer.run(Reduction::sum, astype(nonzero ? truths : ~truths, int32), options.keepdims);
}

}  // namespace

Tensor sum(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return total(Reduction::sum, x, axes, options);
}
Tensor prod(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return total(Reduction::prod, x, axes, options);
}
Tensor min(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(Reduction::min, x, axes, options);
}
Tensor max(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(Reduction::max, x, axes, options);
}
Tensor argmin(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(Reduction::argmin, x, axes, options);
}
Tensor argmax(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return extreme(Reduction::argmax, x, axes, options);
}

Tensor mean(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  const Reducer reducer(x, axes, "mean");
  const Tensor terms = given(x, options);
  const Tensor total = is_inexact(terms.dtype()) ? reducer.run(Reduction::sum, terms, options.keepdims)
                                                 : exact_sum(reducer, terms, options.keepdims);
  const auto share = [&](const Tensor& part) { return part / reducer.count(); };
  const Tensor result = is_complex(total.dtype()) ? from_parts(share(real(total)), share(imag(total))) : share(total);
  return astype(result, options.dtype.value_or(quotient_dtype(x.dtype())));
}

Tensor var(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  const Tensor result = variance(x, axes, options, "var");
  return astype(result, real_dtype(quotient_dtype(x.dtype())));
}

Tensor std(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  const Tensor result = sqrt(variance(x, axes, options, "std"));
  return astype(result, real_dtype(quotient_dtype(x.dtype())));
}

Tensor any(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return count_where(true, x, axes, options, "any") != 0;
}
Tensor all(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return count_where(false, x, axes, options, "all") == 0;
}
Tensor count_nonzero(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return astype(count_where(true, x, axes, options, "count_nonzero"), default_integer());
}

Tensor isclose(const Argument& a, const Argument& b, const CloseOptions& options) {
  const auto call = [](ir::Op op, const auto&... arguments) { return apply_to(op, "isclose", arguments...); };
  const Tensor larger = call(ir::Op::maximum, a, b);
  const Tensor smaller = call(ir::Op::minimum, a, b);
  // Integers are subtracted as integers, so that no digit is lost first.
  const DType common = larger.dtype();
  const DType working = widened(quotient_dtype(common));
  const DType exact = is_inexact(common) ? working : dtype_of(DTypeKind::unsigned_, itemsize(widened(common)));
  const Tensor gap = abs(astype(astype(larger, exact) - astype(smaller, exact), working));
  const Tensor x = asarray(a, {working, gap.device()});
  const Tensor y = asarray(b, {working, gap.device()});
  const Tensor close = (larger == smaller) | (isfinite(y) & (gap <= abs(y) * options.rtol + options.atol));
  return options.equal_nan ? close | (isnan(x) & isnan(y)) : close;
}

Tensor allclose(const Argument& a, const Argument& b, const CloseOptions& options) {
  return all(isclose(a, b, options));
}

}  // namespace wgx
