// Casts, and the packing of narrow dtypes into words. The built-in pack2x16float may round any way, and is undefined
// past 65504, so float16 is converted by hand. That also makes it work on every adapter.

fn to_i32(x: f32) -> i32 {
  let limit = bitcast<i32>(select(~SIGN, SIGN, has_sign(x)));
  return select(select(i32(x), limit, size_bits(x) >= 0x4f000000u), 0, is_nan(x));
}

fn to_u32(x: f32) -> u32 { return select(select(u32(x), 0xffffffffu, bits(x) >= 0x4f800000u), 0u, bits(x) > INFINITY); }

// A narrow dtype's encode gives its bits, and its decode ignores those above them.
fn encode_float16(x: f32) -> u32 {
  let size = size_bits(x);
  let normal = min((size - 0x38000000u + 0xfffu + ((size >> 13u) & 1u)) >> 13u, 0x7c00u);
  let finite = select(normal, u32(round(magnitude(x) * 0x1p24f)), size < 0x38800000u);
  return select(finite, 0x7e00u, size > INFINITY) | ((bits(x) >> 16u) & 0x8000u);
}

fn decode_float16(h: u32) -> f32 {
  let size = h & 0x7fffu;
  let normal = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7c00u);
  return from_bits(select(normal, bits(f32(size) * 0x1p-24f), size < 0x400u) | ((h & 0x8000u) << 16u));
}

fn encode_bfloat16(x: f32) -> u32 { return select(bits(x) + 0x7fffu + ((bits(x) >> 16u) & 1u), bits(x) | NAN, is_nan(x)) >> 16u; }

fn decode_bfloat16(word: u32) -> f32 { return from_bits(word << 16u); }

fn decode_int8(word: u32) -> i32 { return bitcast<i32>(word << 24u) >> 24u; }

fn decode_int16(word: u32) -> i32 { return bitcast<i32>(word << 16u) >> 16u; }
