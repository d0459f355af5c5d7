// The workloads in float16 that have none in float32 to share their code with.
#include "inputs.hpp"

namespace bench {
namespace {

Tensor halves(const Shape& shape, std::uint64_t seed, Form form = Form::dense) {
  return input(shape, form, seed, wgx::float16);
}

Job matmul(const Shape& mkn, Form left, Form right) {
  const Tensor a = halves({mkn[0], mkn[1]}, 1, left);
  const Tensor b = halves({mkn[1], mkn[2]}, 2, right);
  const auto check = [=] {
    const Floats rows = a.to_vector<float>();
    const Floats columns = b.T().to_vector<float>();
    return agrees(wgx::matmul(a, b), 0.1, [&](std::int64_t i) {
      double total = 0;
      for (std::int64_t j = 0; j < mkn[1]; ++j)
        total += double{rows[i / mkn[2] * mkn[1] + j]} * columns[i % mkn[2] * mkn[1] + j];
      return total;
    });
  };
  return {[=] { wgx::compute(wgx::matmul(a, b)); }, check, 0, 2.0 * static_cast<double>(a.size() * mkn[2])};
}

// Of (batch, heads, tokens, features).
Job attention(const Shape& shape, bool is_causal) {
  const std::array given{wgx::contiguous(halves(shape, 1) * 8), halves(shape, 2), halves(shape, 3)};
  const auto work = [=] {
    return wgx::scaled_dot_product_attention(given[0], given[1], given[2], {.is_causal = is_causal});
  };
  const std::int64_t tokens = shape[2];
  const std::int64_t width = shape[3];
  const auto check = [=] {
    const auto last = [&](const Tensor& x) { return x.index({-1, -1}).to_vector<double>(); };
    const auto [q, k, v] = std::array{last(given[0]), last(given[1]), last(given[2])};
    return agrees(work().index({-1, -1}), 3e-3, [&, &q = q, &k = k, &v = v](std::int64_t i) {
      double total = 0;
      double mixed = 0;
      for (std::int64_t key = 0; key < (is_causal ? i / width + 1 : tokens); ++key) {
        double score = 0;
        for (std::int64_t d = 0; d < width; ++d) score += q[i - i % width + d] * k[key * width + d];
        const double share = std::exp(score / std::sqrt(width));
        total += share;
        mixed += share * v[key * width + i % width];
      }
      return mixed / total;
    });
  };
  return {[=] { wgx::compute(work()); }, check, 0,
          (is_causal ? 2.0 : 4.0) * static_cast<double>(given[0].size() * tokens)};
}

}  // namespace

void add_half(std::vector<Workload>& list, const wgx::DeviceInfo& device) {
  const bool software = device.kind == "software";
  const auto add = [&](const char* row, const char* variant, auto make, const Shape& shape, auto... more) {
    if (!software || *variant == 0)
      list.push_back({row, variant, shape, software ? 1 : 10, [=] { return make(shape, more...); }});
  };
  const std::int64_t m = software ? 128 : 4096;
  add("matmul_f16", "", matmul, {m, m, m}, Form::dense, Form::dense);
  add("matmul_f16", "odd", matmul, {m - 1, m + 1, m - 3}, Form::dense, Form::dense);
  add("matmul_f16", "uneven", matmul, {m * 3 / 4, m / 4 + 8, m + 904}, Form::dense, Form::dense);
  add("matmul_f16", "a_transposed", matmul, {m, m, m}, Form::transposed, Form::dense);
  add("matmul_f16", "b_transposed", matmul, {m, m, m}, Form::dense, Form::transposed);
  add("attention_f16", "", attention, software ? Shape{1, 2, 40, 16} : Shape{8, 16, 2048, 64}, false);
  add("attention_f16", "odd", attention, {7, 15, 2001, 64}, false);
  add("attention_f16", "causal", attention, {8, 16, 2048, 64}, true);
  add("attention_f16", "wide", attention, {8, 8, 2048, 128}, false);
  add("attention_f16", "short", attention, {64, 16, 512, 64}, false);
}

}  // namespace bench
