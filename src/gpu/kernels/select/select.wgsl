// Keeps the elements that a mask selects. A first dispatch COUNTS them in each tile, and the device-wide scan turns
// the counts into `ends`. The second packs a tile's in workgroup memory, so that its writes touch whole cache lines.
#include gpu/kernels/scan/scan_tile.wgsl
const PER_WORD = ${PER_WORD}u;
#if KEEPS_LONGS
alias Kept = vec2u;
#else
alias Kept = u32;
#end

#if NARROW
// Tiles share the words at their ends. The output starts as zeros.
@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;
#else
@group(0) @binding(0) var<storage, read_write> out: array<Kept>;
#end

fn since(j: u32) -> u32 { return j; }

// A bit for each element of the quad.
fn chosen(j: u32) -> u32 {
  let flags = select(vec4u(), evaluate0(0u, j), j + vec4u(0u, 1u, 2u, 3u) < vec4u(p.count));
  return flags.x | (flags.y << 1u) | (flags.z << 2u) | (flags.w << 3u);
}

#if COUNTS
var<workgroup> found: atomic<u32>;
#else
@group(0) @binding(${ENDS}) var<storage, read> ends: array<u32>;
var<workgroup> kept: array<Kept, TILE>;
#end

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let tile = group_number(id, grid);
  if (tile >= p.tiles) { return; }
#if COUNTS
  if (t == 0u) { atomicStore(&found, 0u); }
  var own = 0u;
#for q in QUADS
  own += countOneBits(chosen(tile * TILE + 4u * (${q}u * THREADS + t)));
#end
  workgroupBarrier();
  atomicAdd(&found, own);
  workgroupBarrier();
  if (t == 0u) { out[p.first_tile + tile] = atomicLoad(&found); }
#else
  let before = select(ends[p.first_tile + tile - 1u] - p.done, 0u, tile == 0u);
#for q in QUADS
  let quad${q} = ${q}u * THREADS + t;
  let flags${q} = chosen(tile * TILE + 4u * quad${q});
  let x${q} = evaluate1(0u, tile * TILE + 4u * quad${q});
#end
#for q in QUADS
  totals[slot(quad${q})] = countOneBits(flags${q});
#end
  let count = scan_tile(t, tile);
#for q in QUADS
  var place${q} = after(before_quad(0u, quad${q}), 0u);
#for k in 4
  if ((flags${q} & (1u << ${k}u)) != 0u) {
#if HALF
    kept[place${q}] = encode_float16(x${q}[${k}]);
#else
    kept[place${q}] = (bitcast<Kept>(x${q}[${k}]) >> Kept(${UNUSED_BITS}u)) & Kept(0xffffffffu >> (32u - 32u / PER_WORD));
#end
    place${q}++;
  }
#end
#end
  workgroupBarrier();
  let start = p.start + before;
#if NARROW
  for (var word = start / PER_WORD + t; word * PER_WORD < start + count; word += THREADS) {
    var packed = 0u;
#for k in PER_WORD
    let n${k} = word * PER_WORD + ${k}u - start;
    packed |= select(0u, kept[n${k} % TILE], n${k} < count) << (32u / PER_WORD * ${k}u);
#end
    atomicOr(&out[word], packed);
  }
#else
  // From the start of a cache line.
  for (var n = t - start % 32u; i32(n) < i32(count); n += 4u * THREADS) {
#for k in 4
    if (n + ${k}u * THREADS < count) { out[start + n + ${k}u * THREADS] = kept[(n + ${k}u * THREADS) % TILE]; }
#end
  }
#end
#end
}
