// Softmax and the norms of one row, in place.
// simd.cpp includes this once for each instruction set, after lanes_math.hpp.

// The sum of term(vector) over the row, or its maximum. Sums go through a double now and then.
template <bool takes_max, class Term>
HWY_INLINE double over_row(const float* row, std::size_t count, Term term) {
  const std::size_t lanes = hn::Lanes(df);
  const F32 neutral = f32(takes_max ? -infinity : 0);
  double total = hn::GetLane(neutral);
  for (std::size_t i = 0; i < count;) {
    F32 part = neutral;
    for (const std::size_t end = std::min(count, i + 32 * lanes); i < end; i += lanes) {
      const F32 x = hn::IfThenElse(hn::FirstN(df, count - i), term(hn::LoadU(df, row + i), i), neutral);
      part = takes_max ? hn::Max(part, x) : hn::Add(part, x);
    }
    total = takes_max ? std::max<double>(total, hn::ReduceMax(df, part)) : total + hn::ReduceSum(df, part);
  }
  return total;
}

HWY_INLINE F32 put(F32 x, float* row, std::size_t i, std::size_t count) {
  if (i + hn::Lanes(df) <= count) {
    hn::StoreU(x, df, row + i);
  } else {
    hn::StoreN(x, df, row + i, count - i);
  }
  return x;
}

template <class Change>
HWY_INLINE void change_row(float* row, std::size_t count, Change change) {
  for (std::size_t i = 0; i < count; i += hn::Lanes(df)) put(change(hn::LoadU(df, row + i)), row, i, count);
}

void softmax_row(float* row, std::size_t count, bool gives_log) {
  const F32 top = f32(static_cast<float>(over_row<true>(row, count, [](F32 x, std::size_t) HWY_ATTR { return x; })));
  const double total = over_row<false>(row, count, [&](F32 x, std::size_t i) HWY_ATTR {
    const F32 below = hn::Sub(x, top);
    const F32 power = hn::IfThenElse(
        hn::IsNaN(below), below, hn::IfThenElseZero(hn::Ge(below, f32(-87)), hn::Exp(df, hn::Max(below, f32(-87)))));
    put(gives_log ? below : power, row, i, count);
    return power;
  });
  const F32 last = f32(static_cast<float>(gives_log ? std::log(total) : 1 / total));
  change_row(row, count, [&](F32 x) HWY_ATTR { return gives_log ? hn::Sub(x, last) : hn::Mul(x, last); });
}

void standardize_row(float* row, std::size_t count, float eps, bool centres) {
  const auto n = static_cast<double>(count);
  // Huge values are scaled down, so that their squares stay finite.
  const double size = over_row<true>(row, count, [](F32 x, std::size_t) HWY_ATTR { return hn::Abs(x); });
  const float shrink = size > 0x1p31 && std::isfinite(size) ? std::ldexp(1.0F, 30 - std::ilogb(size)) : 1;
  const auto mean_of = [&](auto term) HWY_ATTR { return static_cast<float>(over_row<false>(row, count, term) / n); };
  const F32 mean = f32(!centres ? 0 : mean_of([&](F32 x, std::size_t) HWY_ATTR { return hn::Mul(x, f32(shrink)); }));
  // Beside a large mean, its own rounding error would count as variance. So the row is centred a second time.
  const float left = mean_of([&](F32 x, std::size_t i)
                                 HWY_ATTR { return put(hn::Sub(hn::Mul(x, f32(shrink)), mean), row, i, count); });
  const F32 rest = f32(centres ? left : 0);
  const double variance = mean_of([&](F32 x, std::size_t) HWY_ATTR { return square(hn::Sub(x, rest)); });
  const F32 factor = f32(static_cast<float>(1 / std::sqrt(variance + double{eps} * shrink * shrink)));
  change_row(row, count, [&](F32 x) HWY_ATTR { return hn::Mul(hn::Sub(x, rest), factor); });
}
