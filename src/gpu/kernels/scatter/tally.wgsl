// Adds values up by cell, or finds the cells' scales. A workgroup takes a chunk of the values and a window of the cells,
// works in its own memory, and adds that to the output once.
#include gpu/kernels/scatter/fixed.wgsl
const THREADS = ${THREADS}u;

@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;
// Where cells are few, neighbouring threads have different copies of each. A word of every slot comes before the next.
var<workgroup> own: array<atomic<u32>, ${ROOM}>;

fn slots() -> u32 { return p.window << p.copy_bits; }

#if FLOAT
#if LONG
fn words_of(x: Value) -> vec2u { return x; }
fn field_of(x: Value) -> u32 { return size64(x).y >> 20u; }
fn digits_of(x: Value) -> vec2u { return mantissa64(x); }
#else
fn words_of(x: Value) -> vec2u { return vec2u(0u, bits(x)); }
fn field_of(x: Value) -> u32 { return size_bits(x) >> 23u; }
fn digits_of(x: Value) -> vec2u { return vec2u(select(mantissa(x), size_bits(x), field_of(x) == 0u), 0u); }
#end
#end

#if FINDS_SCALES
fn take(slot: u32, cell: u32, x: Value) {
  let scale_of_x = select(field_of(x) + 1u, 0u, all(words_of(x) == vec2u(0u, SIGN)));
  if (scale_of_x > atomicLoad(&own[slot])) { atomicMax(&own[slot], scale_of_x); }
}

fn hand_in(slot: u32, cell: u32) {
  let found = atomicLoad(&own[slot]);
  if (found > atomicLoad(&out[cell])) { atomicMax(&out[cell], found); }
}
#else
// Whichever addition makes a word wrap round carries to the next.
fn add_to_own(slot: u32, words: vec4u, first_carry: u32) {
  var carry = first_carry;
#for w in WORDS
  let word${w} = words[${w}] + carry;
  carry = u32(word${w} < carry);
  if (word${w} != 0u) { carry = u32(atomicAdd(&own[slot + ${w}u * slots()], word${w}) > ~word${w}); }
#end
}

fn hand_in(slot: u32, cell: u32) {
  var carry = 0u;
#for w in WORDS
  let word${w} = atomicLoad(&own[slot + ${w}u * slots()]) + carry;
  carry = u32(word${w} < carry);
  if (word${w} != 0u) { carry = u32(atomicAdd(&out[cell + ${w}u * p.cells], word${w}) > ~word${w}); }
#end
}

#if FLOAT
// The low word of digits * 2^up.
fn shifted_word(digits: vec2u, up: i32) -> u32 {
  return select(select(0u, shift_down(digits, u32(-up) & 63u).x, up > -64), select(0u, digits.x << (u32(up) & 31u), up < 32), up >= 0);
}

fn take(slot: u32, cell: u32, x: Value) {
  let sign = words_of(x).y >> 31u;
  let largest = scales[cell];
  let up = LEADING - FRACTION_BITS - i32(max(largest, 2u) - 1u - max(field_of(x), 1u));
  var words = vec4u();
#for w in WORDS
  words[${w}] = shifted_word(digits_of(x), up - 32 * ${w}) ^ (0u - sign);
#end
  if (largest != NOT_FINITE) {
    add_to_own(slot, words, sign);
  } else if (field_of(x) + 1u == NOT_FINITE) {
    if (sign == 0u || is_not_number(x)) { atomicAdd(&own[slot], 1u); }
    if (sign == 1u || is_not_number(x)) { atomicAdd(&own[slot + slots()], 1u); }
  }
}
#else
fn take(slot: u32, cell: u32, x: Value) { add_to_own(slot, vec2u(bitcast<Word>(x)).xyxy, 0u); }
#end
#end

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let group = group_number(id, grid);
  let first_cell = group % p.windows * p.window;
  let start = group / p.windows * p.chunk;
  if (start >= p.count) { return; }
  for (var word = t; word < slots() * WORDS; word += THREADS) { atomicStore(&own[word], 0u); }
  workgroupBarrier();

  let copy = t & ((1u << p.copy_bits) - 1u);
  let end = min(p.count, start + p.chunk);
  for (var i = start + 4u * t; i < end; i += 4u * THREADS) {
    let quads = evaluate(0u, i);
#for k in 4
    if (i + ${k}u < end && quads.r1[${k}] - first_cell < p.window) {
      take(((quads.r1[${k}] - first_cell) << p.copy_bits) + copy, quads.r1[${k}], quads.r0[${k}]);
    }
#end
  }
  workgroupBarrier();

  for (var slot = t; slot < slots(); slot += THREADS) {
    if (first_cell + (slot >> p.copy_bits) < p.cells) { hand_in(slot, first_cell + (slot >> p.copy_bits)); }
  }
}
