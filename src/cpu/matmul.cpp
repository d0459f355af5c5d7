// Matrix products: OpenBLAS for floats, and a plain loop for integers. Our threads share out blocks of the result,
// and run the tail on each while it is in the cache.
#include "backend/matrices.hpp"
#include "cpu/blas.hpp"
#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

using backend::Matrices;

// One side, in a form that BLAS takes: elements that fill their lane, dense along rows or along columns.
class Side {
 public:
  Side(Backend& backend, const Operand& operand) : operand_(operand) {
    const bool usable =
        itemsize(operand.dtype) >= 4 && (is_dense_along(1) || (is_floating(operand.dtype) && is_dense_along(0)));
    if (!usable) operand_ = widened_copy(backend, operand, storage_);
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

  Operand operand_;
  std::shared_ptr<backend::Storage> storage_;
};

// A part of one product, and where it goes.
struct Block {
  std::int64_t batch, top, left;
  int rows, columns;
  Word* out;
  int pitch;
};

template <class T>
constexpr auto sized_for(auto* single, auto* twice) {
  return std::get<sizeof(T) / 8>(std::pair(single, twice));
}

// out = matrix @ vector for `count` of the matrix's rows, or vector @ matrix for that many columns.
template <class T>
void multiply_vector(const Side& matrix, bool vector_first, const T* entries, int count, const T* vector, int step,
                     T* out) {
  const int k = matrix.size(vector_first ? 0 : 1);
  const bool along_k = (matrix.transpose() == CblasTrans) == vector_first;
  std::fill_n(out, count, T{0});  // Some versions of gemv keep a NaN that they find there.
  sized_for<T>(cblas_sgemv, cblas_dgemv)(CblasRowMajor, along_k ? CblasNoTrans : CblasTrans, along_k ? count : k,
                                         along_k ? k : count, 1, entries, matrix.pitch(), vector, step, 0, out, 1);
}

template <class T>
void multiply_tiny(const Side& a, const Side& b, const Block& block, const T* left, const T* right, T* out) {
  const std::int64_t terms = a.size(1);
  const std::array<std::int64_t, 4> steps{a.step(0), a.step(1), b.step(0), b.step(1)};
  for (std::int64_t i = 0; i < block.rows; ++i) {
    for (std::int64_t j = 0; j < block.columns; ++j) {
      T total = 0;
      for (std::int64_t k = 0; k < terms; ++k)
        total += left[i * steps[0] + k * steps[1]] * right[k * steps[2] + j * steps[3]];
      out[i * block.pitch + j] = total;
    }
  }
}

template <class T>
void multiply_floats(const Side& a, const Side& b, const Block& block) {
  const T* left = a.matrix<T>(block.batch) + block.top * a.step(0);
  const T* right = b.matrix<T>(block.batch) + block.left * b.step(1);
  auto* out = reinterpret_cast<T*>(block.out);
  // For so few terms, a call of BLAS would take longer, and it takes a lock that the threads share.
  if (std::int64_t{block.rows} * block.columns * a.size(1) <= 128) return multiply_tiny(a, b, block, left, right, out);
  if (b.size(1) == 1) return multiply_vector(a, false, left, block.rows, right, b.step(0), out);
  if (a.size(0) == 1) return multiply_vector(b, true, right, block.columns, left, a.step(1), out);
  sized_for<T>(cblas_sgemm, cblas_dgemm)(CblasRowMajor, a.transpose(), b.transpose(), block.rows, block.columns,
                                         a.size(1), 1, left, a.pitch(), right, b.pitch(), 0, out, block.pitch);
}

template <class W>
void multiply_integers(const Side& a, const Side& b, const Block& block) {
  const auto multiply_add = sized_for<W>(simd().multiply_add, simd().multiply_add_long);
  const std::int64_t left_pitch = a.pitch();
  const W* left = a.matrix<W>(block.batch) + block.top * left_pitch;
  const W* right = b.matrix<W>(block.batch) + block.left;
  auto* out = reinterpret_cast<W*>(block.out);
  for (std::int64_t row = 0; row < block.rows; ++row) std::fill_n(out + row * block.pitch, block.columns, 0);
  for (std::int64_t k = 0; k < a.size(1); ++k) {
    const W* line = right + k * b.pitch();
    for (std::int64_t row = 0; row < block.rows; ++row)
      multiply_add(left[row * left_pitch + k], line, out + row * block.pitch, block.columns);
  }
}

// Rows and columns. Large blocks are the fastest, as long as there are the `fewest` that keep the threads busy.
std::array<std::int64_t, 2> block_size(const Matrices& matrices, std::int64_t most_area, std::int64_t fewest) {
  const std::array whole{matrices.m(), matrices.n()};
  if (!is_floating(matrices.product_dtype()))
    return {std::min<std::int64_t>(whole[0], 16), std::min<std::int64_t>(whole[1], 256)};
  std::array size = whole;
  for (;;) {
    const std::int64_t area = size[0] * size[1];
    const std::int64_t blocks = matrices.batches() * ceil_div(whole[0], size[0]) * ceil_div(whole[1], size[1]);
    const bool worth_sharing = area * matrices.k() > 8 * task_size && std::max(size[0], size[1]) > 32;
    if (area <= most_area && (blocks >= fewest || !worth_sharing)) return size;
    std::int64_t& longer = size[size[0] >= size[1] ? 0 : 1];
    longer = round_up(ceil_div(longer, 2), 16);
  }
}

void multiply(const Matrices& matrices, const Side& a, const Side& b, const Expression& tail, const Operand& out) {
  const std::int64_t m = matrices.m();
  const std::int64_t n = matrices.n();
  const bool direct = tail.is_plain() && out.dtype == matrices.product_dtype();
  // Blocks of dot products share nothing, so many small ones cost no more, and even the threads out.
  const bool are_dots = (n == 1 && a.step(1) == 1) || (m == 1 && b.step(0) == 1);
  const std::array size =
      block_size(matrices, direct ? max_elements : 1 << 20, (are_dots ? 16 : 2) * thread_count() - 1);
  const std::int64_t down = ceil_div(m, size[0]);
  const std::int64_t across = ceil_div(n, size[1]);
  const std::int64_t blocks = matrices.batches() * down * across;
  const std::int64_t per_task = ceil_div(8 * task_size, size[0] * size[1] * matrices.k());
  const backend::Box box = elementwise_box(tail, out);

  const Lane lane = lane_of(matrices.product_dtype());
  const int words = words_in(lane);
  const auto multiply_block = is_float(lane) ? (is_long(lane) ? multiply_floats<double> : multiply_floats<float>)
                                             : (is_long(lane) ? multiply_integers<LongWord> : multiply_integers<Word>);
  const auto task = [&](std::int64_t number) {
    std::vector<Word> own(direct ? 0 : words * (size[0] * size[1] + max_lanes));
    std::optional<Reader> reader;
    if (!direct) reader.emplace(tail, box);
    for (std::int64_t i = number * per_task; i < std::min(blocks, (number + 1) * per_task); ++i) {
      Block block{i / (down * across), i / across % down * size[0], i % across * size[1]};
      block.rows = static_cast<int>(std::min(size[0], m - block.top));
      block.columns = static_cast<int>(std::min(size[1], n - block.left));
      const std::int64_t first = (block.batch * m + block.top) * n + block.left;
      block.out = direct ? words_of(*out.storage) + words * first : own.data();
      block.pitch = direct ? static_cast<int>(n) : block.columns;
      multiply_block(a, b, block);
      if (!reader) continue;
      // Whole rows follow each other.
      const std::int64_t stretches = across == 1 ? 1 : block.rows;
      for (std::int64_t row = 0; row < stretches; ++row) {
        reader->finish(block.out + words * row * block.pitch, out, first + row * n,
                       block.rows / stretches * block.columns);
      }
    }
  };
  const std::int64_t tasks = ceil_div(blocks, per_task);
  if (!is_float(lane)) return parallel_for(tasks, task);
  const BlasLease blas(static_cast<int>(std::min<std::int64_t>(tasks, thread_count())));
  parallel_for(tasks, task, blas.callers());
}

}  // namespace

void Backend::run(const ir::Matmul& /*matmul*/, const Work& work) {
  const Matrices matrices{work.arrays[0], work.arrays[1]};
  const Expression& tail = work.expression;
  const Operand& out = work.outputs[0];

  const DType dtype = matrices.product_dtype();
  // A long dot product is more accurate as a sum, and a few integers do not fill a vector.
  const bool narrow = is_floating(dtype) ? matrices.m() * matrices.n() == 1 : matrices.n() < 16;
  if (narrow && matrices.can_sum_terms()) {
    return multiply_then_map(*this, dtype, tail, out,
                             [&](const backend::Storage& product) { matrices.sum_terms(*this, product); });
  }
  const Side a(*this, matrices.a);
  const Side b(*this, matrices.b);
  runtime().launch("matmul", tail, {matrices.a.storage, matrices.b.storage, out.storage},
                   [&] { multiply(matrices, a, b, tail, out); });
}

}  // namespace wgx::cpu
