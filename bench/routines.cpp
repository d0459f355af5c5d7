// The workloads that scan, count, mask, index and sort.
#include <algorithm>

#include "inputs.hpp"

namespace bench {
namespace {

using Integers = std::vector<std::int32_t>;

Tensor integers(const Tensor& x, double scale) {
  return wgx::contiguous(wgx::astype((x + 1) * (scale / 2), wgx::int32));
}

double bytes_of(const Tensor& x) { return static_cast<double>(x.size() * wgx::itemsize(x.dtype())); }

// Along axis 1 of (matrices, length, width).
Job cumsum(const Shape& shape, bool transposed) {
  const Tensor x = transposed ? integers(input({shape[2], shape[1], shape[0]}), 200).T() : integers(input(shape), 200);
  const auto check = [=] {
    std::vector<std::uint32_t> expected = x.to_vector<std::uint32_t>();
    for (std::int64_t i = 0; i < std::ssize(expected); ++i) {
      if (i % (shape[1] * shape[2]) >= shape[2]) expected[i] += expected[i - shape[2]];
    }
    return wgx::astype(wgx::cumsum(x, 1, {.dtype = wgx::int32}), wgx::uint32).to_vector<std::uint32_t>() == expected;
  };
  return {[=] { wgx::cumsum(x, 1, {.dtype = wgx::int32}); }, check, 2 * bytes_of(x)};
}

// Of (elements, bins).
Job histogram(const Shape& shape, bool one_bin) {
  const Tensor x = one_bin ? wgx::contiguous(input(shape[0]) * 1e-4 + 0.3) : input(shape[0]);
  const auto work = [=] { return wgx::histogram(x, {shape[1], {-1, 1}}); };
  const auto check = [=] {
    const auto [counts, edge_tensor] = work();
    const Floats edges = edge_tensor.to_vector<float>();
    Integers expected(shape[1]);
    for (const float value : x.to_vector<float>()) {
      auto bin =
          std::min(static_cast<std::int64_t>((value + 1.0) / 2 * static_cast<double>(shape[1])) + 1, shape[1] - 1);
      while (value < edges[bin]) --bin;
      ++expected[bin];
    }
    return counts.to_vector<std::int32_t>() == expected;
  };
  return {work, check, bytes_of(x)};
}

Job masked(const Shape& shape, bool selects) {
  const Tensor x = input(shape);
  const Tensor mask = wgx::contiguous(input(shape, Form::dense, 2) > 0);
  const auto work = [=] { return selects ? wgx::masked_select(x, mask) : wgx::masked_fill(x, mask, 2); };
  const auto check = [=] {
    Floats expected = x.to_vector<float>();
    const auto flags = mask.to_vector<std::uint8_t>();
    std::size_t kept = 0;
    for (std::size_t i = 0; i < flags.size(); ++i) {
      expected[kept] = selects || flags[i] == 0 ? expected[i] : 2;
      kept += selects ? flags[i] : 1;
    }
    expected.resize(kept);
    return work().to_vector<float>() == expected;
  };
  return {[=] { wgx::compute(work()); }, check, bytes_of(mask) + bytes_of(x) * (selects ? 1.5 : 2)};
}

// Of (indices, rows, columns).
Job embedding(const Shape& shape, bool /*unused*/) {
  const Tensor table = input({shape[1], shape[2]});
  const Tensor indices = integers(input(shape[0], Form::dense, 2), static_cast<double>(shape[1]) - 0.1);
  const auto check = [=] {
    const Floats rows = table.to_vector<float>();
    const Integers numbers = indices.to_vector<std::int32_t>();
    return agrees(wgx::embedding(table, indices), 0,
                  [&](std::int64_t i) { return rows[numbers[i / shape[2]] * shape[2] + i % shape[2]]; });
  };
  return {[=] { wgx::embedding(table, indices); }, check, 8.0 * static_cast<double>(shape[0] * shape[2])};
}

// Along axis 1 of (matrices, length, width). A topk of everything is the sort that gives values and indices.
Job sort(const Shape& shape, bool /*unused*/) {
  const Tensor x = input(shape);
  const auto work = [=] { return wgx::topk(x, shape[1], 1, {.largest = false}); };
  const auto check = [=] {
    const auto [value_tensor, index_tensor] = work();
    const Floats original = x.to_vector<float>();
    const Floats values = value_tensor.to_vector<float>();
    const Integers indices = index_tensor.to_vector<std::int32_t>();
    const std::int64_t width = shape[2];
    for (std::int64_t i = 0; i < std::ssize(values); ++i) {
      const std::int64_t row = i / width % shape[1];
      if (indices[i] < 0 || indices[i] >= shape[1] || values[i] != original[i + (indices[i] - row) * width])
        return false;
      if (row > 0 && std::pair(values[i - width], indices[i - width]) >= std::pair(values[i], indices[i])) return false;
    }
    return true;
  };
  return {work, check, 3 * bytes_of(x)};
}

}  // namespace

void add_routines(std::vector<Workload>& list, std::int64_t side, bool gpu) {
  const std::int64_t n = side * side;
  int calls = gpu ? 50 : 2;
  const auto add = [&](const char* row, const char* variant, auto make, const Shape& shape, bool flag = false) {
    list.push_back({row, variant, shape, calls, [=] { return make(shape, flag); }});
  };
  add("cumsum", "", cumsum, {1, n, 1});
  add("cumsum", "odd", cumsum, {1, n - 12345, 1});
  add("cumsum", "short_rows", cumsum, {n / 10, 10, 1});
  add("cumsum", "long_rows", cumsum, {7, n / 7, 1});
  add("cumsum", "transposed", cumsum, {side, side, 1}, true);
  add("cumsum", "middle", cumsum, {side / 64, side / 8 - 24, 512});
  add("cumsum", "odd_columns", cumsum, {1, side - 3, side + 1});
  add("cumsum", "few_columns", cumsum, {1, n / 64, 64});
  add("cumsum", "100_columns", cumsum, {1, n / 100, 100});
  add("histogram", "", histogram, {n, 256});
  add("histogram", "odd", histogram, {n - 12345, 100});
  add("histogram", "many_bins", histogram, {n, 2000});
  add("histogram", "one_bin", histogram, {n, 256}, true);
  for (const char* row : {"masked_fill", "masked_select"}) {
    const bool selects = row == std::string_view("masked_select");
    add(row, "", masked, n, selects);
    add(row, "odd", masked, n - 12345, selects);
  }
  const std::int64_t indices = gpu ? 65536 : side * 4;
  const std::int64_t rows = side > 512 ? 50257 : 1000;
  add("embedding", "", embedding, {indices, rows, 768});
  add("embedding", "odd", embedding, {indices + 1, rows, 767});
  add("embedding", "narrow", embedding, {indices * 12, rows * 12, 64});
  calls = gpu ? 10 : 1;
  const std::int64_t m = gpu || side <= 512 ? n / 4 : n;
  add("sort", "", sort, {1, m, 1});
  add("sort", "odd", sort, {1, m - 12345, 1});
  add("sort", "tiny_rows", sort, {m / 10, 10, 1});
  add("sort", "short_rows", sort, {m / 300, 300, 1});
  add("sort", "long_rows", sort, {7, m / 7, 1});
  add("sort", "middle", sort, {m / 64000, 1000, 64});
}

}  // namespace bench
