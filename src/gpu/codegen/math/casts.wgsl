// Casts, and the packing of narrow dtypes into words. The built-in pack2x16float may round any way, and is undefined
// past 65504, so float16 is converted by hand. That also makes it work on every adapter.

fn to_i32(x: f32) -> i32 {
  let limit = bitcast<i32>(select(~SIGN, SIGN, has_sign(x)));
  return select(select(i32(x), limit, size_bits(x) >= 0x4f000000u), 0, is_nan(x));
}

fn to_u32(x: f32) -> u32 { return select(select(u32(x), 0xffffffffu, bits(x) >= 0x4f800000u), 0u, bits(x) > INFINITY); }

fn to_half(x: f32) -> u32 {
  let size = size_bits(x);
  let normal = min((size - 0x38000000u + 0xfffu + ((size >> 13u) & 1u)) >> 13u, 0x7c00u);
  let finite = select(normal, u32(round(magnitude(x) * 0x1p24f)), size < 0x38800000u);
  return select(finite, 0x7e00u, size > INFINITY) | ((bits(x) >> 16u) & 0x8000u);
}

// Ignores the upper 16 bits.
fn from_half(h: u32) -> f32 {
  let size = h & 0x7fffu;
  let normal = (size << 13u) + select(0x38000000u, 0x70000000u, size >= 0x7c00u);
  return from_bits(select(normal, bits(f32(size) * 0x1p-24f), size < 0x400u) | ((h & 0x8000u) << 16u));
}

fn unpack_halves(w: vec2u) -> vec4f {
  return vec4f(from_half(w.x), from_half(w.x >> 16u), from_half(w.y), from_half(w.y >> 16u));
}

fn pack_halves(v: vec4f) -> vec2u {
  return vec2u(to_half(v.x) | (to_half(v.y) << 16u), to_half(v.z) | (to_half(v.w) << 16u));
}

fn unpack_bytes(w: u32) -> vec4u { return (vec4u(w) >> vec4u(0u, 8u, 16u, 24u)) & vec4u(255u); }

fn pack_bytes(v: vec4u) -> u32 { return v.x | (v.y << 8u) | (v.z << 16u) | (v.w << 24u); }
