// The inner ops of the routines, on vectors.
// simd.cpp includes this once for each instruction set, after lanes_basic.hpp.

HWY_INLINE U32 sort_key(U32 x) { return x; }
HWY_INLINE U32 sort_key(I32 x) { return hn::Xor(hn::BitCast(du, x), u32(0x80000000U)); }
HWY_INLINE U32 sort_key(F32 x) {
  const I32 word = hn::BitCast(di, x);
  const U32 key = hn::BitCast(du, hn::IfNegativeThenElse(word, hn::Neg(word), hn::BitCast(di, sort_key(word))));
  return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(x)), u32(~0U), key);
}

HWY_INLINE F32 divide_exactly(F32 a, F32 b) { return hn::Div(a, b); }

// finish(edge, low) for each lane.
template <class V, class Finish>
HWY_INLINE U32 whole_edges(V i, V bins, V low, V high, Finish finish) {
  std::array<std::array<hn::TFromV<V>, max_lanes>, 4> lanes{};
  hn::StoreU(i, hn::DFromV<V>(), lanes[0].data());
  hn::StoreU(bins, hn::DFromV<V>(), lanes[1].data());
  hn::StoreU(low, hn::DFromV<V>(), lanes[2].data());
  hn::StoreU(high, hn::DFromV<V>(), lanes[3].data());
  std::array<Word, max_lanes> results{};
  for (std::size_t k = 0; k < hn::Lanes(du); ++k) {
    results[k] = finish(EvenEdges(lanes[2][k], lanes[3][k], lanes[1][k]).at(lanes[0][k]), lanes[2][k]);
  }
  return hn::LoadU(du, results.data());
}

template <class V>
HWY_INLINE U32 edge_value(V i, V bins, V low, V high) {
  return whole_edges(i, bins, low, high,
                     [](double edge, double) { return std::bit_cast<Word>(static_cast<float>(edge)); });
}

template <class V>
HWY_INLINE U32 edge_ceiling(V i, V bins, V low, V high) {
  return whole_edges(i, bins, low, high,
                     [](double edge, double first) { return saturate<Word>(std::ceil(edge) - first); });
}
