// In the browser, which has no OpenBLAS: what cblas.hpp declares, on Eigen.
#include <Eigen/Core>

#include "cpu/blas.hpp"

namespace {

template <class T>
using Rows = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;

template <class T>
auto rows_at(T* start, int rows, int columns, int pitch) {
  using Plain = Rows<std::remove_const_t<T>>;
  return Eigen::Map<std::conditional_t<std::is_const_v<T>, const Plain, Plain>, 0, Eigen::OuterStride<>>(
      start, rows, columns, pitch);
}

// Calls use(matrix), which has that shape once it is turned.
void with_turned(CBLAS_TRANSPOSE turn, const auto* start, int rows, int columns, int pitch, auto use) {
  if (turn == CblasTrans) return use(rows_at(start, columns, rows, pitch).transpose());
  use(rows_at(start, rows, columns, pitch));
}

// With 0, what was there may be NaN.
template <class T>
void fade(auto& out, T beta) {
  if (beta == 0) return static_cast<void>(out.setZero());
  out *= beta;
}

template <class T>
void gemm(CBLAS_TRANSPOSE turn_a, CBLAS_TRANSPOSE turn_b, int m, int n, int k, T alpha, const T* a, int lda, const T* b,
          int ldb, T beta, T* c, int ldc) {
  auto out = rows_at(c, m, n, ldc);
  fade(out, beta);
  with_turned(turn_a, a, m, k, lda, [&](const auto& left) {
    with_turned(turn_b, b, k, n, ldb, [&](const auto& right) { out.noalias() += alpha * left * right; });
  });
}

template <class T>
void trsm(CBLAS_UPLO triangle, CBLAS_DIAG diagonal, int m, int n, T alpha, const T* a, int lda, T* b, int ldb) {
  Rows<T> matrix = rows_at(a, m, m, lda);
  if (diagonal == CblasUnit) matrix.diagonal().setOnes();
  auto out = rows_at(b, m, n, ldb);
  if (alpha != T(1)) out *= alpha;
  if (triangle == CblasUpper) return matrix.template triangularView<Eigen::Upper>().solveInPlace(out);
  matrix.template triangularView<Eigen::Lower>().solveInPlace(out);
}

}  // namespace

// A vector is a matrix of one column.
#define WGX_PRODUCTS(x, T)                                                                                            \
  void cblas_##x##gemv(CBLAS_ORDER, CBLAS_TRANSPOSE turn, int m, int n, T alpha, const T* a, int lda, const T* v,     \
                       int step, T beta, T* out, int out_step) {                                                      \
    gemm(turn, CblasNoTrans, turn == CblasTrans ? n : m, 1, turn == CblasTrans ? m : n, alpha, a, lda, v, step, beta, \
         out, out_step);                                                                                              \
  }                                                                                                                   \
  void cblas_##x##gemm(CBLAS_ORDER, CBLAS_TRANSPOSE turn_a, CBLAS_TRANSPOSE turn_b, int m, int n, int k, T alpha,     \
                       const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc) {                             \
    gemm(turn_a, turn_b, m, n, k, alpha, a, lda, b, ldb, beta, c, ldc);                                               \
  }
WGX_PRODUCTS(s, float)
WGX_PRODUCTS(d, double)

void cblas_dtrsm(CBLAS_ORDER, CBLAS_SIDE, CBLAS_UPLO triangle, CBLAS_TRANSPOSE, CBLAS_DIAG diagonal, int m, int n,
                 double alpha, const double* a, int lda, double* b, int ldb) {
  trsm(triangle, diagonal, m, n, alpha, a, lda, b, ldb);
}

void cblas_ztrsm(CBLAS_ORDER, CBLAS_SIDE, CBLAS_UPLO triangle, CBLAS_TRANSPOSE, CBLAS_DIAG diagonal, int m, int n,
                 const void* alpha, const void* a, int lda, void* b, int ldb) {
  using Complex = std::complex<double>;
  trsm(triangle, diagonal, m, n, *static_cast<const Complex*>(alpha), static_cast<const Complex*>(a), lda,
       static_cast<Complex*>(b), ldb);
}

namespace wgx::cpu {

// Eigen starts no threads here, and raises if memory is short.
BlasLease::BlasLease(int wanted) : callers_(wanted), own_threads_(1) {}
BlasLease::~BlasLease() = default;

}  // namespace wgx::cpu
