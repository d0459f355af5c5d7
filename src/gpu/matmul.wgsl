// A tile of a matrix product, with an elementwise tail. Side 0 is A, whose rows are m; side 1 is B, whose "rows" are n.
// Both sides' tiles lie in workgroup memory as [k][quad of rows]. A thread moves "items" of 4 rows by WIDTH values of
// k, which it turns in registers, so that no two threads write to one vector.
#if FLOAT
alias T = f32;
fn multiply_add(a: f32, b: vec4f, c: vec4f) -> vec4f { return fma(vec4f(a), b, c); }
#else
#if SIGNED
alias T = i32;
#else
alias T = u32;
#end
fn multiply_add(a: T, b: vec4<T>, c: vec4<T>) -> vec4<T> { return a * b + c; }
#end
const THREADS = ${THREADS}u;
const DEPTH = ${DEPTH}u;
const ACROSS = ${SIZE1}u / (4u * ${QUADS1}u);  // Threads along n.
const DOWN = THREADS / ACROSS;
const BAND = 8u;  // Rows of tiles that run together, and so share B in the cache.

#for s in 2
#if VECTOR${s}
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<vec${VECTOR${s}}<T>>;
#else
#if HALF
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<u32>;
fn get${s}(at: u32) -> T { return from_half(side${s}[at / 2u] >> (at % 2u * 16u)); }
#else
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<T>;
fn get${s}(at: u32) -> T { return side${s}[at]; }
#end
#end
// One more vector in each row spreads a column over the banks.
var<workgroup> tile${s}: array<array<array<vec4<T>, ${SIZE${s}}u / 4u + ${ALONG_K${s}}u>, DEPTH>, ${BUFFERS}>;
alias Item${s} = array<vec4<T>, ${WIDTH${s}}>;

// Rows past the end read rubbish, which only reaches outputs that are never stored.
fn fetch${s}(at: u32) -> Item${s} {
#if VECTOR${s}
#if ALONG_K${s}
#for r in 4
  let row${r} = side${s}[at + ${r}u * p.row_step${s}];
#end
  return Item${s}(
#for w in WIDTH${s}
    vec4(row0[${w}], row1[${w}], row2[${w}], row3[${w}]),
#end
  );
#else
  return Item${s}(side${s}[at]);
#end
#else
  return Item${s}(vec4(get${s}(at), get${s}(at + p.row_step${s}), get${s}(at + 2u * p.row_step${s}), get${s}(at + 3u * p.row_step${s})));
#end
}
#end

fn put(plane: u32, row: u32, column: u32, product: vec4<T>) {
  if (row >= p.m || column >= p.n) { return; }
  let first = (plane * p.m + row) * p.n;
  store(first + column, first + p.n, evaluate(0u, first + column, product));
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;  // Tells the compiler the range, so that it drops the clamps on indices.
  let group = group_number(id, grid);
  // A plane is one matrix of the batch, for one part of k.
  let plane = group / (p.tiles_m * p.tiles_n);
  if (plane >= p.planes) { return; }
  let number = group - plane * p.tiles_m * p.tiles_n;
  let band = number / (BAND * p.tiles_n) * BAND;
  let in_band = number - band * p.tiles_n;
  let band_height = min(BAND, p.tiles_m - band);
  let corner = vec2u(band + in_band % band_height, in_band / band_height) * vec2u(${SIZE0}u, ${SIZE1}u);
  let first_k = plane / p.batches * p.chunk;
  var left = i32(min(p.chunk, p.k - first_k));

  var batch = plane % p.batches;
  var start = vec2u(p.start0, p.start1);
#for d in BATCH_RANK
  start += batch % p.batch_size${d} * vec2u(p.batch_step0_${d}, p.batch_step1_${d});
  batch /= p.batch_size${d};
#end

  // Where this thread's first item lies in each tile, as (quad, k), and how far apart its items are.
#for s in 2
#if ALONG_K${s}
  const PER_ROW${s} = DEPTH / ${WIDTH${s}}u;
  const APART${s} = vec2u(THREADS / PER_ROW${s}, 0u);
  let place${s} = vec2u(t / PER_ROW${s}, t % PER_ROW${s} * ${WIDTH${s}}u);
#else
  const PER_ROW${s} = ${SIZE${s}}u / 4u;
  const APART${s} = vec2u(0u, THREADS / PER_ROW${s});
  let place${s} = vec2u(t % PER_ROW${s}, t / PER_ROW${s});
#end
  let moves${s} = t < ${SIZE${s}}u / 4u * DEPTH / ${WIDTH${s}}u;
  const UNIT${s} = max(1u, ${VECTOR${s}}u);
  var at_side${s} = (start[${s}] + (corner[${s}] + 4u * place${s}.x) * p.row_stride${s} + (first_k + place${s}.y) * p.k_stride${s}) / UNIT${s};
  let item_step${s} = (4u * APART${s}.x * p.row_stride${s} + APART${s}.y * p.k_stride${s}) / UNIT${s};
#for e in ITEMS${s}
  var item${s}_${e} = Item${s}();
  if (moves${s}) { item${s}_${e} = fetch${s}(at_side${s} + ${e}u * item_step${s}); }
#end
#end

  // 32 neighbouring threads cover 8 by 4 quads, so that they read few distinct vectors.
  let x = t % 8u + t / 32u % (ACROSS / 8u) * 8u;
  let y = t / 8u % 4u + t / (4u * ACROSS) * 4u;
#for i in QUADS0
#for r in 4
#for j in QUADS1
  var c${i}_${r}_${j} = vec4<T>();
#end
#end
#end

  var page = 0u;
  loop {
#for s in 2
    if (moves${s}) {
#for e in ITEMS${s}
#for w in WIDTH${s}
      {
        let to = place${s} + ${e}u * APART${s} + vec2u(0u, ${w}u);
#if RAGGED
        tile${s}[page][to.y][to.x] = select(vec4<T>(), item${s}_${e}[${w}], i32(to.y) < left);
#else
        tile${s}[page][to.y][to.x] = item${s}_${e}[${w}];
#end
      }
#end
#end
    }
#end
    workgroupBarrier();
    // The next tile's loads are in flight during the arithmetic.
    left -= i32(DEPTH);
#for s in 2
    at_side${s} += p.tile_step${s};
    if (moves${s}) {
#for e in ITEMS${s}
      item${s}_${e} = fetch${s}(at_side${s} + ${e}u * item_step${s});
#end
    }
#end
#for k in DEPTH
    {
#for i in QUADS0
      let a${i} = tile0[page][${k}][y + ${i}u * DOWN];
#end
#for j in QUADS1
      let b${j} = tile1[page][${k}][x + ${j}u * ACROSS];
#end
#for i in QUADS0
#for r in 4
#for j in QUADS1
      c${i}_${r}_${j} = multiply_add(a${i}[${r}], b${j}, c${i}_${r}_${j});
#end
#end
#end
    }
#end
    if (left <= 0) { break; }
#if DOUBLE_BUFFERED
    page = (page + 1u) % 2u;
#else
    workgroupBarrier();
#end
  }

#if CHEAP_TAIL
#for i in QUADS0
#for r in 4
#for j in QUADS1
  put(plane, corner.x + 4u * (y + ${i}u * DOWN) + ${r}u, corner.y + 4u * (x + ${j}u * ACROSS), c${i}_${r}_${j});
#end
#end
#end
#else
  // One copy of the tail's code serves all the quads.
  for (var q = 0u; q < 4u * ${QUADS0}u * ${QUADS1}u; q++) {
    var product = vec4<T>();
#for i in QUADS0
#for r in 4
#for j in QUADS1
    product = select(product, c${i}_${r}_${j}, q == (${i}u * 4u + ${r}u) * ${QUADS1}u + ${j}u);
#end
#end
#end
    let row = q / ${QUADS1}u;
    put(plane, corner.x + 4u * (y + row / 4u * DOWN) + row % 4u, corner.y + 4u * (x + q % ${QUADS1}u * ACROSS), product);
  }
#end
}
