/// NumPy's linear algebra, on the last two axes. The others are a batch.
///
/// A matrix that is singular, not positive definite or not square raises LinAlgError at the call, which therefore waits
/// for the device. On a GPU, eig, eigh, svd and what is made of them go through the host, and count as a fallback.
#pragma once

#include "wgx/tensor.hpp"

namespace wgx::linalg {

/// X with a @ X = b. A `b` of one dimension is a vector.
WGX_API Tensor solve(const Tensor& a, const Tensor& b);
WGX_API Tensor inv(const Tensor& a);
/// Any whole power.
WGX_API Tensor matrix_power(const Tensor& a, std::int64_t n);
/// L with a = L @ conj(L.T), or that other factor. It reads only that triangle of a.
WGX_API Tensor cholesky(const Tensor& a, bool upper = false);

struct TriangularOptions {
  bool lower = false;
  /// Take the diagonal for ones.
  bool unit_diagonal = false;
};

/// SciPy's.
WGX_API Tensor solve_triangular(const Tensor& a, const Tensor& b, const TriangularOptions& options = {});

struct SignAndLog {
  Tensor sign;
  Tensor logabsdet;
};

/// These do not wait.
WGX_API Tensor det(const Tensor& a);
WGX_API SignAndLog slogdet(const Tensor& a);

struct QR {
  Tensor Q;
  Tensor R;
};

/// `mode` is "reduced", "complete", or "r" for no Q. It does not wait.
WGX_API QR qr(const Tensor& a, std::string_view mode = "reduced");

struct Eigen {
  Tensor eigenvalues;
  Tensor eigenvectors;  ///< A column for each.
};

/// Of a symmetric or Hermitian matrix, of which it reads one triangle. The values rise.
WGX_API Eigen eigh(const Tensor& a, bool upper = false);
WGX_API Tensor eigvalsh(const Tensor& a, bool upper = false);
/// Of a real matrix they are real if they all can be, so these cannot be compiled for one.
WGX_API Eigen eig(const Tensor& a);
WGX_API Tensor eigvals(const Tensor& a);

struct SVD {
  Tensor U;
  Tensor S;  ///< From the largest down.
  Tensor Vh;
};

WGX_API SVD svd(const Tensor& a, bool full_matrices = true);
WGX_API Tensor svdvals(const Tensor& a);

/// Singular values up to `rtol` times the largest count as 0. By default it is 1e-15.
WGX_API Tensor pinv(const Tensor& a, const Argument& rtol = 1e-15);
/// The same, but by default it is the dtype's epsilon times the larger size.
WGX_API Tensor matrix_rank(const Tensor& a, const std::optional<Argument>& rtol = {});

struct LeastSquares {
  Tensor x;
  Tensor residuals;  ///< Empty unless the matrix is tall and of full rank, so this cannot be compiled.
  Tensor rank;
  Tensor singular_values;
};

/// Of one matrix.
WGX_API LeastSquares lstsq(const Tensor& a, const Tensor& b, std::optional<double> rcond = {});

/// A number, which may be infinite, or for matrices "fro" or "nuc". With none it is the root of the sum of squares.
struct Order {
  Order() = default;
  template <class T>
    requires std::is_arithmetic_v<T>
  Order(T number) : value(static_cast<double>(number)) {}
  Order(const char* name) : value(std::string(name)) {}

  std::variant<std::monostate, double, std::string> value;
};

struct NormOptions {
  Order ord{};
  bool keepdims = false;
};

/// Of the vectors along one axis, or the matrices of two.
WGX_API Tensor norm(const Tensor& x, const Axes& axes = {}, const NormOptions& options = {});
/// Of any axes, as if they were one.
WGX_API Tensor vector_norm(const Tensor& x, const Axes& axes = {}, const NormOptions& options = {});
WGX_API Tensor matrix_norm(const Tensor& x, const NormOptions& options = {});

}  // namespace wgx::linalg
