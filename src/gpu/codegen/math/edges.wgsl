// A histogram's edges, with the very roundings that NumPy's have, for a range that is only known on the device.

// a / b, correctly rounded, for positive a and a b of at least 1.
fn divide_exactly(a: f32, b: f32) -> f32 {
  let smaller = mantissa(a) < mantissa(b);
  var rest = (mantissa(a) << u32(smaller)) - mantissa(b);
  var quotient = 1u;
  for (var turn = 0u; turn < 3u; turn++) {
    quotient = (quotient << 8u) + (rest << 8u) / mantissa(b);
    rest = (rest << 8u) % mantissa(b);
  }
  let nearest = (quotient + u32((rest != 0u) | ((quotient & 2u) != 0u))) >> 1u;
  return pick(scale(f32(nearest), exponent(a) - exponent(b) - 23 - i32(smaller)), 0.0, size_bits(a) < SMALLEST);
}

// For integers NumPy works in float64, which is imitated here in fixed point: 96 bits of fraction, the lowest in .x,
// and a whole part in .w.
fn fixed_sum(a: vec4u, b: vec4u) -> vec4u {
  var sum = a + b;
  var carry = 0u;
  for (var k = 0u; k < 4u; k++) {
    let wrapped = sum[k] < a[k];
    sum[k] += carry;
    carry = u32(wrapped | (sum[k] < carry));
  }
  return sum;
}

fn fixed_negated_if(a: vec4u, negates: bool) -> vec4u { return select(a, fixed_sum(~a, vec4u(1u, 0u, 0u, 0u)), negates); }

// The lowest `count` bits.
fn fixed_ones(count: i32) -> vec4u {
  let each = vec4u(clamp(count - vec4i(0, 32, 64, 96), vec4i(0), vec4i(32)));
  return select((vec4u(1u) << (each % 32u)) - 1u, vec4u(0xffffffffu), each == vec4u(32u));
}

// To that many significant bits, and to even.
fn fixed_rounded(a: vec4u, digits: i32) -> vec4u {
  let lengths = select(vec4i(), vec4i(32, 64, 96, 128) - vec4i(countLeadingZeros(a)), a != vec4u());
  let dropped = max(max(lengths.x, lengths.y), max(lengths.z, lengths.w)) - digits;
  let odd = dropped > 0 && any((a & fixed_ones(dropped + 1) & ~fixed_ones(dropped)) != vec4u());
  return fixed_sum(fixed_sum(a, fixed_ones(dropped - 1)), vec4u(u32(odd), 0u, 0u, 0u)) & ~fixed_ones(dropped);
}

struct WholeEdge { size: vec4u, negative: bool }

// low + i * ((high - low) / bins). Where the two are equal, the range is a half to either side.
fn whole_edge(i: u32, bins: u32, low: u32, high: u32, low_is_negative: bool) -> WholeEdge {
  let width = max(high - low, 1u);
  var step = vec4u(0u, 0u, 0u, width / bins);
  var rest = width % bins;
  for (var turn = 0u; turn < 12u; turn++) {
    step[2u - turn / 4u] = (step[2u - turn / 4u] << 8u) + (rest << 8u) / bins;
    rest = (rest << 8u) % bins;
  }
  step = fixed_rounded(step | vec4u(u32(rest != 0u), 0u, 0u, 0u), 53);
  var along = vec4u();
  for (var left = i; left != 0u; left >>= 1u) {
    along = fixed_sum(along, step * (left & 1u));
    step = fixed_sum(step, step);
  }
  along = select(fixed_rounded(along, 53), vec4u(0u, 0u, 0u, width), i == bins);
  let below_low = low == high && along.w == 0u && along.z < SIGN;
  if (low == high) { along = fixed_sum(along, vec4u(0u, 0u, SIGN, 0xffffffffu)); }
  let negative = select(low_is_negative && along.w < 0u - low, low_is_negative || low == 0u, below_low);
  return WholeEdge(fixed_rounded(fixed_negated_if(along + vec4u(0u, 0u, 0u, low), negative), 53), negative);
}

fn whole_edge_ceiling(edge: WholeEdge) -> u32 {
  let exact = fixed_negated_if(edge.size, edge.negative);
  return exact.w + u32(any(exact.xyz != vec3u()));
}

fn whole_edge_value(edge: WholeEdge) -> f32 {
  let near = fixed_rounded(edge.size, 24);
  let whole = select(f32(near.w), 0x1p32f, near.w < edge.size.w / 2u);
  let size = whole + f32(near.z) * 0x1p-32f + f32(near.y) * 0x1p-64f + f32(near.x) * 0x1p-96f;
  return pick(size, negate(size), edge.negative);
}
