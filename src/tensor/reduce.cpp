// Every reduction, from the six that back ends have.
#include "wgx/reduce.hpp"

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

Tensor total(Reduction reduction, const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  const Reducer reducer(x, axes, name(reduction));
  const Tensor result = reducer.run(reduction, x.dtype() == bool_ ? astype(x, int32) : x, options.keepdims);
  return x.dtype() == float16 ? astype(result, float16) : result;
}

Tensor extreme(Reduction reduction, const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  const Tensor result = Reducer(x, axes, name(reduction)).run(reduction, x, options.keepdims);
  return gives_position(reduction) ? result : astype(result, x.dtype());
}

// Where the mean is large beside the spread, its own rounding error would count as variance. So the deviations are
// centred a second time.
Tensor variance(const Tensor& x, const Axes& axes, const VarianceOptions& options, std::string_view function) {
  const Reducer reducer(x, axes, function);
  const auto count = static_cast<double>(reducer.count());
  const auto centred = [&](const Tensor& values) {
    return values - reducer.run(Reduction::sum, values, true, true) / count;
  };
  const Tensor squares = reducer.run(Reduction::sum, square(centred(centred(astype(x, float32)))), options.keepdims);
  return squares / std::max(count - options.correction, 0.0);
}

Tensor count_where(bool nonzero, const Tensor& x, const Axes& axes, const ReduceOptions& options,
                   std::string_view function) {
  const Reducer reducer(x, axes, function);
  return reducer.run(Reduction::sum, astype(nonzero ? astype(x, bool_) : logical_not(x), int32), options.keepdims);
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
  return astype(reducer.run(Reduction::sum, astype(x, float32), options.keepdims) / reducer.count(),
                float_dtype(x.dtype()));
}

Tensor var(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  const Tensor result = variance(x, axes, options, "var");
  return astype(result, float_dtype(x.dtype()));
}

Tensor std(const Tensor& x, const Axes& axes, const VarianceOptions& options) {
  const Tensor result = sqrt(variance(x, axes, options, "std"));
  return astype(result, float_dtype(x.dtype()));
}

Tensor any(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return count_where(true, x, axes, options, "any") != 0;
}
Tensor all(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return count_where(false, x, axes, options, "all") == 0;
}
Tensor count_nonzero(const Tensor& x, const Axes& axes, const ReduceOptions& options) {
  return count_where(true, x, axes, options, "count_nonzero");
}

Tensor allclose(const Argument& a, const Argument& b, const CloseOptions& options) {
  const auto call = [](ir::Op op, const auto&... arguments) { return apply_to(op, "allclose", arguments...); };
  const Tensor larger = call(ir::Op::maximum, a, b);
  const Tensor smaller = call(ir::Op::minimum, a, b);
  // Integers are subtracted as integers, so that no digit is lost first.
  const DType exact = is_floating(larger.dtype()) ? float32 : uint32;
  const Tensor gap = astype(astype(larger, exact) - astype(smaller, exact), float32);
  const Tensor x = a.tensor() != nullptr ? astype(*a.tensor(), float32) : zeros_like(gap) + a;
  const Tensor y = b.tensor() != nullptr ? astype(*b.tensor(), float32) : zeros_like(gap) + b;
  const Tensor close = (larger == smaller) | (isfinite(y) & (gap <= abs(y) * options.rtol + options.atol));
  return all(options.equal_nan ? close | (isnan(x) & isnan(y)) : close);
}

}  // namespace wgx
