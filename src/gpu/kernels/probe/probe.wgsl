// Sets a bit for each fact of probe.cpp that holds. Each is what fast math is allowed to break.
struct Parameters { zero: u32 }
@group(0) @binding(0) var<storage, read_write> out: array<u32>;

fn is(x: f32, expected: u32) -> bool { return bits(keep(x)) == expected; }

// Inputs come from memory, as a kernel's do. Where a branch depends only on uniforms, Mesa 22 compiles their values in.
fn datum(word: u32) -> f32 { return bitcast<f32>(word + out[1]); }
fn number(x: f32) -> f32 { return datum(bitcast<u32>(x)); }
fn unknown64(low: u32, high: u32) -> vec2u { return vec2u(low, high) + out[1]; }

@compute @workgroup_size(1)
fn main() {
  let one = datum(ONE);
  let three = number(3.0);
  let endless = datum(INFINITY);
  let nothing = datum(0u);
  let tiny = number(0x1p-24f);
  let past_one = datum(ONE + 0x800u);  // 1 + 2^-12

  var holds: array<bool, 9>;
  holds[0] = is_nan(endless - datum(INFINITY + out[1])) & is_nan(endless * nothing) & is_nan(datum(NAN) + one) &
             (size_bits(number(0x1p127f) * three) == INFINITY) & is_nan(maximum_f32(one, datum(NAN)));
  holds[1] = is(negate(nothing) * three, SIGN) & is(negate(nothing) + nothing, 0u) & is(one - keep(one), 0u);
  holds[2] = is(wide_sum(vec2f(one, nothing), vec2f(tiny, nothing)).y, 0x33800000u) & is(keep(past_one * past_one) - one, 0x3a000000u);
  holds[3] = is(one + tiny, ONE) & is(datum(ONE + 1u) + tiny, ONE + 2u) & is(f32(0x1000003u + out[1]), 0x4b800002u);
  holds[4] = is(divide(one, three), 0x3eaaaaabu) & is(divide(number(21.0), number(7.0)), 0x40400000u) & is(divide(one, nothing), INFINITY);
  holds[5] = is(sqrt_f32(three), 0x3fddb3d7u) & is(sqrt_f32(number(49.0)), 0x40e00000u) & is_nan(sqrt_f32(negate(one)));
  holds[6] = (encode_float16(number(1.00146484375)) == 0x3c02u) & (encode_float16(number(1e5)) == 0x7c00u) & is(decode_float16(1u + out[1]), 0x33800000u);
  holds[7] = ${IS_IEEE} == 0 || is(fma(past_one, past_one, negate(one)), 0x3a000400u);
  holds[8] = all(add_f64(unknown64(0u, 0x3ff00000u), unknown64(0u, 0x3cb00000u)) == vec2u(1u, 0x3ff00000u)) &
             all(add_f64(unknown64(1u, 0u), unknown64(2u, 0u)) == vec2u(3u, 0u));
  var word = 0u;
  for (var i = 0u; i < 9u; i++) { word |= u32(holds[i]) << i; }
  out[0] = word;
}
