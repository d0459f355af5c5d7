// Sorts move the values' own bits, and order them by this key. So -0 ties with 0, and both come out as they went in.
#include gpu/kernels/value.wgsl

fn key_of(word: Word) -> Word {
#if FLOAT
  return select(order_of(bitcast<Value>(word)) ^ Word(p.flip0), Word(p.nan_key), is_not_number(bitcast<Value>(word)));
#else
  return word ^ word_from(p.flip0, p.flip1);
#end
}

#if LONG
fn digit_of(word: Word, shift: u32) -> u32 {
  let key = key_of(word);
  return (select(key.x, key.y, shift >= 32u) >> (shift % 32u)) & 255u;
}
#else
fn digit_of(word: Word, shift: u32) -> u32 { return (key_of(word) >> shift) & 255u; }
#end
