// Matrix products: OpenBLAS for floats, and a blocked loop for integers.
#include <cblas.h>

#include "core/parallel.hpp"
#include "cpu/cursor.hpp"
#include "cpu/simd.hpp"

namespace wgx::cpu {
namespace {

using backend::Matrices;

// One side, in a form that BLAS takes: 32-bit elements, dense along rows or along columns.
class Side {
 public:
  Side(Backend& backend, const Operand& operand) : operand_(operand) {
    const bool usable =
        itemsize(operand.dtype) == 4 && (is_dense_along(1) || (operand.dtype == float32 && is_dense_along(0)));
    if (!usable) copy(backend);
  }

  [[nodiscard]] CBLAS_TRANSPOSE transpose() const { return is_dense_along(1) ? CblasNoTrans : CblasTrans; }
  // The distance between its dense lines.
  [[nodiscard]] int pitch() const {
    const int across = is_dense_along(1) ? 0 : 1;
    return static_cast<int>(size(across) == 1 ? size(1 - across) : stride(across));
  }
  [[nodiscard]] int size(int axis) const {
    return static_cast<int>(operand_.layout.shape[operand_.layout.rank() - 2 + axis]);
  }
  // The distance between neighbours along an axis.
  [[nodiscard]] int step(int axis) const { return (axis == 1) == is_dense_along(1) ? 1 : pitch(); }

  template <class T>
  [[nodiscard]] const T* matrix(std::int64_t batch) const {
    const Layout& layout = operand_.layout;
    std::int64_t position = layout.offset;
    for (std::size_t axis = layout.rank() - 2; axis-- > 0; batch /= layout.shape[axis]) {
      position += batch % layout.shape[axis] * layout.strides[axis];
    }
    return reinterpret_cast<const T*>(memory_of(*operand_.storage)) + position;
  }

 private:
  [[nodiscard]] std::int64_t stride(int axis) const {
    return operand_.layout.strides[operand_.layout.rank() - 2 + axis];
  }
  [[nodiscard]] bool is_dense_along(int axis) const {
    return (size(axis) == 1 || stride(axis) == 1) && (size(1 - axis) == 1 || stride(1 - axis) >= size(axis));
  }

  void copy(Backend& backend) {
    const Shape shape = operand_.layout.shape;
    for (std::size_t axis = 0; axis + 2 < shape.size(); ++axis) {
      if (operand_.layout.strides[axis] == 0) operand_.layout.shape[axis] = 1;  // A repeated matrix is copied once.
    }
    storage_ = backend.allocate(4 * operand_.layout.count());
    const Operand dense =
        Operand::dense(*storage_, expr::dtype_of(expr::lane_of(operand_.dtype)), operand_.layout.shape);
    backend.map(Expression::of(operand_), dense);
    operand_ = {storage_.get(), dense.dtype, dense.layout.broadcast(shape)};
  }

  Operand operand_;
  std::shared_ptr<backend::Storage> storage_;
};

// out = matrix @ vector, or vector @ matrix.
void multiply_vector(const Side& matrix, bool vector_first, const float* entries, const float* vector, int step,
                     float* out) {
  const bool stored_transposed = matrix.transpose() == CblasTrans;
  cblas_sgemv(CblasRowMajor, stored_transposed != vector_first ? CblasTrans : CblasNoTrans,
              matrix.size(stored_transposed ? 1 : 0), matrix.size(stored_transposed ? 0 : 1), 1, entries,
              matrix.pitch(), vector, step, 0, out, 1);
}

void multiply_floats(const Side& a, const Side& b, std::int64_t batches, float* out) {
  const int m = a.size(0);
  const int k = a.size(1);
  const int n = b.size(1);
  const auto multiply = [&](std::int64_t batch) {
    const auto* left = a.matrix<float>(batch);
    const auto* right = b.matrix<float>(batch);
    float* product = out + batch * m * n;
    if (m == 1 || n == 1) std::fill_n(product, m * n, 0.0F);  // Some versions of gemv keep a NaN that they find there.
    if (n == 1) return multiply_vector(a, false, left, right, b.step(0), product);
    if (m == 1) return multiply_vector(b, true, right, left, a.step(1), product);
    cblas_sgemm(CblasRowMajor, a.transpose(), b.transpose(), m, n, k, 1, left, a.pitch(), right, b.pitch(), 0, product,
                n);
  };
  // OpenBLAS runs products up to this size on one thread, so ours share out the batch.
  const std::int64_t work = std::int64_t{m} * n * k;
  const std::int64_t per_task = work <= 4 * task_size ? ceil_div(16 * task_size, work) : batches;
  constexpr int most_callers = 32;  // It has a fixed number of work areas.
  const auto task = [&](std::int64_t number) {
    for (std::int64_t i = number * per_task; i < std::min(batches, (number + 1) * per_task); ++i) multiply(i);
  };
  parallel_for(ceil_div(batches, per_task), task, most_callers);
}

void multiply_integers(const Side& a, const Side& b, std::int64_t batches, Word* out) {
  constexpr std::int64_t rows = 16;
  constexpr std::int64_t columns = 256;
  const std::int64_t m = a.size(0);
  const std::int64_t n = b.size(1);
  const std::int64_t bands = ceil_div(m, rows);
  const auto multiply_add = simd().multiply_add;
  parallel_for(batches * bands, [&](std::int64_t task) {
    const Word* left = a.matrix<Word>(task / bands);
    const Word* right = b.matrix<Word>(task / bands);
    Word* product = out + task / bands * m * n;
    const std::int64_t top = task % bands * rows;
    const std::int64_t bottom = std::min(m, top + rows);
    const std::int64_t left_pitch = a.pitch();
    std::fill(product + top * n, product + bottom * n, 0);
    for (std::int64_t column = 0; column < n; column += columns) {
      for (std::int64_t k = 0; k < a.size(1); ++k) {
        const Word* line = right + k * b.pitch() + column;
        for (std::int64_t row = top; row < bottom; ++row) {
          multiply_add(left[row * left_pitch + k], line, product + row * n + column, std::min(columns, n - column));
        }
      }
    }
  });
}

}  // namespace

void Backend::matmul(const Matrices& matrices, const Expression& tail, const Operand& out) {
  const DType dtype = matrices.product_dtype();
  multiply_then_map(*this, dtype, tail, out, [&](const backend::Storage& product) {
    // A long dot product is more accurate as a sum, and a few integers do not fill a vector.
    const bool narrow = dtype == float32 ? matrices.m() * matrices.n() == 1 : matrices.n() < 16;
    if (narrow && matrices.can_sum_terms())
      return reduce(backend::Reduction::sum, matrices.terms(), matrices.k_axis(), product);
    const Side a(*this, matrices.a);
    const Side b(*this, matrices.b);
    launch("matmul", {}, [&] {
      if (dtype == float32)
        return multiply_floats(a, b, matrices.batches(), reinterpret_cast<float*>(memory_of(product)));
      multiply_integers(a, b, matrices.batches(), reinterpret_cast<Word*>(memory_of(product)));
    });
  });
}

}  // namespace wgx::cpu
