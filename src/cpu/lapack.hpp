// The routines of LAPACK that wgx calls, for double and std::complex<double>. OpenBLAS has them.
//
// They are declared here because some systems package their header apart. Fortran takes every argument by address, and
// then the length of each string.
#pragma once

#include <complex>

namespace wgx::cpu::lapack {

using Complex = std::complex<double>;
using Int = const int*;
using Text = const char*;
using Length = std::size_t;

// NOLINTBEGIN(readability-identifier-naming, bugprone-macro-parentheses)
extern "C" {
#define WGX_SHARED(x, T)                                                             \
  void x##getrf_(Int m, Int n, T* a, Int lda, int* pivots, int* info);               \
  void x##gesv_(Int n, Int k, T* a, Int lda, int* pivots, T* b, Int ldb, int* info); \
  void x##potrf_(Text triangle, Int n, T* a, Int lda, int* info, Length);            \
  void x##geqrf_(Int m, Int n, T* a, Int lda, T* factors, T* work, Int size, int* info);
WGX_SHARED(d, double)
WGX_SHARED(z, Complex)
#undef WGX_SHARED

void dsyevd_(Text job, Text triangle, Int n, double* a, Int lda, double* values, double* work, Int size, int* integers,
             Int integer_size, int* info, Length, Length);
void zheevd_(Text job, Text triangle, Int n, Complex* a, Int lda, double* values, Complex* work, Int size,
             double* reals, Int real_size, int* integers, Int integer_size, int* info, Length, Length);
void dgeev_(Text left_job, Text right_job, Int n, double* a, Int lda, double* real, double* imag, double* left, Int ldl,
            double* right, Int ldr, double* work, Int size, int* info, Length, Length);
void zgeev_(Text left_job, Text right_job, Int n, Complex* a, Int lda, Complex* values, Complex* left, Int ldl,
            Complex* right, Int ldr, Complex* work, Int size, double* reals, int* info, Length, Length);
void dgesdd_(Text job, Int m, Int n, double* a, Int lda, double* values, double* u, Int ldu, double* vt, Int ldvt,
             double* work, Int size, int* integers, int* info, Length);
void zgesdd_(Text job, Int m, Int n, Complex* a, Int lda, double* values, Complex* u, Int ldu, Complex* vt, Int ldvt,
             Complex* work, Int size, double* reals, int* integers, int* info, Length);
}
// NOLINTEND(readability-identifier-naming, bugprone-macro-parentheses)

}  // namespace wgx::cpu::lapack
