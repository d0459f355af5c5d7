#include "composed/fourier.hpp"

#include <numbers>

#include "composed/helpers.hpp"

namespace wgx {
namespace {

DType complex_dtype(const Tensor& x) { return promoted(x.dtype(), complex64); }

// From the largest down.
std::vector<std::int64_t> primes_of(std::int64_t n) {
  std::vector<std::int64_t> primes;
  for (std::int64_t p = 2; p <= ir::Fourier::largest_prime; ++p) {
    for (; n % p == 0; n /= p) primes.insert(primes.begin(), p);
  }
  if (n > 1) primes.insert(primes.begin(), n);
  return primes;
}

// As few as may be, and about equal.
std::vector<std::int64_t> radices_of(const std::vector<std::int64_t>& primes, std::int64_t longest) {
  for (std::size_t passes = 1;; ++passes) {
    std::vector<std::int64_t> radices(passes, 1);
    for (const std::int64_t prime : primes) *std::ranges::min_element(radices) *= prime;
    if (std::ranges::max(radices) <= std::max(longest, ir::Fourier::largest_prime)) return radices;
  }
}

// The same pass, for what no binding can hold.
Tensor by_matmul(const Tensor& x, const ir::Fourier& pass) {
  const auto roots = [&](std::int64_t rows, std::int64_t columns, std::int64_t order) {
    const Tensor powers = expand_dims(counting(rows, x), 1) * counting(columns, x) % order;
    const Tensor angle = astype(powers, float64) * ((pass.inverse ? 2 : -2) * std::numbers::pi) / order;
    return contiguous(astype(from_parts(cos(angle), sin(angle)), complex_dtype(x)));
  };
  const std::int64_t outer = x.shape(0);
  const std::int64_t groups = x.shape(1) / (pass.radix * pass.done);
  const Tensor turned = reshape(x, {outer, pass.radix, groups, pass.done, x.shape(2)}) *
                        reshape(roots(pass.radix, pass.done, pass.radix * pass.done), {pass.radix, 1, pass.done, 1});
  const Tensor sums = matmul(roots(pass.radix, pass.radix, pass.radix), reshape(turned, {outer, pass.radix, -1}));
  const Tensor ordered = permute_dims(reshape(sums, {outer, pass.radix, groups, -1}), {0, 2, 1, 3});
  return along(reshape(ordered * pass.factor, x.shape()), 1, Slice{0, pass.kept});
}

Tensor by_passes(Tensor x, const Transform& how, const std::vector<std::int64_t>& primes) {
  const DeviceLimits limits = x.device().info().limits;
  const DType dtype = complex_dtype(x);
  const std::int64_t n = x.shape(1);
  const auto fits = [&](std::int64_t count) { return fits_binding(x, count * itemsize(dtype)); };
  std::int64_t longest = 4096;
  if (limits.max_workgroup_bytes > 0) {
    // A workgroup holds one row, with gaps, or eight columns.
    longest = std::min<std::int64_t>(longest, limits.max_workgroup_bytes / itemsize(dtype) * 7 / 8);
    longest = !fits(n * x.shape(2)) ? 16 : n > longest || x.shape(2) > 1 ? longest / 8 : longest;
  }
  std::int64_t done = 1;
  for (const std::int64_t radix : radices_of(primes, longest)) {
    const ir::Fourier pass{radix, done, how.inverse, done * radix == n ? how.factor : 1, radix == n ? how.kept : n};
    x = fits(n * x.shape(2)) && fits(pass.root_count())
            ? wrap(bind_one(pass, {node_of(x, "fft"), node_of(roots_for(pass, dtype, x.device()), "fft")}))
            : by_matmul(x, pass);
    done *= radix;
  }
  return along(x, 1, Slice{0, how.kept});
}

// Bluestein's: a transform is a convolution with a chirp, which may be done at any greater length.
Tensor by_chirp(const Tensor& x, const Transform& how) {
  const std::int64_t n = x.shape(1);
  const std::int64_t power = power_of_two_above(2 * n - 1);
  const std::int64_t length = power / 4 * 3 >= 2 * n - 1 ? power / 4 * 3 : power;
  check_shape(with_size(x.shape(), 1, length), "fft");
  const Tensor table = reshape(chirp(n, complex_dtype(x), x.device()), {1, n, 1});
  const Tensor turns = how.inverse ? conj(table) : table;
  const Tensor taps =
      conj(concat({turns, zeros({1, length - 2 * n + 1, 1}, like(turns)), along(turns, 1, Slice{{}, 0, -1})}, 1));
  const Transform forward{.kept = length};
  const Tensor spectrum =
      transformed(pad(x * turns, {{0, 0}, {0, length - n}, {0, 0}}), forward) * transformed(taps, forward);
  return transformed(spectrum, {true, how.factor / static_cast<double>(length), how.kept}) *
         along(turns, 1, Slice{0, how.kept});
}

}  // namespace

Tensor transformed(const Tensor& x, const Transform& how) {
  const std::vector<std::int64_t> primes = primes_of(x.shape(1));
  if (primes.empty()) return astype(x, complex_dtype(x));
  return primes[0] > ir::Fourier::largest_prime ? by_chirp(x, how) : by_passes(x, how, primes);
}

}  // namespace wgx
