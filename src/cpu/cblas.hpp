// The routines of BLAS that wgx calls. They are declared here because not every platform's OpenBLAS comes with a
// header.
#pragma once

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses, performance-enum-size)
extern "C" {
enum CBLAS_ORDER { CblasRowMajor = 101 };
enum CBLAS_TRANSPOSE { CblasNoTrans = 111, CblasTrans = 112 };
enum CBLAS_UPLO { CblasUpper = 121, CblasLower = 122 };
enum CBLAS_DIAG { CblasNonUnit = 131, CblasUnit = 132 };
enum CBLAS_SIDE { CblasLeft = 141 };

#define WGX_PRODUCTS(x, T)                                                                                        \
  void cblas_##x##gemv(CBLAS_ORDER, CBLAS_TRANSPOSE turn, int m, int n, T alpha, const T* a, int lda, const T* v, \
                       int step, T beta, T* out, int out_step);                                                   \
  void cblas_##x##gemm(CBLAS_ORDER, CBLAS_TRANSPOSE turn_a, CBLAS_TRANSPOSE turn_b, int m, int n, int k, T alpha, \
                       const T* a, int lda, const T* b, int ldb, T beta, T* c, int ldc);
WGX_PRODUCTS(s, float)
WGX_PRODUCTS(d, double)
#undef WGX_PRODUCTS

void cblas_dtrsm(CBLAS_ORDER, CBLAS_SIDE, CBLAS_UPLO triangle, CBLAS_TRANSPOSE, CBLAS_DIAG diagonal, int m, int n,
                 double alpha, const double* a, int lda, double* b, int ldb);
void cblas_ztrsm(CBLAS_ORDER, CBLAS_SIDE, CBLAS_UPLO triangle, CBLAS_TRANSPOSE, CBLAS_DIAG diagonal, int m, int n,
                 const void* alpha, const void* a, int lda, void* b, int ldb);
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses, performance-enum-size)
