// The functions that make tensors.
#include "registry/registry.hpp"
#include "wgx/make.hpp"

namespace wgx::registry {

void add_makers(Table& t) {
  using MaybeDevice = std::optional<Device>;
  t.family = "make";
  t.add("asarray", "x, dtype=None", "A tensor from a number or from nested lists",
        [](const Converter& x, MaybeDType dtype) { return x.tensor(dtype); });

  const auto constant = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "shape, dtype=None, *, device=None", summary,
          [=](const Shape& shape, MaybeDType dtype, const Device& device) { return function(shape, {dtype, device}); });
  };
  constant("zeros", "All 0", zeros);
  constant("ones", "All 1", ones);
  t.add("full", "shape, fill_value, dtype=None, *, device=None", "All one number",
        [](const Shape& shape, Scalar value, MaybeDType dtype, const Device& device) {
          return full(shape, value, {dtype, device});
        });

  const auto like = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "x, dtype=None, *, device=None", summary,
          [=](const Tensor& x, MaybeDType dtype, const MaybeDevice& device) { return function(x, {dtype, device}); });
  };
  like("zeros_like", "All 0, with the shape of x", zeros_like);
  like("ones_like", "All 1, with the shape of x", ones_like);
  t.add("full_like", "x, fill_value, dtype=None, *, device=None", "All one number, with the shape of x",
        [](const Tensor& x, Scalar value, MaybeDType dtype, const MaybeDevice& device) {
          return full_like(x, value, {dtype, device});
        });

  t.add("arange", "start, stop=None, step=1, dtype=None, *, device=None",
        "From start up to but without stop; arange(n) is 0 to n - 1",
        [](Scalar start, std::optional<Scalar> stop, Scalar step, MaybeDType dtype, const Device& device) {
          return arange(stop ? start : 0, stop.value_or(start), step, {dtype, device});
        });
  t.add("linspace", "start, stop, num=50, endpoint=True, dtype=None, *, device=None", "Evenly spaced values",
        [](double start, double stop, std::int64_t num, bool endpoint, MaybeDType dtype, const Device& device) {
          return linspace(start, stop, num, {endpoint, dtype, device});
        });
  t.add("eye", "n_rows, n_cols=None, k=0, dtype=None, *, device=None", "Ones on a diagonal",
        [](std::int64_t rows, std::optional<std::int64_t> columns, std::int64_t k, MaybeDType dtype,
           const Device& device) { return eye(rows, columns.value_or(rows), {k, dtype, device}); });

  const auto random = [&](std::string_view name, std::string_view summary, auto* function) {
    t.add(name, "shape, seed=None, offset=0, dtype=None, *, device=None", summary,
          [=](const Shape& shape, std::optional<std::uint64_t> seed, std::uint64_t offset, MaybeDType dtype,
              const Device& device) { return function(shape, seed, offset, {dtype, device}); });
  };
  random("uniform", "Random floats in [0, 1), which a seed makes the same on every call and device", uniform);
  random("normal", "Random floats from the standard normal distribution", normal);
}

}  // namespace wgx::registry
