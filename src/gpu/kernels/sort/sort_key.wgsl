// Sorts move the values' own bits, and order them by this key. So -0 ties with 0, and both come out as they went in.
fn key_of(word: u32) -> u32 {
#if FLOAT
  return select(float_order(word) ^ p.flip, p.nan_key, (word & ~SIGN) > INFINITY);
#else
  return word ^ p.flip;
#end
}

fn digit_of(word: u32, shift: u32) -> u32 { return (key_of(word) >> shift) & 255u; }
