// Adds the totals of tally.wgsl to the target.
#include gpu/kernels/scatter/fixed.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Value>;
@group(0) @binding(1) var<storage, read> totals: array<u32>;

#if FLOAT
fn as_float64(total: vec4u, largest: u32) -> vec2u {
  if (largest == NOT_FINITE) {
    return nan_if64(select(INFINITY64, negate64(INFINITY64), total.x == 0u), all(total.xy != vec2u()));
  }
  let sign = total[WORDS - 1u] >> 31u;
  var size = vec4u();
  var carry = sign;
#for w in WORDS
  size[${w}] = (total[${w}] ^ (0u - sign)) + carry;
  carry = u32(size[${w}] < carry);
#end
  // Of the lowest bit of the upper half.
  var power = i32(max(largest, 2u)) - 1 - BIAS - LEADING + 64;
  for (var turn = 0u; turn < 3u && size.w == 0u; turn++) {
    size = vec4u(0u, size.xyz);
    power -= 32;
  }
  let spare = countLeadingZeros(size.w | 1u);
  let sticky = u32((size.x | (size.y << spare)) != 0u);
  let top = shift_up(size.zw, spare) | vec2u(((size.y >> 1u) >> (31u - spare)) | sticky, 0u);
  return pack64(sign << 31u, normalised(top, power - i32(spare)));
}
#end

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let cell = group_number(id, grid) * ${THREADS}u + t;
  if (cell >= p.cells) { return; }
  var total = vec4u();
#for w in WORDS
  total[${w}] = totals[cell + ${w}u * p.cells];
#end
#if FLOAT
  if (scales[cell] == 0u) { return; }
#if LONG
  let sum = as_float64(total, scales[cell]);
#else
  let sum = f32_of_f64(as_float64(total, scales[cell]), false);
#end
#else
  let sum = bitcast<Value>(word_from(total.x, total.y));
#end
  out[p.start + cell] = plus(out[p.start + cell], sum);
}
