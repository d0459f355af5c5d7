// Attention with a query for each thread, which keeps it and its result in registers. The keys and values pass through
// workgroup memory. When a larger score turns up, what has been added so far is scaled down.
alias Load = Quad;
#include gpu/kernels/attention/inputs.wgsl
const THREADS = ${THREADS}u;
const OWN_QUADS = ${OWN_QUADS}u;
const KEYS = 16u;

var<workgroup> keys: array<array<vec4f, FEATURE_QUADS>, KEYS>;
var<workgroup> values: array<array<vec4f, OWN_QUADS>, KEYS>;

fn add_products(a: vec4f, b: vec4f, total: f32) -> f32 { return fma(a.w, b.w, fma(a.z, b.z, fma(a.y, b.y, fma(a.x, b.x, total)))); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let group = group_number(id, grid);
  let plane = group / (p.blocks * p.bands);
  if (plane >= p.planes) { return; }
  // The last queries may have the most to do, so they start first.
  let first_query = (p.blocks - 1u - group / p.bands % p.blocks) * THREADS;
  let first_quad = group % p.bands * OWN_QUADS;
  let query = min(first_query + t, p.queries - 1u);
  let starts = starts_of(plane);
#for d in FEATURE_QUADS
  let own${d} = widened(array0[starts.x + query * p.step0_2 + ${d}u]);
#end
#for d in OWN_QUADS
  var mixed${d} = vec4f();
#end
  var top = LOWEST;
  var total = 0.0;

  let end = keys_before(min(first_query + THREADS, p.queries));
  let turns = (end + KEYS - 1u) / KEYS;
  for (var turn = 0u; turn < turns; turn++) {
    let first = turn * KEYS;
    for (var e = t; e < KEYS * FEATURE_QUADS; e += THREADS) {
      keys[e / FEATURE_QUADS][e % FEATURE_QUADS] = widened(array1[starts.y + (first + e / FEATURE_QUADS) * p.step1_2 + e % FEATURE_QUADS]);
    }
    for (var e = t; e < KEYS * OWN_QUADS; e += THREADS) {
      let quad = widened(array2[starts.z + (first + e / OWN_QUADS) * p.step2_2 + first_quad + e % OWN_QUADS]);
      values[e / OWN_QUADS][e % OWN_QUADS] = select(vec4f(), quad, first + e / OWN_QUADS < end);
    }
    workgroupBarrier();
    for (var part = 0u; part < KEYS / ${KEYS_AT_ONCE}u; part++) {
      let row = part * ${KEYS_AT_ONCE}u;
      var new_top = top;
#for k in KEYS_AT_ONCE
      var score${k} = 0.0;
#for d in FEATURE_QUADS
      score${k} = add_products(own${d}, keys[row + ${k}u][${d}], score${k});
#end
      score${k} = score_of(score${k}, starts, query, first + row + ${k}u);
      new_top = max(new_top, score${k});
#end
      let fade = falling_exp(top - new_top);
      top = new_top;
      total *= fade;
#for d in OWN_QUADS
      mixed${d} *= fade;
#end
#for k in KEYS_AT_ONCE
      let share${k} = falling_exp(score${k} - top);
      total += share${k};
#for d in OWN_QUADS
      mixed${d} = fma(vec4f(share${k}), values[row + ${k}u][${d}], mixed${d});
#end
#end
    }
    workgroupBarrier();
  }

  if (first_query + t >= p.queries) { return; }
  let inverse = inverse_of(total);
#for d in OWN_QUADS
  if (first_quad + ${d}u < VALUE_QUADS) { out[result_of(plane, query) + first_quad + ${d}u] = narrowed(mixed${d} * inverse); }
#end
}
