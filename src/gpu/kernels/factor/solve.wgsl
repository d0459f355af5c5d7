// A small system, by Gaussian elimination with partial pivoting. The p.k columns of the sides stand beside the matrix's.
#include gpu/kernels/factor/team.wgsl
@group(0) @binding(${OUT1}) var<storage, read_write> x: array<Number>;

fn x_at(i: u32, j: u32) -> u32 { return p.out1 + (matrix * p.m + i) * p.k + j; }

#if CELLS
fn both(i: u32, j: u32) -> Number { return a(i, j); }
fn set_both(i: u32, j: u32, value: Number) { set_a(i, j, value); }
#else
fn both(i: u32, j: u32) -> Number {
  if (j < p.n) { return a(i, j); }
  return x[x_at(i, j - p.n)];
}
fn set_both(i: u32, j: u32, value: Number) {
  if (j < p.n) { set_a(i, j, value); } else { x[x_at(i, j - p.n)] = value; }
}
#end

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  join_team(group_number(id, grid), t);
  let width = select(0u, p.n + p.k, rows > 0u);
  for (var c = p.n + member; c < width; c += TEAM) {
#if HAS_SIDES
    for (var i = 0u; i < p.n; i++) { set_both(i, c, given1(i, c - p.n)); }
#else
    for (var i = 0u; i < p.n; i++) { set_both(i, c, select(Number(), number_of(REAL_ONE), i == c - p.n)); }
#end
  }
  meet();

  var is_singular = false;
  for (var j = 0u; j < p.n; j++) {
    let best = largest_in(j, j);
    let has_pivot = is_larger(best.size, Real());
    is_singular |= !has_pivot;
    for (var c = j + member; c < width; c += TEAM) {
      let own = both(j, c);
      set_both(j, c, both(best.row, c));
      set_both(best.row, c, own);
    }
    meet();
    for (var i = j + 1u + member; i < select(0u, rows, has_pivot); i += TEAM) {
      let share = quotient_of(a(i, j), a(j, j));
      for (var c = j + 1u; c < width; c++) { set_both(i, c, difference_of(both(i, c), product_of(share, both(j, c)))); }
    }
    meet();
  }

  for (var c = p.n + member; c < width; c += TEAM) {
    for (var left = p.n; left > 0u; left--) {
      let i = left - 1u;
      var rest = both(i, c);
      for (var j = left; j < p.n; j++) { rest = difference_of(rest, product_of(a(i, j), both(j, c))); }
      let found = quotient_of(rest, a(i, i));
      set_both(i, c, found);
      x[x_at(i, c - p.n)] = found;
    }
  }
  put_status(u32(is_singular));
}
