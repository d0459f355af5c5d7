// In the browser, which has no OpenBLAS: what lapack.hpp declares, on Eigen, as far as factor.cpp uses it.
#include "cpu/lapack.hpp"

#include <Eigen/Dense>

namespace wgx::cpu::lapack {
namespace {

template <class T>
using Matrix = Eigen::Matrix<T, Eigen::Dynamic, Eigen::Dynamic>;

// Each caller's columns follow each other.
template <class T>
Eigen::Map<Matrix<T>> at(T* start, Eigen::Index rows, Eigen::Index columns = 1) {
  return {start, rows, columns};
}

int status(const auto& solver) { return solver.info() == Eigen::Success ? 0 : 1; }

// Eigen's own takes only square matrices. Gives whether a pivot is 0.
template <class T>
int getrf(int m, int n, T* start, int* pivots) {
  auto a = at(start, m, n);
  int info = 0;
  for (int j = 0; j < std::min(m, n); ++j) {
    int best = 0;
    a.col(j).tail(m - j).cwiseAbs().maxCoeff(&best);
    pivots[j] = j + best + 1;
    a.row(j).swap(a.row(j + best));
    if (a(j, j) == T(0)) {
      info = 1;
      continue;
    }
    a.col(j).tail(m - j - 1) /= T(a(j, j));
    a.bottomRightCorner(m - j - 1, n - j - 1).noalias() -= a.col(j).tail(m - j - 1) * a.row(j).tail(n - j - 1);
  }
  return info;
}

template <class T>
int gesv(int n, int k, T* a, int* pivots, T* b) {
  if (getrf(n, n, a, pivots) != 0) return 1;
  auto x = at(b, n, k);
  for (int j = 0; j < n; ++j) x.row(j).swap(x.row(pivots[j] - 1));
  at(a, n, n).template triangularView<Eigen::UnitLower>().solveInPlace(x);
  at(a, n, n).template triangularView<Eigen::Upper>().solveInPlace(x);
  return 0;
}

template <class T>
int potrf(int n, T* a) {
  const Eigen::LLT<Matrix<T>> solver(at(a, n, n));
  at(a, n, n) = solver.matrixLLT();
  return at(a, n, n).diagonal().hasNaN() ? 1 : status(solver);
}

template <class T>
int geqrf(int m, int n, T* a, T* factors) {
  const Eigen::HouseholderQR<Matrix<T>> solver(at(a, m, n));
  at(a, m, n) = solver.matrixQR();
  at(factors, std::min(m, n)) = solver.hCoeffs().conjugate();
  return 0;
}

template <class T>
int heev(Text job, int n, T* a, double* values) {
  const Eigen::SelfAdjointEigenSolver<Matrix<T>> solver(
      at(a, n, n), *job == 'V' ? Eigen::ComputeEigenvectors : Eigen::EigenvaluesOnly);
  at(values, n) = solver.eigenvalues();
  if (*job == 'V') at(a, n, n) = solver.eigenvectors();
  return status(solver);
}

template <class T>
int gesdd(Text job, int m, int n, T* a, double* values, T* u, T* adjoint) {
  const unsigned wanted = *job == 'A'   ? Eigen::ComputeFullU | Eigen::ComputeFullV
                          : *job == 'S' ? Eigen::ComputeThinU | Eigen::ComputeThinV
                                        : 0;
  const Eigen::JacobiSVD<Matrix<T>, Eigen::HouseholderQRPreconditioner> solver(at(a, m, n), wanted);
  at(values, std::min(m, n)) = solver.singularValues();
  if (wanted != 0) at(u, m, solver.matrixU().cols()) = solver.matrixU();
  if (wanted != 0) at(adjoint, solver.matrixV().cols(), n) = solver.matrixV().adjoint();
  return status(solver);
}

int real_eig(Text job, int n, double* a, double* real, double* imag, double* vectors) {
  const Eigen::EigenSolver<Matrix<double>> solver(at(a, n, n), *job == 'V');
  if (status(solver) != 0) return 1;
  at(real, n) = solver.eigenvalues().real();
  at(imag, n) = solver.eigenvalues().imag();
  if (*job != 'V') return 0;
  const Matrix<Complex> found = solver.eigenvectors();
  // The first of a conjugate pair has its parts in the two columns.
  for (int j = 0; j < n; ++j) {
    at(vectors, n, n).col(j) = found.col(j).real();
    if (imag[j] < 0) at(vectors, n, n).col(j) = found.col(j - 1).imag();
  }
  return 0;
}

int complex_eig(Text job, int n, Complex* a, Complex* values, Complex* vectors) {
  const Eigen::ComplexEigenSolver<Matrix<Complex>> solver(at(a, n, n), *job == 'V');
  if (status(solver) != 0) return 1;
  at(values, n) = solver.eigenvalues();
  if (*job == 'V') at(vectors, n, n) = solver.eigenvectors();
  return 0;
}

}  // namespace

// The size -1 only asks how large a work area should be, and the caller takes 0 for none.
#define WGX_SHARED(x, T)                                                                                            \
  void x##getrf_(Int m, Int n, T* a, Int, int* pivots, int* info) { *info = getrf(*m, *n, a, pivots); }             \
  void x##gesv_(Int n, Int k, T* a, Int, int* pivots, T* b, Int, int* info) { *info = gesv(*n, *k, a, pivots, b); } \
  void x##potrf_(Text, Int n, T* a, Int, int* info, Length) { *info = potrf(*n, a); }                               \
  void x##geqrf_(Int m, Int n, T* a, Int, T* factors, T*, Int size, int* info) {                                    \
    if (*size > 0) *info = geqrf(*m, *n, a, factors);                                                               \
  }
WGX_SHARED(d, double)
WGX_SHARED(z, Complex)

void dsyevd_(Text job, Text, Int n, double* a, Int, double* values, double*, Int size, int*, Int, int* info, Length,
             Length) {
  if (*size > 0) *info = heev(job, *n, a, values);
}

void zheevd_(Text job, Text, Int n, Complex* a, Int, double* values, Complex*, Int size, double*, Int, int*, Int,
             int* info, Length, Length) {
  if (*size > 0) *info = heev(job, *n, a, values);
}

void dgeev_(Text, Text job, Int n, double* a, Int, double* real, double* imag, double*, Int, double* right, Int,
            double*, Int size, int* info, Length, Length) {
  if (*size > 0) *info = real_eig(job, *n, a, real, imag, right);
}

void zgeev_(Text, Text job, Int n, Complex* a, Int, Complex* values, Complex*, Int, Complex* right, Int, Complex*,
            Int size, double*, int* info, Length, Length) {
  if (*size > 0) *info = complex_eig(job, *n, a, values, right);
}

void dgesdd_(Text job, Int m, Int n, double* a, Int, double* values, double* u, Int, double* vt, Int, double*, Int size,
             int*, int* info, Length) {
  if (*size > 0) *info = gesdd(job, *m, *n, a, values, u, vt);
}

void zgesdd_(Text job, Int m, Int n, Complex* a, Int, double* values, Complex* u, Int, Complex* vt, Int, Complex*,
             Int size, double*, int*, int* info, Length) {
  if (*size > 0) *info = gesdd(job, *m, *n, a, values, u, vt);
}

}  // namespace wgx::cpu::lapack
