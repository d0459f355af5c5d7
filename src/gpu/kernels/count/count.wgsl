// Counts elements in bins. With EDGES, an element's bin is the last whose edge is not above it; without, it is its
// own bin. Where there are few enough bins, a workgroup counts in its own memory and adds that to the output once.
#include gpu/kernels/value.wgsl
const THREADS = ${THREADS}u;

@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;

#if EDGES
@group(0) @binding(${EDGES}) var<storage, read> edges: array<Value>;

fn edge(bin: u32) -> Value { return edges[p.first_edge + bin]; }

#if FLOAT
fn key_of(x: f32) -> u32 { return float_order(bits(x)); }  // NaN comes out beyond the infinities.
#else
fn key_of(x: u32) -> u32 { return x; }
#end

var<private> low: Value;
var<private> high: Value;
var<private> bins_per_unit: f32;
// The fractions of a position that leave no doubt about its bin: how many, and the first.
var<private> sure_count: u32 = 0u;
var<private> first_sure: u32 = 0u;

// An integer stands for the middle of its unit, which keeps it clear of the edges.
fn distance_from_low(x: Value) -> f32 { return keep(f32(x - low) + 0.5 * (1.0 - ${FLOAT}.0)); }

// About where x lies, in bins, with p.fraction_bits after the point. Within the range it never falls as x grows.
// Adding 2^23 makes the float's low bits that number, and anything well outside gives a huge one.
fn position(x: Value) -> u32 { return bits(keep(distance_from_low(x) * bins_per_unit) + 0x1p23f) - 0x4b000000u; }

fn search(key: u32, guess: u32) -> u32 {
  var first = 0u;
  var last = p.bins - 1u;
  // The guess, then its neighbours, then halves.
  var probe = min(guess, last);
  for (var turn = 0u; first < last; turn++) {
    probe = clamp(select((first + last + 1u) / 2u, probe, turn < 3u), first + 1u, last);
    if (key_of(edge(probe)) <= key) { first = probe; } else { last = probe - 1u; }
  }
  return first;
}

fn exact_bin(x: Value) -> u32 {
  let key = key_of(x);
  if (key < key_of(low) || key > key_of(high) || (key == key_of(high) && p.closed == 0u)) { return p.bins; }
  return search(key, u32(clamp(distance_from_low(x) * bins_per_unit, 0.0, 0x1p31f)) >> p.fraction_bits);
}

// p.bins or more for an element that is in none.
fn bins_of(x: vec4<Value>) -> vec4u {
  let at = vec4u(position(x.x), position(x.y), position(x.z), position(x.w));
  let doubtful = ((at - first_sure) & vec4u((1u << p.fraction_bits) - 1u)) >= vec4u(sure_count);
  var bins = at >> vec4u(p.fraction_bits);
  if (any(doubtful)) {
#for k in 4
    if (doubtful[${k}]) { bins[${k}] = exact_bin(x[${k}]); }
#end
  }
  return bins;
}
#else
fn bins_of(x: vec4u) -> vec4u { return x - p.first_bin; }
#end

#if PRIVATE_WORDS
// Neighbouring threads have different copies of each bin, so that a run of equal elements does not make them queue.
var<workgroup> counts: array<atomic<u32>, ${PRIVATE_WORDS}>;
// How far positions fall short of an edge that their value has reached, and get past one that it has not.
var<workgroup> worst: array<atomic<u32>, 2>;

fn tally(t: u32, bin: u32) {
  if (bin < p.bins) { atomicAdd(&counts[(bin << p.copy_bits) + (t & ((1u << p.copy_bits) - 1u))], 1u); }
}
#else
// A run of equal bins is added at once.
var<private> run_bin: u32 = 0xffffffffu;
var<private> run_length: u32 = 0u;

fn tally(t: u32, bin: u32) {
  if (bin != run_bin) {
    if (run_bin < p.bins) { atomicAdd(&out[p.first_out + run_bin], run_length); }
    run_bin = bin;
    run_length = 0u;
  }
  run_length++;
}
#end

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let start = group_number(id, grid) * p.chunk;
  if (start >= p.count) { return; }
#if EDGES
  low = edge(0u);
  high = edge(p.bins);
  // Integers end where the first one outside starts.
  let beyond = p.closed * (1u - ${FLOAT}u);
  bins_per_unit = keep(f32(p.bins << p.fraction_bits) / keep(f32(high - low) + f32(beyond)));
#end
#if PRIVATE_WORDS
  for (var word = t; word < p.bins << p.copy_bits; word += THREADS) { atomicStore(&counts[word], 0u); }
  if (t < 2u) { atomicStore(&worst[t], 0u); }
  workgroupBarrier();
#if EDGES
  var errors = vec2u();
  for (var bin = t; bin <= p.bins; bin += THREADS) {
    let wanted = bin << p.fraction_bits;
    let first = edge(bin) + Value(select(0u, beyond, bin == p.bins));
    let before = select(position(first - Value(1u - ${FLOAT}u)), 0u, ${FLOAT} == 0 && first == low);
    errors = max(errors, vec2u(wanted - min(position(first), wanted), max(min(before, 1u << 24u) + 1u, wanted) - wanted));
  }
  atomicMax(&worst[0], errors.x);
  atomicMax(&worst[1], errors.y);
  workgroupBarrier();
  first_sure = atomicLoad(&worst[1]);
  sure_count = (1u << p.fraction_bits) - min(atomicLoad(&worst[0]) + first_sure, 1u << p.fraction_bits);
#end
#end

  let end = min(p.count, start + p.chunk);
  var i = start + 4u * t;
#if UNROLL
  for (; i + 4u * THREADS * (${UNROLL}u - 1u) + 4u <= end; i += 4u * THREADS * ${UNROLL}u) {
#for u in UNROLL
    let quad${u} = evaluate(0u, i + 4u * THREADS * ${u}u);
#end
#for u in UNROLL
    let bins${u} = bins_of(quad${u});
#for k in 4
    tally(t, bins${u}[${k}]);
#end
#end
  }
#end
  for (; i < end; i += 4u * THREADS) {
    let bins = bins_of(evaluate(0u, i));
#for k in 4
    if (i + ${k}u < end) { tally(t, bins[${k}]); }
#end
  }

#if PRIVATE_WORDS
  workgroupBarrier();
  let copies = 1u << p.copy_bits;
  for (var bin = t; bin < p.bins; bin += THREADS) {
    var total = 0u;
    for (var copy = 0u; copy < copies; copy++) { total += atomicLoad(&counts[bin * copies + ((copy + t) & (copies - 1u))]); }
    if (total != 0u) { atomicAdd(&out[p.first_out + bin], total); }
  }
#else
  tally(t, 0xffffffffu);
#end
}
