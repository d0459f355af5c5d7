// Factorisations of a batch (b, m, n) that is not empty. Each halves its matrices until a back end's kernel takes
// them, so that nearly all the work is matmul. See ir::Factor for the forms.
#pragma once

#include "ir/science.hpp"
#include "wgx/tensor.hpp"

namespace wgx::blocked {

// The outputs of the primitive, on the device's kernel where it has one.
std::vector<Tensor> factor(ir::Factor how, const std::vector<Tensor>& inputs);

struct Checked {
  Tensor values;
  Tensor failed;  // Not 0 for such a matrix.
};

Checked cholesky(const Tensor& a);
// With no `b`, the inverse.
Checked solve(const Tensor& a, const std::optional<Tensor>& b);
Tensor solve_triangular(const Tensor& a, const Tensor& b, bool upper, bool unit_diagonal);

struct LU {
  Tensor packed;
  Tensor order;
  Tensor swaps;
};

LU lu(const Tensor& a);

struct Reflectors {
  Tensor packed;
  Tensor factors;

  // Q @ x, or with the adjoint of Q.
  [[nodiscard]] Tensor applied_to(const Tensor& x, bool as_adjoint) const;
};

Reflectors reflectors(const Tensor& a);

}  // namespace wgx::blocked
