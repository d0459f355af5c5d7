// The workloads in float64.
#include <algorithm>
#include <numeric>

#include "inputs.hpp"

namespace bench {
namespace {

using Doubles = std::vector<double>;

// From -1 to 1.
Tensor doubles(const Shape& shape, const wgx::Device& device, std::uint64_t seed = 1) {
  return wgx::contiguous(wgx::uniform(shape, seed, 0, {wgx::float64, device}) * 2 - 1);
}

// `function` takes a tensor, and a double too.
Job elementwise(const Tensor& x, const auto& function) {
  const auto check = [=] {
    const auto is_near = [&](double given, double result) { return std::abs(result - function(given)) <= 1e-15; };
    return std::ranges::equal(x.to_vector<double>(), function(x).template to_vector<double>(), is_near);
  };
  return {[=] { wgx::compute(function(x)); }, check, 16.0 * static_cast<double>(x.size())};
}

Job scale(const Shape& shape) {
  return elementwise(doubles(shape, wgx::default_device()), [](const auto& x) { return x * 2; });
}

Job exponential(const Shape& shape) {
  return elementwise(doubles(shape, wgx::default_device()), [](const auto& x) { return exp(x); });
}

// The same hardware, opened without its 64-bit types.
Job scale_in_words(const Shape& shape) {
  const wgx::Device lowered(wgx::DeviceOptions{.device = wgx::default_device().info().id, .baseline_limits = true});
  Job job = elementwise(doubles(shape, lowered), [](const auto& x) { return x * 1.7; });
  job.device = lowered;
  return job;
}

Job sum(const Shape& shape) {
  const Tensor x = doubles(shape, wgx::default_device());
  const auto check = [=] {
    const Doubles values = x.to_vector<double>();
    return std::abs(wgx::sum(x).item<double>() - std::accumulate(values.begin(), values.end(), 0.0)) < 1e-6;
  };
  return {[=] { wgx::sum(x); }, check, 8.0 * static_cast<double>(x.size())};
}

Job sort(const Shape& shape) {
  const Tensor x = doubles(shape, wgx::default_device());
  const auto check = [=] {
    Doubles values = x.to_vector<double>();
    std::ranges::sort(values);
    return wgx::sort(x).to_vector<double>() == values;
  };
  return {[=] { wgx::compute(wgx::sort(x)); }, check, 16.0 * static_cast<double>(x.size())};
}

Job matmul(const Shape& mkn) {
  const Tensor a = doubles({mkn[0], mkn[1]}, wgx::default_device());
  const Tensor b = doubles({mkn[1], mkn[2]}, wgx::default_device(), 2);
  const auto check = [=] {
    const Doubles left = a.to_vector<double>();
    const Doubles right = b.to_vector<double>();
    const Doubles product = wgx::matmul(a, b).to_vector<double>();
    for (std::int64_t i = 0; i < std::ssize(product); i += (std::ssize(product) / 2000) | 1) {
      double total = 0;
      for (std::int64_t j = 0; j < mkn[1]; ++j) total += left[i / mkn[2] * mkn[1] + j] * right[j * mkn[2] + i % mkn[2]];
      if (!(std::abs(product[i] - total) < 1e-11)) return false;
    }
    return true;
  };
  return {[=] { wgx::compute(wgx::matmul(a, b)); }, check, 0, 2.0 * static_cast<double>(a.size() * mkn[2])};
}

}  // namespace

void add_wide(std::vector<Workload>& list, std::int64_t side, const wgx::DeviceInfo& device) {
  const bool gpu = device.backend != "cpu" && device.kind != "software";
  const auto add = [&](const char* row, Job (*make)(const Shape&), int calls, const Shape& shape, const Shape& odd) {
    list.push_back({row, "", shape, calls, [=] { return make(shape); }});
    list.push_back({row, "odd", odd, calls, [=] { return make(odd); }});
  };
  const std::int64_t n = side * side / 2;
  // On words, one product of the full size would take seconds.
  const std::int64_t m = device.kind == "software" ? 128 : gpu && !device.has_native_float64 ? side / 8 : side / 2;
  add("scale_f64", scale, gpu ? 50 : 4, n, n - 12345);
  add("exp_f64", exponential, gpu ? 50 : 4, n, n - 12345);
  add("sum_f64", sum, gpu ? 50 : 4, n, n - 12345);
  add("sort_f64", sort, gpu ? 10 : 1, n / 2, n / 2 - 12345);
  add("matmul_f64", matmul, gpu ? 5 : 1, {m, m, m}, {m - 1, m + 1, m - 3});
  if (device.backend != "cpu") add("scale_f64_soft", scale_in_words, gpu ? 50 : 4, n, n - 12345);
}

}  // namespace bench
