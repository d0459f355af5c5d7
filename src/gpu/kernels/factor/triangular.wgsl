// Substitution with a small triangle. A thread has one column of the result.
#include gpu/kernels/number.wgsl
@group(0) @binding(0) var<storage, read_write> status: array<u32>;
@group(0) @binding(${IN0}) var<storage, read> triangle: array<Number>;
@group(0) @binding(${IN1}) var<storage, read> sides: array<Number>;
@group(0) @binding(${OUT1}) var<storage, read_write> x: array<Number>;

fn row_in_turn(turn: u32) -> u32 { return select(turn, p.n - 1u - turn, p.upper != 0u); }

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let number = group_number(id, grid) * ${THREADS}u + t;
  let matrix = number / p.k;
  if (matrix >= p.count) { return; }
  let top = matrix * p.n * p.k + number % p.k;
  for (var turn = 0u; turn < p.n; turn++) {
    let i = row_in_turn(turn);
    let row = p.in0 + (matrix * p.n + i) * p.n;
    var rest = sides[p.in1 + top + i * p.k];
    for (var earlier = 0u; earlier < turn; earlier++) {
      let j = row_in_turn(earlier);
      rest = difference_of(rest, product_of(triangle[row + j], x[p.out1 + top + j * p.k]));
    }
    if (p.unit == 0u) { rest = quotient_of(rest, triangle[row + i]); }
    x[p.out1 + top + i * p.k] = rest;
  }
  if (number % p.k == 0u) { status[p.out0 + matrix] = 0u; }
}
