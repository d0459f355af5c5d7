#include "composed/blocked.hpp"

#include "composed/helpers.hpp"
#include "wgx/arrange.hpp"
#include "wgx/linalg.hpp"

namespace wgx::blocked {
namespace {

using Kind = ir::Factor::Kind;

// The most columns that a kernel gets: LAPACK blocks for itself, and is only cut so that our threads share the work.
std::int64_t leaf_of(const Tensor& a, Kind kind) {
  if (is_cpu(a.device()) || kind == Kind::triangular) return 128;
  if (kind == Kind::cholesky) return 64;
  if (kind == Kind::lu) return std::clamp<std::int64_t>(131072 / power_of_two_above(a.shape(1)), 4, 32);
  return a.shape(1) <= 32 ? 32 : 16;
}

// All leaves but one are full.
std::int64_t half_of(std::int64_t n, std::int64_t leaf) { return n > leaf ? round_up(n / 2, leaf) : n / 2; }

Tensor part(const Tensor& a, const Slice& rows, const Slice& columns = {}) { return a.index({Slice{}, rows, columns}); }

Tensor quarters(const Tensor& a, const Tensor& b, const Tensor& c, const Tensor& d) {
  const std::int64_t rows = a.shape(1);
  const std::int64_t columns = a.shape(2);
  const ir::Concat how{{a.shape(0), rows + c.shape(1), columns + b.shape(2)},
                       {{0, 0, 0}, {0, 0, columns}, {0, rows, 0}, {0, rows, columns}}};
  return wrap(bind_one(how, {node_of(a, "linalg"), node_of(b, "linalg"), node_of(c, "linalg"), node_of(d, "linalg")}));
}

Tensor rows_in_order(const Tensor& a, const Tensor& order) { return take_along_axis(a, expand_dims(order, 2), 1); }

bool each_fits(const Tensor& a) { return fits_binding(a, a.shape(1) * a.shape(2) * itemsize(a.dtype())); }

// Of one column, with all of the device, as reflectors.wgsl does it.
Reflectors one_reflector(const Tensor& column) {
  const Tensor top = part(column, {0, 1});
  const Tensor below = part(column, {1});
  const Tensor reflects = any(below != 0, 1, {true}) | (imag(top) != 0);
  const Tensor unit = max(abs(column), 1, {true});
  const Tensor length = copysign(linalg::vector_norm(column / unit, 1, {.keepdims = true}) * unit, real(top));
  const Tensor lead = top + length;
  return {concat({where(reflects, -length, top), where(reflects, below / lead, below)}, 1),
          squeeze(where(reflects, lead / length, 0), 2)};
}

}  // namespace

std::vector<Tensor> factor(ir::Factor how, const std::vector<Tensor>& inputs) {
  how.through_host = !is_cpu(inputs[0].device()) && (how.kind >= Kind::eigh || !std::ranges::all_of(inputs, each_fits));
  std::vector<schedule::Input> nodes;
  nodes.reserve(inputs.size());
  for (const Tensor& input : inputs) nodes.emplace_back(node_of(input, "linalg"));
  std::vector<Tensor> outputs;
  for (const NodePtr& output : wgx::bind(how, nodes)) outputs.push_back(wrap(output));
  return outputs;
}

Tensor solve_triangular(const Tensor& a, const Tensor& b, bool upper, bool unit_diagonal) {
  const std::int64_t leaf = leaf_of(a, Kind::triangular);
  const std::int64_t n = a.shape(1);
  if (n > leaf || (!each_fits(a) && n > 1)) {
    const Slice low{0, half_of(n, leaf)};
    const Slice high{half_of(n, leaf)};
    const Slice& first = upper ? high : low;
    const Slice& second = upper ? low : high;
    const Tensor known = solve_triangular(part(a, first, first), part(b, first), upper, unit_diagonal);
    const Tensor rest = solve_triangular(part(a, second, second),
                                         part(b, second) - matmul(part(a, second, first), known), upper, unit_diagonal);
    return upper ? concat({rest, known}, 1) : concat({known, rest}, 1);
  }
  if (each_fits(b) || b.shape(2) == 1) return factor({Kind::triangular, upper, unit_diagonal}, {a, b})[1];
  return concat({solve_triangular(a, part(b, {}, {0, b.shape(2) / 2}), upper, unit_diagonal),
                 solve_triangular(a, part(b, {}, {b.shape(2) / 2}), upper, unit_diagonal)},
                2);
}

Checked cholesky(const Tensor& a) {
  const std::int64_t leaf = leaf_of(a, Kind::cholesky);
  if (a.shape(1) <= leaf && each_fits(a)) {
    const std::vector<Tensor> outputs = factor({Kind::cholesky}, {a});
    return {outputs[1], outputs[0]};
  }
  const Slice low{0, half_of(a.shape(1), leaf)};
  const Slice high{half_of(a.shape(1), leaf)};
  const Checked first = cholesky(part(a, low, low));
  const Tensor right = solve_triangular(first.values, adjoint(part(a, high, low)), false, false);
  const Checked second = cholesky(contiguous(part(a, high, high) - matmul(adjoint(right), right)));
  return {quarters(first.values, zeros_like(right), adjoint(right), second.values), first.failed | second.failed};
}

LU lu(const Tensor& a) {
  const std::int64_t leaf = leaf_of(a, Kind::lu);
  const std::int64_t n = a.shape(2);
  if (n <= leaf && (each_fits(a) || n == 1)) {
    const std::vector<Tensor> outputs = factor({Kind::lu}, {contiguous(moveaxis(a, 1, 2))});
    return {moveaxis(outputs[1], 1, 2), outputs[2], outputs[0]};
  }
  const Slice low{0, half_of(n, leaf)};
  const Slice high{half_of(n, leaf)};
  const LU left = lu(part(a, {}, low));
  const Tensor right = rows_in_order(part(a, {}, high), left.order);
  const Tensor top = solve_triangular(part(left.packed, low), part(right, low), false, true);
  const LU rest = lu(contiguous(part(right, high) - matmul(part(left.packed, high), top)));
  return {quarters(part(left.packed, low), top, rows_in_order(part(left.packed, high), rest.order), rest.packed),
          concat({along(left.order, 1, low), take_along_axis(along(left.order, 1, high), rest.order)}, 1),
          left.swaps + rest.swaps};
}

Checked solve(const Tensor& a, const std::optional<Tensor>& b) {
  const std::int64_t leaf = leaf_of(a, Kind::solve);
  if (a.shape(1) <= leaf && each_fits(a) && (!b || (b->shape(2) <= leaf && each_fits(*b)))) {
    const std::vector<Tensor> outputs = factor({Kind::solve}, b ? std::vector{a, *b} : std::vector{a});
    return {outputs[1], outputs[0]};
  }
  const LU both = lu(a);
  const Tensor sides =
      b ? rows_in_order(*b, both.order) : astype(expand_dims(both.order, 2) == counting(a.shape(1), a), a.dtype());
  return {solve_triangular(both.packed, solve_triangular(both.packed, sides, false, true), true, false),
          any(diagonal(both.packed, 0, 1, 2) == 0, 1)};
}

// Q is I - V T V', where the inverse of T is that of the factors' diagonal, plus the part of V' V above that.
Tensor Reflectors::applied_to(const Tensor& x, bool as_adjoint) const {
  const std::int64_t count = factors.shape(1);
  const Tensor vectors =
      contiguous(tril(part(packed, {}, {0, count}), -1) + eye(packed.shape(1), count, {0, x.dtype(), x.device()}));
  const Tensor scales = expand_dims(as_adjoint ? conj(factors) : factors, 2);
  const Tensor triangle = contiguous(scales * matmul(adjoint(vectors), vectors));
  return x - matmul(vectors, solve_triangular(triangle, scales * matmul(adjoint(vectors), x), !as_adjoint, true));
}

Reflectors reflectors(const Tensor& a) {
  const std::int64_t leaf = leaf_of(a, Kind::reflectors);
  const std::int64_t m = a.shape(1);
  const std::int64_t n = a.shape(2);
  // One workgroup is too few for a longer panel.
  const bool suits_kernel = is_cpu(a.device()) || (m <= 8192 && each_fits(a));
  if (n <= leaf && suits_kernel) {
    const std::vector<Tensor> outputs = factor({Kind::reflectors}, {a});
    return {outputs[1], outputs[2]};
  }
  if (n == 1) return one_reflector(a);
  const std::int64_t half = std::min(half_of(n, leaf), m);
  const Reflectors left = reflectors(part(a, {}, {0, half}));
  const Tensor right = contiguous(left.applied_to(part(a, {}, {half}), true));
  if (half == m) return {concat({left.packed, right}, 2), left.factors};
  const Reflectors rest = reflectors(part(right, {half}));
  return {quarters(part(left.packed, {0, half}), part(right, {0, half}), part(left.packed, {half}), rest.packed),
          concat({left.factors, rest.factors}, 1)};
}

}  // namespace wgx::blocked
