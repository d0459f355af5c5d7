// A pass of the FFT: see ir::Fourier. A workgroup holds ROWS transforms of length LENGTH. Each butterfly writes the
// cells that it has read, so one barrier parts the stages, and the results are put in order as they are stored.
#include gpu/kernels/number.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Number>;
#if REAL_INPUT
@group(0) @binding(1) var<storage, read> source: array<Real>;
#else
@group(0) @binding(1) var<storage, read> source: array<Number>;
#end
@group(0) @binding(2) var<storage, read> roots: array<Number>;

var<workgroup> cells: array<Number, ${ROWS} * ${PITCH}>;

// The gaps spread strided accesses over the banks.
fn cell_at(row: u32, r: u32) -> u32 { return row * ${PITCH}u + r + r / 16u; }

fn root_at(power: u32) -> Number { return roots[p.roots + power]; }

// An inverse transform is a forward one with the parts exchanged.
fn exchanged(a: Number) -> Number { return select(a, Number(im(a), re(a)), p.inverse != 0u); }

fn four_points(a: Number, b: Number, c: Number, d: Number) -> array<Number, 4> {
  let gap = difference_of(b, d);
  let across = Number(im(gap), real_negative(re(gap)));
  return array(sum_of(sum_of(a, c), sum_of(b, d)), sum_of(difference_of(a, c), across),
               difference_of(sum_of(a, c), sum_of(b, d)), difference_of(difference_of(a, c), across));
}

#for s in STAGES
fn stage${s}(row: u32, number: u32) {
  const size = ${SIZE${s}}u;
  const part = ${PART${s}}u;
  let j = number % part;
  let first = number / part * (part * size) + j;
  let turn = j * (${LENGTH}u / (part * size));
#if UNROLLED${s}
#for q in ${SIZE${s}}
  let v${q} = cells[cell_at(row, first + ${q}u * part)];
#end
#if EIGHT${s}
  let even = four_points(v0, v2, v4, v6);
  let odd = four_points(v1, v3, v5, v7);
  let odd1 = product_of(odd[1], root_at(${LENGTH}u / 8u));
  let odd2 = Number(im(odd[2]), real_negative(re(odd[2])));
  let odd3 = product_of(odd[3], root_at(3u * ${LENGTH}u / 8u));
  let w = array(sum_of(even[0], odd[0]), sum_of(even[1], odd1), sum_of(even[2], odd2), sum_of(even[3], odd3),
                difference_of(even[0], odd[0]), difference_of(even[1], odd1), difference_of(even[2], odd2),
                difference_of(even[3], odd3));
#else
#if FOUR${s}
  let w = four_points(v0, v1, v2, v3);
#else
  let w = array(sum_of(v0, v1), difference_of(v0, v1));
#end
#end
#for q in ${SIZE${s}}
  cells[cell_at(row, first + ${q}u * part)] = select(product_of(w[${q}], root_at(${q}u * turn)), w[${q}], ${q} == 0 || part == 1u);
#end
#else
  var v: array<Number, size>;
  for (var r = 0u; r < size; r++) { v[r] = cells[cell_at(row, first + r * part)]; }
  for (var q = 0u; q < size; q++) {
    var total = Number();
    for (var r = 0u; r < size; r++) {
      total = sum_of(total, product_of(v[r], root_at((q * r % size * (${LENGTH}u / size) + q * turn) % ${LENGTH}u)));
    }
    cells[cell_at(row, first + q * part)] = total;
  }
#end
}
#end

fn place_of_result(k: u32) -> u32 {
  var left = k;
  var place = 0u;
#for s in STAGES
  place += left % ${SIZE${s}}u * ${PART${s}}u;
  left /= ${SIZE${s}}u;
#end
  return place;
}

// A row and a place in it. Neighbouring threads take neighbours in memory.
fn cell_for(e: u32, by_rows: bool) -> vec2u {
  return select(vec2u(e % ${ROWS}u, e / ${ROWS}u), vec2u(e / ${LENGTH}u, e % ${LENGTH}u), by_rows);
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let first = group_number(id, grid) * ${ROWS}u;
  for (var e = t; e < ${ROWS}u * ${LENGTH}u; e += ${THREADS}u) {
    let cell = cell_for(e, p.columns == 1u);
    let number = min(first + cell.x, p.count - 1u);
    let column = number % p.columns;
    let given = source[p.start + (number - column) * ${LENGTH}u + column + cell.y * p.columns];
#if REAL_INPUT
    var value = exchanged(number_of(given));
#else
    var value = exchanged(given);
#end
#if TURNS
    let power = column % p.stride / p.inner * cell.y;
    value = product_of(value, product_of(root_at(${LENGTH}u + power % ${FINE}u), root_at(${LENGTH}u + ${FINE}u + power / ${FINE}u)));
#end
    cells[cell_at(cell.x, cell.y)] = value;
  }
  workgroupBarrier();
#for s in STAGES
  for (var e = t; e < ${ROWS}u * ${LENGTH}u / ${SIZE${s}}u; e += ${THREADS}u) {
    stage${s}(e / (${LENGTH}u / ${SIZE${s}}u), e % (${LENGTH}u / ${SIZE${s}}u));
  }
  workgroupBarrier();
#end
  let factor = real_from(p.factor0, p.factor1);
  for (var e = t; e < ${ROWS}u * ${LENGTH}u; e += ${THREADS}u) {
    let cell = cell_for(e, p.stride == 1u);
    let number = first + cell.x;
    if (number < p.count && cell.y < p.kept) {
      let value = exchanged(cells[cell_at(cell.x, place_of_result(cell.y))]);
      let within = number % p.stride;
      out[p.out + (number - within) * p.kept + within + cell.y * p.stride] =
          Number(real_product(re(value), factor), real_product(im(value), factor));
    }
  }
}
