// A tile of a product of halves on matrix units, with an elementwise tail. Side 0 is A, whose rows are m; side 1 is B, whose
// "rows" are n. A side lies in workgroup memory as it does in the device's: in lines of octets, along k or along its rows.
// Each subgroup's share is an array of its own, so that the loads of matrices have constant places, which need no checks.
#include gpu/kernels/value.wgsl
#include gpu/kernels/product/tail.wgsl
const THREADS = ${THREADS}u;
const SIDE = ${SIDE}u;
const DEPTH = ${DEPTH}u;
const ACROSS = ${SIZE1}u / ${OWN1}u;
const SUBGROUPS = ${SIZE0}u / ${OWN0}u * ACROSS;

alias Matrix0 = subgroup_matrix_left<f16, ${SIDE}, ${SIDE}>;
alias Matrix1 = subgroup_matrix_right<f16, ${SIDE}, ${SIDE}>;
alias Sums = subgroup_matrix_result<f32, ${SIDE}, ${SIDE}>;

#for s in 2
@group(0) @binding(${BINDING${s}}) var<storage, read> side${s}: array<vec4u>;
// The gap after each line spreads the lines over the banks.
#if ALONG_K${s}
const PITCH${s} = DEPTH / 8u + 1u;
const LINES${s} = ${OWN${s}}u;
#else
const PITCH${s} = ${OWN${s}}u / 8u + 1u;
const LINES${s} = DEPTH;
#end
var<workgroup> tile${s}: array<array<vec4u, LINES${s} * PITCH${s}>, ${SIZE${s}}u / ${OWN${s}}u>;

// The first row and the first k of an octet in the tile. Neighbouring threads take neighbours in memory.
fn place${s}(item: u32) -> vec2u {
#if PATCHES${s}
  return vec2u(item % ${SIZE1}u, item / ${SIZE1}u * 8u);
#else
#if ALONG_K${s}
  return vec2u(item / (DEPTH / 8u), item % (DEPTH / 8u) * 8u);
#else
  return vec2u(item % (${SIZE${s}}u / 8u) * 8u, item / (${SIZE${s}}u / 8u));
#end
#end
}

fn put${s}(item: u32, octet: vec4u, left: u32) {
  let place = place${s}(item);
#if ALONG_K${s}
  let at = place.x % ${OWN${s}}u * PITCH${s} + place.y / 8u;
#else
  let at = place.y * PITCH${s} + place.x % ${OWN${s}}u / 8u;
#end
  if (item < ${SIZE${s}}u * DEPTH / 8u) {
    tile${s}[place.x / ${OWN${s}}u][at] = select(vec4u(), octet, ${RAGGED} == 0 || place.y < left);
  }
}

#if PATCHES${s}
// The input is (image, group, octet of channels, row, column). The corner is the first tap's place, which wraps below 0.
struct Patch { start: u32, corner: vec2u }

fn patch_of(column: u32, group: u32) -> Patch {
  let image = column / p.padded_pixels;
  let pixel = column - image * p.padded_pixels;
  let y = pixel / p.out_width;
  return Patch((image * p.batches + group) * p.group_step,
               vec2u(y * p.stride_of0 - p.before0, (pixel - y * p.out_width) * p.stride_of1 - p.before1));
}

fn fetch_patch(own: Patch, octet: u32) -> vec4u {
  let line = octet / ${KERNEL_WIDTH}u;
  let y = own.corner.x + line % ${KERNEL_HEIGHT}u * p.dilation0;
  let x = own.corner.y + octet % ${KERNEL_WIDTH}u * p.dilation1;
  var found = vec4u();
  if ((y < p.extent0) & (x < p.extent1)) { found = side1[own.start + (line / ${KERNEL_HEIGHT}u * p.extent0 + y) * p.extent1 + x]; }
  return found;
}
#else
// Rows past the end read rubbish, which only reaches outputs that are never stored.
fn offset${s}(place: vec2u) -> u32 {
#if ALONG_K${s}
  return place.x * p.line_step${s} + place.y / 8u;
#else
  return place.y * p.line_step${s} + place.x / 8u;
#end
}
#end
#end

// Two of each subgroup's matrices, on their way through the tail.
const STRIP_QUADS = SIDE / 2u;
const STRIP_PITCH = STRIP_QUADS + 1u;
var<workgroup> strips: array<array<vec4f, SIDE * STRIP_PITCH>, SUBGROUPS>;

fn spot_of_cell(plane: u32, cell: vec2u) -> Spot {
#if PATCHES1
  let image = cell.y / p.padded_pixels;
  return spot_of((image * p.batches + plane) * p.m + cell.x, cell.y - image * p.padded_pixels);
#else
  return spot_of(plane * p.m + cell.x, cell.y);
#end
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32, @builtin(subgroup_id) subgroup_index: u32) {
  let t = thread_index % THREADS;  // Tells the compiler the range, so that it drops tests that always pass.
  let subgroup = subgroup_index % SUBGROUPS;
  let has_share = ${HAS_SPARE_SUBGROUPS} == 0 || subgroup_index < SUBGROUPS;
#include gpu/kernels/product/tile_place.wgsl
  let length = min(p.chunk, p.k - first_k);

#for s in 2
#if PATCHES${s}
#for e in ITEMS1
  let patch${e} = patch_of(corner.y + place1(t + ${e}u * THREADS).x, plane);
  var item1_${e} = fetch_patch(patch${e}, place1(t + ${e}u * THREADS).y / 8u);
#end
#else
  var batch${s} = plane % p.batches;
  var at${s} = p.start${s} + offset${s}(vec2u(corner[${s}], first_k));
#for d in BATCH_RANK
  at${s} += batch${s} % p.batch_size${d} * p.batch_step${s}_${d};
  batch${s} /= p.batch_size${d};
#end
#for e in ITEMS${s}
  var item${s}_${e} = side${s}[at${s} + offset${s}(place${s}(t + ${e}u * THREADS))];
#end
#end
#end
#for i in MATRICES0
#for j in MATRICES1
  var sums${i}_${j} = Sums();
#end
#end

  // The next tile is on its way during this one's arithmetic.
  let turns = (length + DEPTH - 1u) / DEPTH;
  for (var turn = 0u; turn < turns; turn++) {
#for s in 2
#for e in ITEMS${s}
    put${s}(t + ${e}u * THREADS, item${s}_${e}, length - turn * DEPTH);
#end
#end
    workgroupBarrier();
    if (turn + 1u < turns) {
#for s in 2
#if PATCHES${s}
#for e in ITEMS1
      item1_${e} = fetch_patch(patch${e}, (turn + 1u) * (DEPTH / 8u) + place1(t + ${e}u * THREADS).y / 8u);
#end
#else
      at${s} += offset${s}(vec2u(0u, DEPTH));
#for e in ITEMS${s}
      item${s}_${e} = side${s}[at${s} + offset${s}(place${s}(t + ${e}u * THREADS))];
#end
#end
#end
    }
    if (has_share) {
#for k in STEPS
#for j in MATRICES1
#if ALONG_K1
      let right${k}_${j} = subgroupMatrixLoad<Matrix1, col_major>(&tile1[subgroup % ACROSS], ${j}u * SIDE * PITCH1 + ${k}u * SIDE / 8u, PITCH1);
#else
      let right${k}_${j} = subgroupMatrixLoad<Matrix1, row_major>(&tile1[subgroup % ACROSS], ${k}u * SIDE * PITCH1 + ${j}u * SIDE / 8u, PITCH1);
#end
#end
#for i in MATRICES0
#if ALONG_K0
      let left${k}_${i} = subgroupMatrixLoad<Matrix0, row_major>(&tile0[subgroup / ACROSS], ${i}u * SIDE * PITCH0 + ${k}u * SIDE / 8u, PITCH0);
#else
      let left${k}_${i} = subgroupMatrixLoad<Matrix0, col_major>(&tile0[subgroup / ACROSS], ${k}u * SIDE * PITCH0 + ${i}u * SIDE / 8u, PITCH0);
#end
#for j in MATRICES1
      sums${i}_${j} = subgroupMatrixMultiplyAccumulate(left${k}_${i}, right${k}_${j}, sums${i}_${j});
#end
#end
#end
    }
    workgroupBarrier();
  }

  const QUADS = SUBGROUPS * SIDE * STRIP_QUADS;
  const PAIRS = ${MATRICES1}u / 2u;
  for (var strip = 0u; strip < ${MATRICES0}u * PAIRS; strip++) {
#for i in MATRICES0
#for j in MATRICES1
    if (has_share && strip == ${i}u * PAIRS + ${j}u / 2u) {
      subgroupMatrixStore<row_major>(&strips[subgroup], ${j}u % 2u * SIDE / 4u, sums${i}_${j}, STRIP_PITCH);
    }
#end
#end
    workgroupBarrier();
    // Several quads go through the tail before any is stored, so that their loads overlap.
    for (var turn = 0u; turn < (QUADS + THREADS * ${QUADS_AT_ONCE}u - 1u) / (THREADS * ${QUADS_AT_ONCE}u); turn++) {
#for u in QUADS_AT_ONCE
      let quad${u} = t + (turn * ${QUADS_AT_ONCE}u + ${u}u) * THREADS;
      let within${u} = vec2u(quad${u} / STRIP_QUADS % SIDE, quad${u} % STRIP_QUADS);
      let whose${u} = quad${u} / (SIDE * STRIP_QUADS) % SUBGROUPS;
      let cell${u} = corner + vec2u(whose${u} / ACROSS * ${OWN0}u + strip / PAIRS * SIDE + within${u}.x, whose${u} % ACROSS * ${OWN1}u + strip % PAIRS * 2u * SIDE + 4u * within${u}.y);
      let is_inside${u} = all(cell${u} < vec2u(p.m, p.n)) & (quad${u} < QUADS);
      // A cell outside the product stands for the first, so that the tail may run on it.
      let spot${u} = spot_of_cell(plane, select(vec2u(), cell${u}, is_inside${u}));
      let result${u} = evaluate(spot${u}.outer, spot${u}.inner, strips[whose${u}][within${u}.x * STRIP_PITCH + within${u}.y]);
#end
#for u in QUADS_AT_ONCE
      if (is_inside${u}) { store(spot${u}.outer, spot${u}.inner, spot${u}.end, result${u}); }
#end
    }
    workgroupBarrier();
  }
}
