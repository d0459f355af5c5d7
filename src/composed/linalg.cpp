// The functions of wgx::linalg that factor a matrix: their arguments, batches and errors.
#include "wgx/linalg.hpp"

#include "composed/blocked.hpp"
#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"

namespace wgx::linalg {
namespace {

using Kind = ir::Factor::Kind;

// Matrices as (b, m, n), and the way back.
class Batch {
 public:
  Batch(const Tensor& a, bool is_square, std::string_view function, const std::optional<Tensor>& other = {}) {
    const Shape& shape = node_of(a, function)->shape;
    if (shape.size() < 2 || (is_square && a.shape(-1) != a.shape(-2)))
      fail<LinAlgError>(function, "takes {}matrices, and was given shape {}", is_square ? "square " : "", shape);
    if (other) require_same_device(*node_of(a, function), *node_of(*other, function), function);
    shape_ =
        other ? broadcast_shapes(ir::batch_of(shape), ir::batch_of(other->shape()), function) : ir::batch_of(shape);
    dtype_ = promote(quotient_dtype(a.dtype()), quotient_dtype(other.value_or(a).dtype()));
    matrices = of(a);
  }

  // As in NumPy, LAPACK works with 64 bits.
  [[nodiscard]] Tensor of(const Tensor& x) const {
    const Tensor wide = astype(x, is_cpu(x.device()) ? promoted(dtype_, float64) : widened(dtype_));
    return reshape(broadcast_to(wide, joined(shape_, Shape{x.shape(-2), x.shape(-1)})),
                   {element_count(shape_), x.shape(-2), x.shape(-1)});
  }

  [[nodiscard]] Tensor back(const Tensor& x) const {
    const Shape shape = x.shape();
    const DType dtype = is_complex(x.dtype()) ? promoted(dtype_, complex64) : real_dtype(dtype_);
    return reshape(astype(x, dtype), joined(shape_, std::span(shape).subspan(1)));
  }

  // For a batch that is empty, or of empty matrices.
  [[nodiscard]] Tensor identities(std::int64_t rows, std::int64_t columns) const {
    return back(
        broadcast_to(eye(rows, columns, {0, matrices.dtype(), matrices.device()}), {matrices.shape(0), rows, columns}));
  }

  Tensor matrices;

 private:
  Shape shape_;
  DType dtype_;
};

// run(a, b) gives X for batches that are not empty.
Tensor solved(const Tensor& a, const Tensor& b, std::string_view function, auto run) {
  require_ndim(b, 1, max_ndim, function);
  const Tensor sides = b.ndim() == 1 ? expand_dims(b, 1) : b;
  const Batch batch(a, true, function, sides);
  if (sides.shape(-2) != a.shape(-1))
    fail<ShapeError>(function, "b of shape {} does not suit a of shape {}", b.shape(), a.shape());
  const Tensor given = batch.of(sides);
  if (given.size() == 0) return b.ndim() == 1 ? squeeze(batch.back(given), -1) : batch.back(given);
  const blocked::Checked x = run(batch.matrices, given);
  require_matrices(x.failed == 0, function, "Singular matrix");
  return b.ndim() == 1 ? squeeze(batch.back(x.values), -1) : batch.back(x.values);
}

// The diagonal of U, and -1 or 1 for the order of the rows.
std::pair<Tensor, Tensor> pivots_of(const Tensor& matrices) {
  const DType real = real_dtype(matrices.dtype());
  if (matrices.size() == 0) return {diagonal(matrices, 0, 1, 2), ones(matrices.shape(0), like(matrices, real))};
  const blocked::LU lu = blocked::lu(matrices);
  return {diagonal(lu.packed, 0, 1, 2), astype(1 - 2 * (lu.swaps & 1), real)};
}

// The outputs after the first, in the batch's shape.
std::vector<Tensor> iterated(const Tensor& a, const ir::Factor& how) {
  const std::string function = text("linalg.{}", name(how.kind));
  const Batch batch(a, how.kind != Kind::svd, function);
  std::vector<Tensor> outputs;
  if (batch.matrices.size() == 0) {
    for (const ir::Type& type : how.infer(std::array<const ir::Type*, 1>{node_of(batch.matrices, function).get()})) {
      const MakeOptions options = like(a, type.dtype);
      outputs.push_back(type.shape.size() < 3
                            ? zeros(type.shape, options)
                            : broadcast_to(eye(type.shape[1], type.shape[2], {0, type.dtype, a.device()}), type.shape));
    }
  } else {
    outputs = blocked::factor(how, {batch.matrices});
    require_matrices(outputs[0] == 0, function, "it did not converge, or the matrix holds NaN or an infinity");
  }
  outputs.erase(outputs.begin());
  for (Tensor& output : outputs) output = batch.back(output);
  return outputs;
}

Tensor lower_of(const Tensor& a, bool upper) { return upper && a.ndim() >= 2 ? adjoint(a) : a; }

std::vector<Tensor> real_if_all_are(const Tensor& a, std::vector<Tensor> outputs) {
  if (is_complex(a.dtype()) || any(imag(outputs[0]) != 0).item<bool>()) return outputs;
  for (Tensor& output : outputs) output = astype(real(output), quotient_dtype(a.dtype()));
  return outputs;
}

}  // namespace

Tensor solve(const Tensor& a, const Tensor& b) {
  // One matrix is factored once.
  if (a.ndim() == 2 && b.ndim() > 2 && b.size() > 0) {
    const Tensor columns = moveaxis(b, -2, 0);
    return moveaxis(reshape(solve(a, reshape(columns, {columns.shape(0), -1})), columns.shape()), 0, -2);
  }
  return solved(a, b, "linalg.solve", blocked::solve);
}

Tensor solve_triangular(const Tensor& a, const Tensor& b, const TriangularOptions& options) {
  return solved(a, b, "linalg.solve_triangular", [&](const Tensor& triangles, const Tensor& sides) {
    return blocked::Checked{blocked::solve_triangular(triangles, sides, !options.lower, options.unit_diagonal),
                            (diagonal(triangles, 0, 1, 2) == 0) & !options.unit_diagonal};
  });
}

Tensor inv(const Tensor& a) {
  const Batch batch(a, true, "linalg.inv");
  if (a.size() == 0) return batch.back(batch.matrices);
  const blocked::Checked inverse = blocked::solve(batch.matrices, {});
  require_matrices(inverse.failed == 0, "linalg.inv", "Singular matrix");
  return batch.back(inverse.values);
}

Tensor matrix_power(const Tensor& a, std::int64_t n) {
  const Batch checked(a, true, "linalg.matrix_power");
  Tensor square = n < 0 ? inv(a) : a;
  std::optional<Tensor> result;
  for (std::int64_t left = n; left != 0; left /= 2) {
    if (left != n) square = matmul(square, square);
    if (left % 2 != 0) result = result ? matmul(*result, square) : square;
  }
  return result ? *result : broadcast_to(eye(a.shape(-1), {0, a.dtype(), a.device()}), a.shape());
}

Tensor cholesky(const Tensor& a, bool upper) {
  const Batch batch(lower_of(a, upper), true, "linalg.cholesky");
  if (a.size() == 0) return batch.back(batch.matrices);
  const blocked::Checked factor = blocked::cholesky(batch.matrices);
  require_matrices(factor.failed == 0, "linalg.cholesky", "Matrix is not positive definite");
  return lower_of(batch.back(factor.values), upper);
}

Tensor det(const Tensor& a) {
  const Batch batch(a, true, "linalg.det");
  const auto [pivots, sign] = pivots_of(batch.matrices);
  // On the way, a product may leave the range of float32 though its end does not.
  const Tensor product = prod(astype(pivots, promoted(pivots.dtype(), float64)), 1) * sign;
  return batch.back(where(any(pivots == 0, 1), 0, product));
}

SignAndLog slogdet(const Tensor& a) {
  const Batch batch(a, true, "linalg.slogdet");
  const auto [pivots, parity] = pivots_of(batch.matrices);
  return {batch.back(where(any(pivots == 0, 1), 0, prod(sign(pivots), 1) * parity)),
          batch.back(sum(log(abs(pivots)), 1))};
}

QR qr(const Tensor& a, std::string_view mode) {
  const std::size_t way = choice_of(mode, {"reduced", "complete", "r"}, "linalg.qr", "mode");
  const Batch batch(a, false, "linalg.qr");
  const std::int64_t m = a.shape(-2);
  const std::int64_t kept = way == 1 ? m : std::min(m, a.shape(-1));
  if (a.size() == 0) return {batch.identities(m, kept), batch.identities(kept, a.shape(-1))};
  const blocked::Reflectors both = blocked::reflectors(batch.matrices);
  QR result{.R = batch.back(triu(along(both.packed, 1, Slice{0, kept})))};
  if (way != 2) result.Q = batch.back(both.applied_to(batch.of(eye(m, kept, {0, a.dtype(), a.device()})), false));
  return result;
}

Eigen eigh(const Tensor& a, bool upper) {
  const std::vector<Tensor> outputs = iterated(lower_of(a, upper), {.kind = Kind::eigh, .with_vectors = true});
  return {outputs[0], outputs[1]};
}

Tensor eigvalsh(const Tensor& a, bool upper) { return iterated(lower_of(a, upper), {Kind::eigh})[0]; }

Eigen eig(const Tensor& a) {
  const std::vector<Tensor> outputs = real_if_all_are(a, iterated(a, {.kind = Kind::eig, .with_vectors = true}));
  return {outputs[0], outputs[1]};
}

Tensor eigvals(const Tensor& a) { return real_if_all_are(a, iterated(a, {Kind::eig}))[0]; }

SVD svd(const Tensor& a, bool full_matrices) {
  const std::vector<Tensor> outputs = iterated(a, {.kind = Kind::svd, .with_vectors = true, .full = full_matrices});
  return {outputs[1], outputs[0], outputs[2]};
}

Tensor svdvals(const Tensor& a) { return iterated(a, {Kind::svd})[0]; }

}  // namespace wgx::linalg
