// A tile of a matrix product or of a convolution, with an elementwise tail. Side 0 is A, whose rows are m; side 1 is B,
// whose "rows" are n. Both sides' tiles lie in workgroup memory as [k][quad of rows]. A thread moves "items" of 4 rows by
// WIDTH values of k, which it turns in registers, so that no two threads write to one vector.
// A small tile has several SLICES: teams of threads that each take a part of every step's k, and add up at the end.
#include gpu/kernels/value.wgsl
#include gpu/kernels/product/tail.wgsl
#if LONG
// Only for an adapter that has the type.
alias T = f64;
fn values_of(c: vec4<T>) -> Values { return Values(f64_words(c.x), f64_words(c.y), f64_words(c.z), f64_words(c.w)); }
#else
alias T = Value;
fn values_of(c: vec4<T>) -> Values { return c; }
#end
#if FLOAT
fn multiply_add(a: T, b: T, c: T) -> T { return fma(a, b, c); }
#else
fn multiply_add(a: T, b: T, c: T) -> T { return a * b + c; }
#end
const THREADS = ${THREADS}u;
const DEPTH = ${DEPTH}u;
const ACROSS = ${SIZE1}u / (4u * ${QUADS1}u);  // Threads along n.
const TEAM = THREADS / ${SLICES}u;
const DOWN = TEAM / ACROSS;

#for s in 2
#include gpu/kernels/product/elements.wgsl
#if PATCHES${s}
#include gpu/kernels/product/patch_side.wgsl
#else
#if HALF
#include gpu/kernels/product/half_side.wgsl
#else
#include gpu/kernels/product/matrix_side.wgsl
#end
#end
// Neighbouring threads that move items along k store to neighbouring rows, which padding spreads over the banks.
#if LONG
// A load takes 16 bytes. With a quad's halves apart, neighbours' loads lie side by side, and share no bank.
var<workgroup> tile${s}: array<array<array<vec2<T>, ${SIZE${s}}u / 4u + ${PADDING${s}}u>, DEPTH>, 2>;
fn quad${s}(row: u32, at: u32) -> vec4<T> { return vec4(tile${s}[0][row][at], tile${s}[1][row][at]); }
#else
var<workgroup> tile${s}: array<array<vec4<T>, ${SIZE${s}}u / 4u + ${PADDING${s}}u>, DEPTH>;
#end
#if ALONG_K${s}
fn row_for${s}(k: u32) -> u32 { return k % ${WIDTH${s}}u * ${PER_LINE${s}}u + k / ${WIDTH${s}}u; }
#else
fn row_for${s}(k: u32) -> u32 { return k; }
#end
#end

fn is_inside(cell: vec2u) -> bool { return (cell.x < p.m) & (cell.y < p.n); }

// A cell outside the product stands for the first, so that the tail may run on it.
fn spot_of_cell(plane: u32, wanted: vec2u) -> Spot {
  let cell = select(vec2u(), wanted, wanted < vec2u(p.m, p.n));
#if PATCHES1
  let pixel = pixel_of(cell.y);
  return spot_of(((pixel.image * p.groups + plane) * p.m + cell.x) * p.out_height + pixel.y, pixel.x);
#else
  return spot_of(plane * p.m + cell.x, cell.y);
#end
}

#if SLICED
// The first team gets the sum.
fn add_slices(t: u32, own: vec4<T>) -> vec4<T> {
  const PITCH = ${SIZE1}u / 4u;
  workgroupBarrier();
  tile1[t / PITCH][t % PITCH] = own;
  workgroupBarrier();
  var total = vec4<T>();
  if (t < TEAM) {
#for slice in SLICES
    total += tile1[(t % TEAM + ${slice}u * TEAM) / PITCH][t % PITCH];
#end
  }
  return total;
}
#end

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;  // Tells the compiler the range, so that it drops tests that always pass.
#include gpu/kernels/product/tile_place.wgsl
  var left = i32(min(p.chunk, p.k - first_k));

  // Where this thread's first item lies in each tile, as (quad, k), and how far apart its items are.
#for s in 2
  const PER_LINE${s} = ${PER_LINE${s}}u;
  const LINES_AT_ONCE${s} = THREADS / PER_LINE${s};
#if ALONG_K${s}
  const APART${s} = vec2u(LINES_AT_ONCE${s}, 0u);
  let place${s} = vec2u(t / PER_LINE${s}, t % PER_LINE${s} * ${WIDTH${s}}u);
#else
  const APART${s} = vec2u(0u, LINES_AT_ONCE${s} * ${WIDTH${s}}u);
  let place${s} = vec2u(t % PER_LINE${s}, t / PER_LINE${s} * ${WIDTH${s}}u);
#end
#if PATCHES${s}
  let pixel = pixel_of(corner.y + 4u * place1.x);
  let image = p.start + pixel.image * p.image_step + plane * p.group_step;
  let first_tap = vec2u(pixel.x * p.stride_of1 - p.before1, pixel.y * p.stride_of0 - p.before0);
  var at_side1 = place1.y;
#else
  var batch${s} = plane % p.batches;
  var start${s} = p.start${s};
#for d in BATCH_RANK
  start${s} += batch${s} % p.batch_size${d} * p.batch_step${s}_${d};
  batch${s} /= p.batch_size${d};
#end
  const UNIT${s} = max(1u, ${VECTOR${s}}u);
  var at_side${s} = (start${s} + (corner[${s}] + 4u * place${s}.x) * p.row_stride${s} + (first_k + place${s}.y) * p.k_stride${s}) / UNIT${s};
  let item_step${s} = (4u * APART${s}.x * p.row_stride${s} + APART${s}.y * p.k_stride${s}) / UNIT${s};
#end
#for e in ITEMS${s}
  let moves${s}_${e} = t < min(LINES_AT_ONCE${s}, ${LINES${s}}u - ${e}u * LINES_AT_ONCE${s}) * PER_LINE${s};
  var item${s}_${e} = Item${s}();
#end
#include gpu/kernels/product/fetch_items.wgsl
#end

  // 32 neighbouring threads cover 8 by 4 quads, so that they read few distinct vectors.
  let x = t % 8u + t % TEAM / 32u % (ACROSS / 8u) * 8u;
  let y = t / 8u % 4u + t % TEAM / (4u * ACROSS) * 4u;
#if SLICED
  let slice_k = t / TEAM * ${SLICE_DEPTH}u;
#else
  const slice_k = 0u;
#end
  let first_row0 = row_for0(slice_k);
  let first_row1 = row_for1(slice_k);
#for j in QUADS1
#for q in 4
#for i in QUADS0
  var column${i}_${j}_${q} = vec4<T>();
#end
#end
#end

#include gpu/kernels/product/place_items.wgsl
#for i in QUADS0
#if LONG
  var a${i} = quad0(first_row0, y + ${i}u * DOWN);
#else
  var a${i} = tile0[first_row0][y + ${i}u * DOWN];
#end
#end
#for j in QUADS1
#if LONG
  var b${j} = quad1(first_row1, x + ${j}u * ACROSS);
#else
  var b${j} = tile1[first_row1][x + ${j}u * ACROSS];
#end
#end
  // Each load is asked for well before it is used: the next tile's during this one's arithmetic, and the quads for the
  // next k during that of this k, even across the barriers.
#if COUNTS_TURNS
  let turns = (u32(left) + DEPTH - 1u) / DEPTH;
  for (var turn = 0u; turn < turns; turn++) {
#else
  loop {
#end
    left -= i32(DEPTH);
#for s in 2
#if PATCHES${s}
    at_side1 += DEPTH;
#else
    at_side${s} += p.tile_step${s};
#end
#include gpu/kernels/product/fetch_items.wgsl
#end
#for k in STEPS_BUT_ONE
    {
      const next = ${k}u + 1u;
#include gpu/kernels/product/tile_step.wgsl
    }
#end
    workgroupBarrier();
#include gpu/kernels/product/place_items.wgsl
    const next = 0u;
#include gpu/kernels/product/tile_step.wgsl
#if COUNTS_TURNS
#else
    if (left <= 0) { break; }
#end
  }

#for i in QUADS0
#for r in 4
#for j in QUADS1
  var c${i}_${r}_${j} = vec4(column${i}_${j}_0[${r}], column${i}_${j}_1[${r}], column${i}_${j}_2[${r}], column${i}_${j}_3[${r}]);
#end
#end
#end
#if SLICED
#for i in QUADS0
#for r in 4
#for j in QUADS1
  c${i}_${r}_${j} = add_slices(t, c${i}_${r}_${j});
#end
#end
#end
  if (t >= TEAM) { return; }
#end

#if UNROLLS_TAIL
  // Several quads go through the tail before any is stored, so that their loads overlap.
#for i in QUADS0
#for r in 4
#for j in QUADS1
  let cell${i}_${r}_${j} = corner + vec2u(4u * (y + ${i}u * DOWN) + ${r}u, 4u * (x + ${j}u * ACROSS));
  let spot${i}_${r}_${j} = spot_of_cell(plane, cell${i}_${r}_${j});
  let result${i}_${r}_${j} = evaluate(spot${i}_${r}_${j}.outer, spot${i}_${r}_${j}.inner, values_of(c${i}_${r}_${j}));
#end
#end
#for r in 4
#for j in QUADS1
  if (is_inside(cell${i}_${r}_${j})) {
    let spot = spot${i}_${r}_${j};
    store(spot.outer, spot.inner, spot.end, result${i}_${r}_${j});
  }
#end
#end
#end
#else
  // One copy of the tail's code serves all the quads.
  for (var q = 0u; q < 4u * ${QUADS0}u * ${QUADS1}u; q++) {
    var product = vec4<T>();
    switch (q) {
#for i in QUADS0
#for r in 4
#for j in QUADS1
      case (${i}u * 4u + ${r}u) * ${QUADS1}u + ${j}u: { product = c${i}_${r}_${j}; }
#end
#end
#end
      default: {}
    }
    let row = q / ${QUADS1}u;
    let cell = corner + vec2u(4u * (y + row / 4u * DOWN) + row % 4u, 4u * (x + q % ${QUADS1}u * ACROSS));
    if (is_inside(cell)) { finish(spot_of_cell(plane, cell), values_of(product)); }
  }
#end
}
