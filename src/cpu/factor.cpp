// Factorisations: LAPACK, on one matrix at a time. Our threads share out a batch.
#include <numeric>

#include "core/fail.hpp"
#include "core/parallel.hpp"
#include "cpu/backend.hpp"
#include "cpu/blas.hpp"
#include "cpu/lapack.hpp"

namespace wgx::cpu {
namespace {

using namespace lapack;
using Kind = ir::Factor::Kind;

template <class From, class To>
void transpose(const From* from, std::int64_t rows, std::int64_t columns, To* to) {
  constexpr std::int64_t band = 8;
  for (std::int64_t first = 0; first < rows; first += band) {
    for (std::int64_t j = 0; j < columns; ++j) {
      for (std::int64_t i = first; i < std::min(first + band, rows); ++i) to[j * rows + i] = from[i * columns + j];
    }
  }
}

// One thread's. LAPACK's matrices lie by columns.
template <class T>
class Solver {
 public:
  Solver(const ir::Factor& how, const Work& work)
      : how_(how),
        work_(work),
        m_(static_cast<int>(work.arrays[0].layout.shape[1])),
        n_(static_cast<int>(work.arrays[0].layout.shape[2])),
        a_(std::int64_t{m_} * n_),
        integers_(8 * std::size_t(std::min(m_, n_))) {}

  void run(std::int64_t matrix) {
    matrix_ = matrix;
    info_ = 0;
    if (how_.kind != Kind::triangular && how_.kind != Kind::lu) transpose(in(0), m_, n_, a_.data());
    if (how_.kind >= Kind::eigh && !is_finite()) {
      info_ = 1;
    } else {
      constexpr std::array by_kind{&Solver::lu,         &Solver::solve, &Solver::cholesky, &Solver::triangular,
                                   &Solver::reflectors, &Solver::eigh,  &Solver::eig,      &Solver::svd};
      (this->*by_kind.at(static_cast<std::size_t>(how_.kind)))();
    }
    *out<int>(0) = how_.kind == Kind::lu ? info_ : static_cast<int>(info_ != 0);
  }

 private:
  static constexpr bool is_real = std::same_as<T, double>;

  static constexpr auto pick(auto* real, auto* complex) {
    if constexpr (is_real) {
      return real;
    } else {
      return complex;
    }
  }

  template <class E>
  [[nodiscard]] E* start(const Operand& operand) const {
    return reinterpret_cast<E*>(memory_of(*operand.storage)) + operand.layout.offset +
           matrix_ * (operand.layout.count() / operand.layout.shape[0]);
  }
  [[nodiscard]] const T* in(std::size_t i) const { return start<T>(work_.arrays[i]); }
  template <class E = T>
  [[nodiscard]] E* out(std::size_t i) const {
    return start<E>(work_.outputs[i]);
  }
  [[nodiscard]] int columns_of(std::size_t output) const {
    return static_cast<int>(work_.outputs[output].layout.shape[2]);
  }

  // LAPACK's iterations may not end otherwise.
  [[nodiscard]] bool is_finite() const {
    for (std::int64_t j = 0; j < n_; ++j) {
      for (std::int64_t i = how_.kind == Kind::eigh ? j : 0; i < m_; ++i) {
        if (!std::isfinite(std::real(a_[j * m_ + i])) || !std::isfinite(std::imag(a_[j * m_ + i]))) return false;
      }
    }
    return true;
  }

  static int counted(double size) {
    if (size < 0 || size > INT32_MAX)
      fail<LimitError>("linalg", "the matrix needs a work area that LAPACK cannot count");
    return std::max(1, static_cast<int>(size));
  }

  // Given the size -1, a routine only says how much it needs.
  void with_area(auto call) {
    T wanted{};
    int size = -1;
    call(&wanted, &size);
    size = counted(std::real(wanted));
    area_.resize(size);
    call(area_.data(), &size);
  }

  void lu() {
    std::copy_n(in(0), a_.size(), out(1));
    pick(dgetrf_, zgetrf_)(&n_, &m_, out(1), &n_, integers_.data(), &info_);
    int* order = out<int>(2);
    std::iota(order, order + n_, 0);
    info_ = 0;
    for (int j = 0; j < m_; ++j) {
      std::swap(order[j], order[integers_[j] - 1]);
      info_ += integers_[j] - 1 != j ? 1 : 0;
    }
  }

  void solve() {
    const int k = columns_of(1);
    b_.assign(std::int64_t{n_} * k, T());
    if (work_.arrays.size() > 1) transpose(in(1), n_, k, b_.data());
    for (std::int64_t j = 0; work_.arrays.size() == 1 && j < n_; ++j) b_[j * n_ + j] = 1;
    pick(dgesv_, zgesv_)(&n_, &k, a_.data(), &n_, integers_.data(), b_.data(), &n_, &info_);
    transpose(b_.data(), k, n_, out(1));
  }

  void cholesky() {
    pick(dpotrf_, zpotrf_)("L", &n_, a_.data(), &n_, &info_, 1);
    for (std::int64_t j = 0; j < n_; ++j) std::fill_n(&a_[j * n_], j, T());
    transpose(a_.data(), n_, n_, out(1));
  }

  void triangular() {
    const int k = columns_of(1);
    std::copy_n(in(1), std::int64_t{n_} * k, out(1));
    const CBLAS_UPLO triangle = how_.upper ? CblasUpper : CblasLower;
    const CBLAS_DIAG diagonal = how_.unit_diagonal ? CblasUnit : CblasNonUnit;
    const T one = 1;
    if constexpr (is_real) {
      cblas_dtrsm(CblasRowMajor, CblasLeft, triangle, CblasNoTrans, diagonal, n_, k, one, in(0), n_, out(1), k);
    } else {
      cblas_ztrsm(CblasRowMajor, CblasLeft, triangle, CblasNoTrans, diagonal, n_, k, &one, in(0), n_, out(1), k);
    }
  }

  void reflectors() {
    with_area([&](T* area, Int size) { pick(dgeqrf_, zgeqrf_)(&m_, &n_, a_.data(), &m_, out(2), area, size, &info_); });
    transpose(a_.data(), n_, m_, out(1));
  }

  void eigh() {
    const Text job = how_.with_vectors ? "V" : "N";
    const double n = n_;
    const int integer_size = counted(3 + 5 * n);
    const int real_size = counted(how_.with_vectors && !is_real ? 1 + 5 * n + 2 * n * n : n);
    counted(how_.with_vectors ? 1 + 6 * n + 2 * n * n : n);
    reals_.resize(real_size);
    with_area([&](T* area, Int size) {
      if constexpr (is_real) {
        dsyevd_(job, "L", &n_, a_.data(), &n_, out(1), area, size, integers_.data(), &integer_size, &info_, 1, 1);
      } else {
        zheevd_(job, "L", &n_, a_.data(), &n_, out<double>(1), area, size, reals_.data(), &real_size, integers_.data(),
                &integer_size, &info_, 1, 1);
      }
    });
    if (how_.with_vectors) transpose(a_.data(), n_, n_, out(2));
  }

  void eig() {
    const Text job = how_.with_vectors ? "V" : "N";
    const std::int64_t n = n_;
    auto* values = out<Complex>(1);
    b_.resize(how_.with_vectors ? n * n : 1);
    reals_.resize(2 * n);
    with_area([&](T* area, Int size) {
      if constexpr (is_real) {
        dgeev_("N", job, &n_, a_.data(), &n_, reals_.data(), &reals_[n], nullptr, &n_, b_.data(), &n_, area, size,
               &info_, 1, 1);
      } else {
        zgeev_("N", job, &n_, a_.data(), &n_, values, nullptr, &n_, b_.data(), &n_, area, size, reals_.data(), &info_,
               1, 1);
      }
    });
    if (how_.with_vectors) transpose(b_.data(), n, n, out<Complex>(2));
    for (std::int64_t j = 0; is_real && j < n; ++j) {
      values[j] = {reals_[j], reals_[n + j]};
      // A conjugate pair has the real parts of its vectors in one column, and the imaginary ones in the next.
      for (std::int64_t i = 0; how_.with_vectors && reals_[n + j] > 0 && i < n; ++i) {
        Complex* pair = out<Complex>(2) + i * n + j;
        pair[0] = {pair[0].real(), pair[1].real()};
        pair[1] = std::conj(pair[0]);
      }
    }
  }

  void svd() {
    const Text job = !how_.with_vectors ? "N" : how_.full ? "A" : "S";
    const int wide = how_.with_vectors ? columns_of(2) : 1;
    const int high = how_.with_vectors ? static_cast<int>(work_.outputs[3].layout.shape[1]) : 1;
    const double least = std::min(m_, n_);
    counted(how_.with_vectors ? least * (4 * least + 7) : least);
    b_.resize(std::int64_t{m_} * wide);
    std::vector<T> adjoint(std::int64_t{high} * n_);
    if (!is_real) reals_.resize(counted(least * (how_.with_vectors ? 7 + 3 * least + 2.0 * std::max(m_, n_) : 7)));
    with_area([&](T* area, Int size) {
      if constexpr (is_real) {
        dgesdd_(job, &m_, &n_, a_.data(), &m_, out(1), b_.data(), &m_, adjoint.data(), &high, area, size,
                integers_.data(), &info_, 1);
      } else {
        zgesdd_(job, &m_, &n_, a_.data(), &m_, out<double>(1), b_.data(), &m_, adjoint.data(), &high, area, size,
                reals_.data(), integers_.data(), &info_, 1);
      }
    });
    if (!how_.with_vectors) return;
    transpose(b_.data(), wide, m_, out(2));
    transpose(adjoint.data(), n_, high, out(3));
  }

  const ir::Factor& how_;
  const Work& work_;
  int m_;
  int n_;
  std::int64_t matrix_ = 0;
  int info_ = 0;
  std::vector<T> a_;
  std::vector<T> b_;
  std::vector<T> area_;
  std::vector<double> reals_;
  std::vector<int> integers_;
};

template <class T>
void run_batch(const ir::Factor& how, const Work& work) {
  const Shape& shape = work.arrays[0].layout.shape;
  const std::int64_t each = ceil_div<std::int64_t>(16384, shape[1] * shape[2]);
  const std::int64_t tasks = ceil_div(shape[0], each);
  const BlasLease lease(static_cast<int>(std::min<std::int64_t>(tasks, thread_count())));
  const auto run_task = [&](std::int64_t task) {
    Solver<T> solver(how, work);
    for (std::int64_t i = task * each; i < std::min(shape[0], (task + 1) * each); ++i) solver.run(i);
  };
  parallel_for(tasks, run_task, lease.callers());
}

}  // namespace

void Backend::run(const ir::Factor& how, const Work& given) {
  std::vector<Operand> arrays(given.arrays.begin(), given.arrays.end());
  std::array<std::shared_ptr<backend::Storage>, 2> copies;
  for (std::size_t i = 0; i < arrays.size(); ++i) {
    if (!arrays[i].layout.is_dense()) arrays[i] = dense_copy(*this, arrays[i], arrays[i].dtype, copies.at(i));
  }
  const Work work{given.expression, arrays, given.outputs};
  runtime().launch(name(how.kind), work.expression, {work.arrays[0].storage, work.outputs[1].storage}, [&] {
    is_complex(work.arrays[0].dtype) ? run_batch<Complex>(how, work) : run_batch<double>(how, work);
  });
}

}  // namespace wgx::cpu
