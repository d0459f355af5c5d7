#include "workloads.hpp"

#include <algorithm>
#include <cmath>
#include <memory>

#include "inputs.hpp"

namespace bench {
namespace {

using Expected = std::function<double(const Floats& input, std::int64_t i)>;

Job unary(const Tensor& x, int passes, const std::function<Tensor(const Tensor&)>& work, double tolerance,
          const Expected& expected) {
  const auto check = [=] {
    const Floats values = x.to_vector<float>();
    return agrees(work(x), tolerance, [&](std::int64_t i) { return expected(values, i); });
  };
  return {[=] { wgx::compute(work(x)); }, check, 4.0 * passes * static_cast<double>(x.size())};
}

Job scale(const Shape& shape, Form form) {
  return unary(
      input(shape, form), 2, [](const Tensor& x) { return x * 2; }, 0,
      [](const Floats& x, std::int64_t i) { return 2 * x[i]; });
}

Job chain(const Shape& shape, Form form) {
  const auto gelu = [](const auto& x) { return 0.5 * x * (1 + tanh(0.7978845608 * (x + 0.044715 * x * x * x))); };
  return unary(input(shape, form), 2, gelu, 1e-6, [=](const Floats& x, std::int64_t i) { return gelu(double{x[i]}); });
}

double strided_sum(const Floats& x, std::int64_t first, std::int64_t count, std::int64_t step) {
  double total = 0;
  for (std::int64_t i = 0; i < count; ++i) total += x[first + i * step];
  return total;
}

Job sum(const Shape& shape, Form form) {
  return unary(
      input(shape, form), 1, [](const Tensor& x) { return wgx::sum(x); }, 0.05,
      [](const Floats& x, std::int64_t) { return strided_sum(x, 0, std::ssize(x), 1); });
}

Job sum_rows(const Shape& shape, Form form) {
  return unary(
      input(shape, form), 1, [](const Tensor& x) { return wgx::sum(x, 1); }, 0.01,
      [=](const Floats& x, std::int64_t i) { return strided_sum(x, i * shape[1], shape[1], 1); });
}

Job sum_cols(const Shape& shape, Form form) {
  return unary(
      input(shape, form), 1, [](const Tensor& x) { return wgx::sum(x, 0); }, 0.01,
      [=](const Floats& x, std::int64_t i) { return strided_sum(x, i, shape[0], shape[1]); });
}

Job argmax(const Shape& shape, Form form) {
  const Tensor x = input(shape, form);
  const auto check = [=] {
    const Floats values = x.to_vector<float>();
    return wgx::argmax(x).item<std::int64_t>() == std::ranges::max_element(values) - values.begin();
  };
  return {[=] { wgx::compute(wgx::argmax(x)); }, check, 4.0 * static_cast<double>(x.size())};
}

Job transpose(const Shape& shape, Form form) {
  return unary(
      input(shape, form), 2, [](const Tensor& x) { return wgx::contiguous(x.T()); }, 0,
      [=](const Floats& x, std::int64_t i) { return x[i % shape[0] * shape[1] + i / shape[0]]; });
}

Job product(const Tensor& a, const Tensor& b) {
  const std::int64_t k = a.shape(1);
  const std::int64_t n = b.size() / k;
  const auto check = [=] {
    const Floats left = a.to_vector<float>();
    const Floats right = b.to_vector<float>();
    return agrees(wgx::matmul(a, b), 2e-3, [&](std::int64_t i) {
      double total = 0;
      for (std::int64_t j = 0; j < k; ++j) total += double{left[i / n * k + j]} * right[j * n + i % n];
      return total;
    });
  };
  return {[=] { wgx::compute(wgx::matmul(a, b)); }, check,
          4.0 * static_cast<double>(a.size() + b.size() + a.shape(0) * n),
          n > 1 ? 2.0 * static_cast<double>(a.size() * n) : 0};
}

Job matmul(const Shape& mkn, Form left, Form right) {
  return product(input({mkn[0], mkn[1]}, left), input({mkn[1], mkn[2]}, right, 2));
}
Job matvec(const Shape& shape, Form form) { return product(input(shape, form), input(shape[1], Form::dense, 2)); }

Job round_trip(const Shape& shape, Form form) {
  Job job = scale(shape, form);
  job.call = [x = input(shape)] { static_cast<void>((x * 2).to_vector<float>()); };
  return job;
}

Job upload(const Shape& shape, Form form) {
  const auto host = std::make_shared<Floats>(input(shape, form).to_vector<float>());
  return {[=] { wgx::asarray(*host); }, [=] { return wgx::asarray(*host).to_vector<float>() == *host; },
          4.0 * static_cast<double>(host->size())};
}

Job download(const Shape& shape, Form /*form*/) {
  const Tensor x = wgx::contiguous(wgx::astype(wgx::arange(shape[0]) % 1000003, wgx::float32));
  const auto host = std::make_shared<Floats>(x.size());
  const auto check = [=] {
    x.copy_to(*host);
    return std::ranges::all_of(
        *host, [&](const float& value) { return value == static_cast<float>((&value - host->data()) % 1000003); });
  };
  return {[=] { x.copy_to(*host); }, check, 4.0 * static_cast<double>(host->size())};
}

}  // namespace

std::vector<Workload> workloads(const wgx::DeviceInfo& device) {
  const bool gpu = device.backend != "cpu" && device.kind != "software";
  // A software adapter is for tests, so it gets just enough to show that everything runs.
  const std::int64_t side = gpu ? 8192 : device.kind == "cpu" ? 4096 : 512;
  const std::int64_t n = side * side;
  const std::int64_t m = device.kind == "software" ? 128 : 4096;
  std::vector<Workload> list;
  int calls = gpu ? 50 : 4;
  const auto add = [&](const char* row, const char* variant, auto make, const Shape& shape, auto... forms) {
    list.push_back({row, variant, shape, calls, [=] { return make(shape, forms...); }});
  };
  const auto add_flat = [&](const char* row, auto make) {
    add(row, "", make, n, Form::dense);
    add(row, "odd", make, n - 12345, Form::dense);
    add(row, "offset", make, n - 12345, Form::offset);
  };
  const auto add_matrix = [&](const char* row, auto make) {
    add(row, "", make, {side, side}, Form::dense);
    add(row, "odd", make, {side - 3, side + 1}, Form::dense);
    add(row, "tall", make, {side * 8, side / 8 - 24}, Form::dense);
    add(row, "wide", make, {side / 8 - 24, side * 8}, Form::dense);
    if (make != transpose) add(row, "transposed", make, {side, side}, Form::transposed);
  };
  add_flat("scale", scale);
  add_flat("chain", chain);
  add_flat("sum", sum);
  add_matrix("sum_rows", sum_rows);
  add_matrix("sum_cols", sum_cols);
  add_flat("argmax", argmax);
  add_matrix("transpose", transpose);
  calls = gpu ? 10 : 1;
  add("matmul", "", matmul, {m, m, m}, Form::dense, Form::dense);
  add("matmul", "odd", matmul, {m - 1, m + 1, m - 3}, Form::dense, Form::dense);
  add("matmul", "uneven", matmul, {m * 3 / 4, m / 4 + 8, m + 904}, Form::dense, Form::dense);
  add("matmul", "a_transposed", matmul, {m, m, m}, Form::transposed, Form::dense);
  add("matmul", "b_transposed", matmul, {m, m, m}, Form::dense, Form::transposed);
  calls = gpu ? 50 : 4;
  add_matrix("matvec", matvec);
  calls = 1000;
  add("tiny", "", scale, 1024, Form::dense);
  calls = 200;
  add("round_trip", "", round_trip, 1024, Form::dense);
  calls = 2;
  add("upload", "", upload, n, Form::dense);
  add("download", "", download, n, Form::dense);
  add_routines(list, side, gpu);
  add_layers(list, device);
  add_networks(list, device);
  add_wide(list, side, device);
  if (device.backend != "cpu") add_half(list, device);
  add_calls(list, device);
  add_video(list, device);
  return list;
}

}  // namespace bench
