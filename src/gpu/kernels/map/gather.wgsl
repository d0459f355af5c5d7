// Looks elements up in a table. An index out of range is reported, and reads the first entry instead.
#include gpu/kernels/value.wgsl
@group(0) @binding(${REPORT}) var<storage, read_write> report: array<atomic<u32>>;

#if TABLE
#if VECTORS
@group(0) @binding(${TABLE}) var<storage, read> table: array<vec4<Value>>;
#else
@group(0) @binding(${TABLE}) var<storage, read> table: array<u32>;
fn entry(at: u32) -> Value {
#if HALF
  return from_half(table[at / 2u] >> (at % 2u * 16u));
#else
#if BYTES
  return (table[at / 4u] >> (at % 4u * 8u)) & 255u;
#else
  return bitcast<Value>(table[at]);
#end
#end
}
#end
#else
fn entry(at: u32) -> Value { return at; }
#end

// Which entry of this dispatch's window of the table each index means.
fn resolve(i: u32, given: vec4u) -> vec4u {
  let index = given + select(vec4u(), vec4u(p.wrap), given >= vec4u(SIGN));
  let bad = index >= vec4u(p.size);
  let worst = select(vec4u(), given, bad & (i + vec4u(0u, 1u, 2u, 3u) * ${GAP}u < vec4u(p.count)));
  if (any(worst != vec4u())) { atomicMax(&report[p.slot], max(max(worst.x, worst.y), max(worst.z, worst.w))); }
  return select(index, vec4u(), bad) - p.first_entry;
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let stride = 4u * ${THREADS}u;
  let first = group_number(id, grid) * stride * ${QUADS}u + t * ${THREAD_STEP}u;
  if (first >= p.count) { return; }
#for q in QUADS
  let i${q} = first + ${q}u * stride;
  let given${q} = bitcast<vec4u>(evaluate(0u, i${q}));
#end
#for q in QUADS
  let index${q} = resolve(i${q}, given${q});
#end
#for q in QUADS
#if VECTORS
  let quad${q} = table[(at${PLACES}(0u, i${q}) + index${q}.x * p.step) / 4u];
#else
  let quad${q} = vec4(
#for k in 4
    entry(at${PLACES}(0u, i${q} + ${k}u * ${GAP}u) + index${q}[${k}] * p.step),
#end
  );
#end
#end
#for q in QUADS
#if WINDOWED
#for k in 4
  if (i${q} + ${k}u * ${GAP}u < p.count && index${q}[${k}] < p.entries) {
    write(at${OUTPUT}(0u, i${q} + ${k}u * ${GAP}u), quad${q}[${k}]);
  }
#end
#else
  store(0u, i${q}, p.count, quad${q});
#end
#end
}
