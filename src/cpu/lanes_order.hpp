// The inner ops of the routines, on vectors.
// simd.cpp includes this once for each instruction set, after lanes_basic.hpp.

HWY_INLINE U32 sort_key(U32 x) { return x; }
HWY_INLINE U32 sort_key(I32 x) { return hn::Xor(hn::BitCast(du, x), u32(0x80000000U)); }
HWY_INLINE U32 sort_key(F32 x) {
  const I32 word = hn::BitCast(di, x);
  const U32 key = hn::BitCast(du, hn::IfNegativeThenElse(word, hn::Neg(word), hn::BitCast(di, sort_key(word))));
  return hn::IfThenElse(hn::RebindMask(du, hn::IsNaN(x)), u32(~0U), key);
}
