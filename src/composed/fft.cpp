// The functions of wgx::fft: their arguments, and the real forms.
#include "wgx/fft.hpp"

#include "composed/fourier.hpp"
#include "composed/helpers.hpp"

namespace wgx::fft {
namespace {

enum class Form : std::uint8_t { whole, from_real, to_real };

Tensor resized(const Tensor& rows, std::int64_t size) {
  return size <= rows.shape(1) ? along(rows, 1, Slice{0, size})
                               : pad(rows, {{0, 0}, {0, size - rows.shape(1)}, {0, 0}});
}

Tensor run(const Tensor& x, const Options& options, Form form, bool inverse, std::string_view function) {
  const int axis = axis_in(x, options.axis, function);
  const std::size_t norm = choice_of(options.norm, {"backward", "forward", "ortho"}, function, "norm");
  const std::int64_t n = options.n.value_or(form == Form::to_real ? 2 * (x.shape(axis) - 1) : x.shape(axis));
  if (n < 1) fail<ArgumentError>(function, "a transform cannot have the length {}", n);
  if (form == Form::from_real) require_real(x.dtype(), function);
  check_shape(with_size(x.shape(), axis, n), function);
  const auto length = static_cast<double>(n);
  const Transform how{inverse,
                      norm == 2                ? 1 / std::sqrt(length)
                      : (norm == 0) == inverse ? 1 / length
                                               : 1,
                      form == Form::from_real ? n / 2 + 1 : n};

  Tensor rows = around(astype(x, widened(quotient_dtype(x.dtype()))), axis);
  rows = resized(rows, form == Form::to_real ? n / 2 + 1 : n);
  if (form == Form::to_real) rows = concat({rows, conj(along(rows, 1, Slice{(n - 1) / 2, 0, -1}))}, 1);
  rows = rows.size() == 0 ? astype(resized(rows, how.kept), promoted(rows.dtype(), complex64)) : transformed(rows, how);
  return reshape(form == Form::to_real ? real(rows) : rows, with_size(x.shape(), axis, how.kept));
}

// The last axis is the real one.
Tensor run_on_axes(Tensor x, const AxesOptions& options, bool is_plane, Form form, bool inverse,
                   std::string_view function) {
  std::vector<std::int64_t> axes = options.axes.list();
  const std::size_t count = is_plane ? 2 : options.s ? options.s->size() : node_of(x, function)->shape.size();
  while (options.axes.all() && axes.size() < count) axes.push_back(std::ssize(axes) - static_cast<std::int64_t>(count));
  if (options.s && options.s->size() != axes.size())
    fail<ShapeError>(function, "the lengths {} do not suit {} axes", *options.s, axes.size());
  if (axes.empty() && form != Form::whole) fail<ShapeError>(function, "there must be an axis");
  for (std::size_t turn = 0; turn < axes.size(); ++turn) {
    const std::size_t i = form == Form::to_real ? turn : axes.size() - 1 - turn;
    Options one{.axis = axis_in(x, axes[i], function), .norm = options.norm};
    if (options.s) one.n = (*options.s)[i] == -1 ? x.shape(one.axis) : (*options.s)[i];
    x = run(x, one, i + 1 == axes.size() ? form : Form::whole, inverse, function);
  }
  return x;
}

Tensor frequencies(const Tensor& whole, std::int64_t n, double d, const MakeOptions& options) {
  const DType dtype = options.dtype.value_or(default_float());
  return astype(astype(whole, widened(dtype)) * (1 / (static_cast<double>(n) * d)), dtype);
}

Tensor terms(std::int64_t n, std::int64_t count, const MakeOptions& options, std::string_view function) {
  if (n < 1) fail<ArgumentError>(function, "a transform cannot have the length {}", n);
  return arange(count, {int32, options.device});
}

Tensor shifted(const Tensor& x, const Axes& axes, int direction, std::string_view function) {
  Tensor result = x;
  for (const std::int64_t axis : resolve_axes(axes, node_of(x, function)->shape.size(), function))
    result = roll(result, direction * (x.shape()[axis] / 2), axis);
  return result;
}

}  // namespace

Tensor fft(const Tensor& x, const Options& options) { return run(x, options, Form::whole, false, "fft.fft"); }
Tensor ifft(const Tensor& x, const Options& options) { return run(x, options, Form::whole, true, "fft.ifft"); }
Tensor rfft(const Tensor& x, const Options& options) { return run(x, options, Form::from_real, false, "fft.rfft"); }
Tensor irfft(const Tensor& x, const Options& options) { return run(x, options, Form::to_real, true, "fft.irfft"); }
Tensor hfft(const Tensor& x, const Options& options) { return run(x, options, Form::to_real, false, "fft.hfft"); }
Tensor ihfft(const Tensor& x, const Options& options) { return run(x, options, Form::from_real, true, "fft.ihfft"); }

Tensor fftn(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, false, Form::whole, false, "fft.fftn");
}
Tensor ifftn(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, false, Form::whole, true, "fft.ifftn");
}
Tensor rfftn(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, false, Form::from_real, false, "fft.rfftn");
}
Tensor irfftn(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, false, Form::to_real, true, "fft.irfftn");
}
Tensor fft2(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, true, Form::whole, false, "fft.fft2");
}
Tensor ifft2(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, true, Form::whole, true, "fft.ifft2");
}
Tensor rfft2(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, true, Form::from_real, false, "fft.rfft2");
}
Tensor irfft2(const Tensor& x, const AxesOptions& options) {
  return run_on_axes(x, options, true, Form::to_real, true, "fft.irfft2");
}

Tensor fftfreq(std::int64_t n, double d, const MakeOptions& options) {
  const Tensor k = terms(n, n, options, "fft.fftfreq");
  return frequencies(where(k < (n + 1) / 2, k, k - n), n, d, options);
}

Tensor rfftfreq(std::int64_t n, double d, const MakeOptions& options) {
  return frequencies(terms(n, n / 2 + 1, options, "fft.rfftfreq"), n, d, options);
}

Tensor fftshift(const Tensor& x, const Axes& axes) { return shifted(x, axes, 1, "fft.fftshift"); }
Tensor ifftshift(const Tensor& x, const Axes& axes) { return shifted(x, axes, -1, "fft.ifftshift"); }

}  // namespace wgx::fft
