#include "ir/science.hpp"

#include <algorithm>

namespace wgx::ir {

std::vector<std::int64_t> Fourier::butterflies(std::int64_t widest) const {
  std::vector<std::int64_t> found;
  std::int64_t left = radix;
  const auto take = [&](std::int64_t size) {
    for (; left % size == 0; left /= size) found.push_back(size);
  };
  for (std::int64_t size = widest; size > 1; size /= 2) take(size);
  for (std::int64_t size = 3; size <= largest_prime; size += 2) take(size);
  return found;
}

Types Factor::infer(InputTypes in) const {
  const Type& a = *in[0];
  const std::int64_t count = a.shape[0];
  const std::int64_t m = a.shape[1];
  const std::int64_t n = a.shape[2];
  const std::int64_t least = std::min(m, n);
  const DType of_values = kind == Kind::eig ? promoted(a.dtype, complex64) : real_dtype(a.dtype);
  Types types = Type{int32, {count}};
  types.push_back(kind >= Kind::eigh ? Type{of_values, {count, least}} : *in.back());
  if (kind == Kind::lu) types.push_back({int32, {count, n}});
  if (kind == Kind::solve) types.push_back(a);
  if (kind == Kind::reflectors) types.push_back({a.dtype, {count, least}});
  if (with_vectors) types.push_back({kind == Kind::eig ? of_values : a.dtype, {count, m, full ? m : least}});
  if (with_vectors && kind == Kind::svd) types.push_back({a.dtype, {count, full ? n : least, n}});
  return types;
}

}  // namespace wgx::ir
