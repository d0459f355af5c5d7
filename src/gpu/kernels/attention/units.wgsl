// Attention of halves on matrix units. A subgroup has a query for each of its threads. A thread cannot reach into a matrix,
// so the scores go through workgroup memory, where it turns its own row into shares. The sums could only be scaled down by
// that way too, so that waits until a score is more than HEADROOM above the one that they are measured from.
// Features come in strips of KEYS, so that the same memory holds the queries at the start, and the sums at the end.
alias Load = vec4u;
#include gpu/kernels/attention/inputs.wgsl
const SIDE = ${SIDE}u;
const LANES = ${LANES}u;
const SUBGROUPS = ${SUBGROUPS}u;
const THREADS = SUBGROUPS * LANES;
const KEYS = ${KEYS}u;
const HEADROOM = 6.0;

alias Left = subgroup_matrix_left<f16, ${SIDE}, ${SIDE}>;
alias Right = subgroup_matrix_right<f16, ${SIDE}, ${SIDE}>;
alias Sums = subgroup_matrix_result<f32, ${SIDE}, ${SIDE}>;

// The gap after each row spreads the rows over the banks.
const FLOAT_PITCH = KEYS / 4u + 1u;
const HALF_PITCH = KEYS / 8u + 1u;
const OCTETS1 = ${STRIPS1}u * KEYS / 8u;
const OCTETS2 = ${STRIPS2}u * KEYS / 8u;
var<workgroup> floats: array<array<vec4f, LANES * FLOAT_PITCH>, SUBGROUPS>;
var<workgroup> halves: array<array<vec4u, LANES * HALF_PITCH>, SUBGROUPS>;
var<workgroup> keys: array<vec4u, KEYS * (OCTETS1 + 1u)>;
var<workgroup> values: array<vec4u, KEYS * (OCTETS2 + 1u)>;
// The last turn in which a thread had to scale its sums down.
var<workgroup> faded: atomic<u32>;

fn key_octet(starts: vec4u, first: u32, end: u32, item: u32) -> vec4u {
  var octet = vec4u();
  if ((first + item / OCTETS1 < end) & (item % OCTETS1 < FEATURE_QUADS / 2u)) { octet = array1[starts.y + (first + item / OCTETS1) * p.step1_2 + item % OCTETS1]; }
  return octet;
}

fn value_octet(starts: vec4u, band: u32, first: u32, end: u32, item: u32) -> vec4u {
  var octet = vec4u();
  let column = band * OCTETS2 + item % OCTETS2;
  if ((first + item / OCTETS2 < end) & (column < VALUE_QUADS / 2u)) { octet = array2[starts.z + (first + item / OCTETS2) * p.step2_2 + column]; }
  return octet;
}

fn shares_of(scores: vec4f, top: f32) -> vec4f {
  let below = scores - top;
  return vec4f(falling_exp(below.x), falling_exp(below.y), falling_exp(below.z), falling_exp(below.w));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32, @builtin(subgroup_id) subgroup_index: u32) {
  let t = thread_index % THREADS;
  let subgroup = subgroup_index % SUBGROUPS;
  let group = group_number(id, grid) / p.bands;
  let band = group_number(id, grid) % p.bands;
  let plane = group / p.blocks;
  if (plane >= p.planes) { return; }
  // The last queries may have the most to do, so they start first.
  let first_query = (p.blocks - 1u - group % p.blocks) * THREADS;
  let query = min(first_query + t, p.queries - 1u);
  let starts = starts_of(plane);
  let end = keys_before(min(first_query + THREADS, p.queries));
  let own_floats = t % LANES * FLOAT_PITCH;
  let own_halves = t % LANES * HALF_PITCH;
#for e in ITEMS1
  var key${e} = key_octet(starts, 0u, end, t + ${e}u * THREADS);
#end
#for e in ITEMS2
  var value${e} = value_octet(starts, band, 0u, end, t + ${e}u * THREADS);
#end
  if (t == 0u) { atomicStore(&faded, 0u); }

#for s in STRIPS1
#for o in KEY_OCTETS
  halves[t / LANES][own_halves + ${o}u] = select(vec4u(), array0[starts.x + query * p.step0_2 + ${s}u * KEYS / 8u + ${o}u], ${s}u * KEYS / 8u + ${o}u < FEATURE_QUADS / 2u);
#end
  workgroupBarrier();
#for i in DOWN
#for k in ACROSS
  let query${i}_${s}_${k} = subgroupMatrixLoad<Left, row_major>(&halves[subgroup], ${i}u * SIDE * HALF_PITCH + ${k}u * SIDE / 8u, HALF_PITCH);
#end
#end
  workgroupBarrier();
#end
#for s in STRIPS2
#for i in DOWN
#for j in ACROSS
  var sums${i}_${s}_${j} = Sums();
#end
#end
#end
  var top = LOWEST;
  var total = 0.0;

  let turns = (end + KEYS - 1u) / KEYS;
  for (var turn = 0u; turn < turns; turn++) {
    let first = turn * KEYS;
#for e in ITEMS1
    if (t + ${e}u * THREADS < KEYS * OCTETS1) { keys[(t + ${e}u * THREADS) / OCTETS1 + t + ${e}u * THREADS] = key${e}; }
    key${e} = key_octet(starts, first + KEYS, end, t + ${e}u * THREADS);
#end
    workgroupBarrier();
#for e in ITEMS2
    if (t + ${e}u * THREADS < KEYS * OCTETS2) { values[(t + ${e}u * THREADS) / OCTETS2 + t + ${e}u * THREADS] = value${e}; }
    value${e} = value_octet(starts, band, first + KEYS, end, t + ${e}u * THREADS);
#end
#for j in ACROSS
#for i in DOWN
    var products${i}_${j} = Sums();
#end
#for s in STRIPS1
#for k in ACROSS
    let keys${j}_${s}_${k} = subgroupMatrixLoad<Right, col_major>(&keys, ${j}u * SIDE * (OCTETS1 + 1u) + (${s}u * KEYS + ${k}u * SIDE) / 8u, OCTETS1 + 1u);
#for i in DOWN
    products${i}_${j} = subgroupMatrixMultiplyAccumulate(query${i}_${s}_${k}, keys${j}_${s}_${k}, products${i}_${j});
#end
#end
#end
#for i in DOWN
    subgroupMatrixStore<row_major>(&floats[subgroup], ${i}u * SIDE * FLOAT_PITCH + ${j}u * SIDE / 4u, products${i}_${j}, FLOAT_PITCH);
#end
#end
    workgroupBarrier();

    var highest = vec4f(LOWEST);
#for o in KEY_OCTETS
#for h in 2
    var scores${o}_${h} = floats[t / LANES][own_floats + 2u * ${o}u + ${h}u];
#end
#end
    if (${BIAS} == 0 && first + KEYS <= keys_before(first_query + 1u)) {
#for o in KEY_OCTETS
#for h in 2
      scores${o}_${h} *= bitcast<f32>(p.factor);
#end
#end
    } else {
#for o in KEY_OCTETS
#for h in 2
#for c in 4
      scores${o}_${h}[${c}] = score_of(scores${o}_${h}[${c}], starts, query, first + 8u * ${o}u + 4u * ${h}u + ${c}u);
#end
#end
#end
    }
#for o in KEY_OCTETS
    highest = max(highest, max(scores${o}_0, scores${o}_1));
#end
    let new_top = max(max(highest.x, highest.y), max(highest.z, highest.w));
    var fade = 1.0;
    if (new_top > top + HEADROOM) {
      fade = falling_exp(top - new_top);
      top = new_top;
      total *= fade;
      atomicStore(&faded, turn);
    }
#for o in KEY_OCTETS
    let shares${o} = array(shares_of(scores${o}_0, top), shares_of(scores${o}_1, top));
    total += dot(shares${o}[0] + shares${o}[1], vec4f(1.0));
    halves[t / LANES][own_halves + ${o}u] = vec4u(pack2x16float(shares${o}[0].xy), pack2x16float(shares${o}[0].zw), pack2x16float(shares${o}[1].xy), pack2x16float(shares${o}[1].zw));
#end

    if (workgroupUniformLoad(&faded) == turn && turn > 0u) {
#for s in STRIPS2
#include gpu/kernels/attention/store_sums.wgsl
      for (var q = 0u; q < KEYS / 4u; q++) { floats[t / LANES][own_floats + q] *= fade; }
      workgroupBarrier();
#for i in DOWN
#for j in ACROSS
      sums${i}_${s}_${j} = subgroupMatrixLoad<Sums, row_major>(&floats[subgroup], ${i}u * SIDE * FLOAT_PITCH + ${j}u * SIDE / 4u, FLOAT_PITCH);
#end
#end
      workgroupBarrier();
#end
    }
#for k in ACROSS
#for i in DOWN
    let left${i}_${k} = subgroupMatrixLoad<Left, row_major>(&halves[subgroup], ${i}u * SIDE * HALF_PITCH + ${k}u * SIDE / 8u, HALF_PITCH);
#end
#for s in STRIPS2
#for j in ACROSS
    let right${k}_${s}_${j} = subgroupMatrixLoad<Right, row_major>(&values, ${k}u * SIDE * (OCTETS2 + 1u) + (${s}u * KEYS + ${j}u * SIDE) / 8u, OCTETS2 + 1u);
#for i in DOWN
    sums${i}_${s}_${j} = subgroupMatrixMultiplyAccumulate(left${i}_${k}, right${k}_${s}_${j}, sums${i}_${s}_${j});
#end
#end
#end
#end
  }

  let inverse = inverse_of(total);
#for s in STRIPS2
#include gpu/kernels/attention/store_sums.wgsl
  for (var q = 0u; q < KEYS / 4u; q++) {
    let quad = band * 2u * OCTETS2 + ${s}u * KEYS / 4u + q;
    if ((first_query + t < p.queries) & (quad < VALUE_QUADS)) {
      out[result_of(plane, query) + quad] = narrowed(floats[t / LANES][own_floats + q] * inverse);
    }
  }
  workgroupBarrier();
#end
}
