// Philox4x32-10 on vectors, as in src/gpu/codegen/math/random.wgsl.
// simd.cpp includes this once for each instruction set, after lanes_math.hpp.

struct RandomPair {
  U32 first;
  U32 second;
};

// The pair of words that element (low, high) lies in.
HWY_INLINE RandomPair random_pair(U32 low, U32 high, U32 key0, U32 key1) {
  U32 c0 = hn::Or(hn::ShiftRight<2>(low), hn::ShiftLeft<30>(high));
  U32 c1 = hn::ShiftRight<2>(high);
  U32 c2 = u32(0);
  U32 c3 = u32(0);
  for (int turn = 0; turn < 10; ++turn) {
    const U32 next0 = hn::Xor3(hn::MulHigh(c2, u32(0xcd9e8d57)), c1, key0);
    const U32 next2 = hn::Xor3(hn::MulHigh(c0, u32(0xd2511f53)), c3, key1);
    c1 = hn::Mul(c2, u32(0xcd9e8d57));
    c3 = hn::Mul(c0, u32(0xd2511f53));
    c0 = next0;
    c2 = next2;
    key0 = hn::Add(key0, u32(0x9e3779b9));
    key1 = hn::Add(key1, u32(0xbb67ae85));
  }
  const auto later = hn::TestBit(low, u32(2));
  return {hn::IfThenElse(later, c2, c0), hn::IfThenElse(later, c3, c1)};
}

HWY_INLINE F32 fraction(U32 bits24) { return hn::Mul(hn::ConvertTo(df, hn::BitCast(di, bits24)), f32(0x1p-24F)); }

HWY_INLINE U32 random_word(U32 low, U32 high, U32 key0, U32 key1) {
  const RandomPair pair = random_pair(low, high, key0, key1);
  return hn::IfThenElse(hn::TestBit(low, u32(1)), pair.second, pair.first);
}

HWY_INLINE F32 uniform(U32 low, U32 high, U32 key0, U32 key1) {
  return fraction(hn::ShiftRight<8>(random_word(low, high, key0, key1)));
}

HWY_INLINE F32 normal(U32 low, U32 high, U32 key0, U32 key1) {
  const RandomPair words = random_pair(low, high, key0, key1);
  const RandomPair pair{hn::ShiftRight<8>(words.first), hn::ShiftRight<8>(words.second)};
  const F32 radius = hn::Sqrt(hn::Mul(f32(-2), hn::Log(df, fraction(hn::Add(pair.first, u32(1))))));
  const U32 quarters = hn::ShiftRight<22>(hn::Add(pair.second, u32(0x200000)));
  const F32 rest =
      hn::Mul(fraction(hn::Sub(pair.second, hn::ShiftLeft<22>(quarters))), f32(2 * std::numbers::pi_v<float>));
  return hn::Mul(radius, sine({rest, hn::BitCast(di, hn::Sub(quarters, hn::And(low, u32(1))))}, 1));
}
