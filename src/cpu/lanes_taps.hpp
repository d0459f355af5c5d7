// The inner loops of a convolution: see Simd::Convolve.
// simd.cpp includes this once for each instruction set, after lanes_math.hpp.

// With 32 registers, twice as many totals fit.
inline constexpr std::size_t filters_at_once = HWY_TARGET <= HWY_AVX3 || HWY_ARCH_ARM_A64 ? 8 : 4;

template <class Body, std::size_t... I>
HWY_INLINE void unrolled(std::index_sequence<I...> /*turns*/, Body body) {
  (body(std::integral_constant<std::size_t, I>()), ...);
}

// How many taps, a whole vector apart, are taken at once. Their weights and 8 totals fit in 16 registers.
inline constexpr std::size_t comb_teeth = 4;

// NOLINTBEGIN(*-c-arrays): std::array drops a vector's attributes.
// One filter alone needs a load for each multiply. But taps a vector apart read the same vectors, for the next totals.
template <std::size_t vectors>
HWY_INLINE void add_comb(const float* weights, const float* samples, F32 (&totals)[vectors]) {
  const std::size_t lanes = hn::Lanes(df);
  F32 w[comb_teeth];
  unrolled(std::make_index_sequence<comb_teeth>(), [&](auto t) HWY_ATTR { w[t] = f32(weights[t * lanes]); });
  unrolled(std::make_index_sequence<vectors + comb_teeth - 1>(), [&](auto v) HWY_ATTR {
    const F32 x = hn::LoadU(df, samples + v * lanes);
    unrolled(std::make_index_sequence<comb_teeth>(), [&](auto t) HWY_ATTR {
      if constexpr (v >= t && v - t < vectors) totals[v - t] = hn::MulAdd(w[t], x, totals[v - t]);
    });
  });
}

template <std::size_t filters, std::size_t vectors, bool takes_max>
HWY_INLINE void convolve_block(const Simd::Taps& taps, const float* input, float* out) {
  const std::size_t lanes = hn::Lanes(df);
  F32 totals[filters][vectors];
  const auto each = [&](auto body) HWY_ATTR { unrolled(std::make_index_sequence<filters * vectors>(), body); };
  const auto add_taps = [&](std::size_t k, std::size_t end) HWY_ATTR {
    for (; k < end; ++k) {
      const float* samples = input + taps.offsets[k];
      F32 x[vectors];
      unrolled(std::make_index_sequence<vectors>(),
               [&](auto v) HWY_ATTR { x[v] = hn::LoadU(df, samples + v * lanes); });
      each([&](auto i) HWY_ATTR {
        F32& total = totals[i / vectors][i % vectors];
        if constexpr (takes_max) {
          total = maximum(total, x[i % vectors]);
        } else {
          total = hn::MulAdd(f32(taps.weights[i / vectors * taps.count + k]), x[i % vectors], total);
        }
      });
    }
  };
  each([&](auto i) HWY_ATTR { totals[i / vectors][i % vectors] = f32(takes_max ? -infinity : 0); });
  const std::size_t span = comb_teeth * lanes;
  if (filters == 1 && !takes_max && taps.adjacent >= span) {
    for (std::size_t end = taps.adjacent; end <= taps.count; end += taps.adjacent) {
      std::size_t k = end - taps.adjacent;
      for (; k + span <= end; k += span) {
        for (std::size_t i = 0; i < lanes; ++i) add_comb(taps.weights + k + i, input + taps.offsets[k] + i, totals[0]);
      }
      add_taps(k, end);
    }
  } else {
    add_taps(0, taps.count);
  }
  each([&](auto i) HWY_ATTR {
    hn::StoreU(totals[i / vectors][i % vectors], df, out + i / vectors * taps.out_pitch + i % vectors * lanes);
  });
}
// NOLINTEND(*-c-arrays)

template <std::size_t filters, std::size_t vectors, bool takes_max>
HWY_FLATTEN void convolve(const Simd::Taps& taps, const float* input, float* out, std::size_t pixels) {
  const std::size_t lanes = hn::Lanes(df);
  std::size_t left = (pixels + lanes - 1) / lanes;
  // One vector alone is slow, so four are done as two and two.
  for (; left >= vectors && left != vectors + 1; left -= vectors, input += vectors * lanes, out += vectors * lanes) {
    convolve_block<filters, vectors, takes_max>(taps, input, out);
  }
  for (; left >= 2; left -= 2, input += 2 * lanes, out += 2 * lanes)
    convolve_block<filters, 2, takes_max>(taps, input, out);
  if (left > 0) convolve_block<filters, 1, takes_max>(taps, input, out);
}
