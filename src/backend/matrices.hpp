// The two sides of a matmul.
#pragma once

#include <array>

#include "backend/backend.hpp"

namespace wgx::backend {

// a is (batch..., m, k) and b is (batch..., k, n), of one dtype. There are at most five batch axes.
struct Matrices {
  Operand a;
  Operand b;

  [[nodiscard]] std::size_t batch_rank() const { return a.layout.rank() - 2; }
  [[nodiscard]] std::int64_t m() const { return a.layout.shape[batch_rank()]; }
  [[nodiscard]] std::int64_t k() const { return a.layout.shape.back(); }
  [[nodiscard]] std::int64_t n() const { return b.layout.shape.back(); }
  [[nodiscard]] std::int64_t batches() const { return a.layout.count() / (m() * k()); }
  [[nodiscard]] DType product_dtype() const { return widened(a.dtype); }

  // Both sides over (batch..., m, n, k), and back.
  [[nodiscard]] std::array<Operand, 2> spread() const;
  static Matrices from_spread(const Operand& a, const Operand& b);

  // The matmul is the sum of terms() over their last axis. This says if there are few enough for one reduction.
  [[nodiscard]] bool can_sum_terms() const { return a.layout.count() * n() <= max_elements; }
  [[nodiscard]] Expression terms() const;
  // Writes that sum, of any number of terms.
  void sum_terms(Backend& backend, const Storage& product) const;
};

// A dense copy in its lane, in which a repeated matrix stands once. `storage` gets what keeps it.
Operand widened_copy(Backend& backend, Operand side, std::shared_ptr<Storage>& storage);

// With a new axis, along which it is constant.
Operand with_axis(Operand operand, std::size_t axis, std::int64_t size);
Operand without_axis(Operand operand, std::size_t axis);

}  // namespace wgx::backend
