// Attention of one query. Each thread finds the score of a key, and then teams share out the values. With more keys than
// threads, workgroups write parts: their sums, and a quad with their largest score and their total.
alias Load = Quad;
#include gpu/kernels/attention/inputs.wgsl
#if PARTS
@group(0) @binding(${PARTS}) var<storage, read_write> parts: array<vec4f>;
#end
const THREADS = ${THREADS}u;
const TEAMS = THREADS / VALUE_QUADS;

var<workgroup> shares: array<f32, THREADS>;
var<workgroup> sums: array<vec4f, THREADS>;
var<workgroup> totals: array<f32, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let group = group_number(id, grid);
  let row = group / p.splits;
  if (row >= p.planes * p.queries) { return; }
  let query = row % p.queries;
  let starts = starts_of(row / p.queries);
  let first = group % p.splits * THREADS;
  let end = keys_before(query + 1u);

  // Four threads share four keys, so that neighbours load neighbours.
  var products = vec4f();
#for d in FEATURE_TURNS
  if (4u * ${d}u + t % 4u < FEATURE_QUADS) {
    let own = widened(array0[starts.x + query * p.step0_2 + 4u * ${d}u + t % 4u]);
#for k in 4
    products[${k}] += dot(own, widened(array1[starts.y + min(first + (t & ~3u) + ${k}u, p.keys - 1u) * p.step1_2 + 4u * ${d}u + t % 4u]));
#end
  }
#end
  sums[t] = products;
  workgroupBarrier();
  products = (sums[t & ~3u] + sums[(t & ~3u) + 1u]) + (sums[(t & ~3u) + 2u] + sums[t | 3u]);
  let score = score_of(products[t % 4u], starts, query, first + t);
  totals[t] = score;
  workgroupBarrier();
  var top = LOWEST;
  if (t < 16u) {
    for (var k = 0u; k < THREADS / 16u; k++) { top = max(top, totals[t + 16u * k]); }
    sums[t].x = top;
  }
  workgroupBarrier();
#for k in 16
  top = max(top, sums[${k}].x);
#end
  shares[t] = falling_exp(score - top);
  workgroupBarrier();

  let quad = t % VALUE_QUADS;
  let count = select(0u, min(THREADS, end - min(first, end)), t < TEAMS * VALUE_QUADS);
  var mixed = vec4f();
  var total = 0.0;
  for (var k = t / VALUE_QUADS; k < count; k += ${VALUES_AT_ONCE}u * TEAMS) {
#for u in VALUES_AT_ONCE
    let value${u} = array2[starts.z + (first + min(k + ${u}u * TEAMS, count - 1u)) * p.step2_2 + quad];
#end
#for u in VALUES_AT_ONCE
    if (k + ${u}u * TEAMS < count) {
      let share = shares[k + ${u}u * TEAMS];
      mixed = fma(vec4f(share), widened(value${u}), mixed);
      total += share;
    }
#end
  }
  sums[t] = mixed;
  totals[t] = total;
  workgroupBarrier();

  if (t >= VALUE_QUADS) { return; }
  for (var team = 1u; team < TEAMS; team++) {
    mixed += sums[t + team * VALUE_QUADS];
    total += totals[t + team * VALUE_QUADS];
  }
#if PARTS
  parts[group * (VALUE_QUADS + 1u) + t] = mixed;
  if (t == 0u) { parts[group * (VALUE_QUADS + 1u) + VALUE_QUADS] = vec4f(top, total, 0.0, 0.0); }
#else
  out[result_of(row / p.queries, query) + t] = narrowed(mixed * inverse_of(total));
#end
}
