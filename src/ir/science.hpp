// The routines under fft and linalg. They fuse nothing, and are the only ones whose kernels see complex numbers.
#pragma once

#include <vector>

#include "ir/type.hpp"

namespace wgx::ir {

// One pass of Stockham's FFT along the middle axis of (outer, n, inner), which is real or complex. It joins each
// `radix` transforms of length `done` into one. The second input holds the roots of unity: see root_count().
struct Fourier {
  static constexpr std::size_t fused = 0;
  // The largest prime factor of a radix.
  static constexpr std::int64_t largest_prime = 31;
  static constexpr std::int64_t fine_roots = 4096;

  std::int64_t radix = 1;
  std::int64_t done = 1;
  bool inverse = false;
  double factor = 1;
  // How many of the n outputs it gives. It is n unless the radix is.
  std::int64_t kept = 1;

  WGX_PRIMITIVE(Fourier, "fourier", radix, done, inverse, factor, kept);
  [[nodiscard]] Types infer(InputTypes in) const {
    return Type{in[1]->dtype, {in[0]->shape[0], kept, in[0]->shape[2]}};
  }

  // First come those of order `radix`. Unless `done` is 1, there follow the first `fine_roots` of order radix * done,
  // and then every `fine_roots`th of them, so that any other is one product. They turn clockwise.
  [[nodiscard]] std::int64_t ordered_root_count() const {
    return radix + (done == 1 ? 0 : fine_roots + (radix * done - 1) / fine_roots + 1);
  }
  // Then come the first ones again, in the order in which a GPU's threads read them. A stage that parts blocks in
  // `size` has those of order size * part, to the powers q * j, for q from 1 to below size and then j below part.
  [[nodiscard]] std::int64_t root_count() const { return ordered_root_count() + radix - 1; }
  [[nodiscard]] std::vector<std::int64_t> stages(DType dtype) const {
    return butterflies(dtype == complex128 ? 8 : 16);
  }
  // The radix as a product of primes, and of powers of two up to `widest`.
  [[nodiscard]] std::vector<std::int64_t> butterflies(std::int64_t widest) const;
};

// Of a batch of matrices (b, m, n). The CPU back end takes only 64-bit floats, and GPUs only kinds up to `reflectors`.
// Each kind's first output is an int32 for each matrix, which is 0 unless it says otherwise.
struct Factor {
  static constexpr std::size_t fused = 0;
  static constexpr bool takes_views = true;
  enum class Kind : std::uint8_t {
    lu,          // Of a transpose, for m <= n: how often rows were swapped; L and U, transposed; each row's origin.
    solve,       // Of A and B, or of A alone for its inverse: 1 if it is singular; X; scratch.
    cholesky,    // From the lower triangle: 1 if it is not positive definite; L.
    triangular,  // Of one triangle of T, and B: 0; X.
    reflectors,  // LAPACK's geqrf: 0; R and the vectors in one; their factors.
    eigh,        // From the lower triangle: 1 if it failed; the values; the vectors.
    eig,         // The same, of any matrix. They are complex.
    svd,         // 1 if it failed; the values; U; the adjoint of V.
  };

  Kind kind{};
  bool upper = false;
  bool unit_diagonal = false;
  bool with_vectors = false;
  bool full = false;
  // Whether a GPU hands it to the CPU back end.
  bool through_host = false;

  WGX_PRIMITIVE(Factor, "factor", kind, upper, unit_diagonal, with_vectors, full, through_host);
  [[nodiscard]] Types infer(InputTypes in) const;
};

constexpr std::string_view name(Factor::Kind kind) {
  constexpr std::array names{"lu", "solve", "cholesky", "solve_triangular", "qr", "eigh", "eig", "svd"};
  return names.at(static_cast<std::size_t>(kind));
}

}  // namespace wgx::ir
