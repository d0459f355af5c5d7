// Gaussian elimination with partial pivoting: the LU of a panel, or with SOLVES all of a small system.
#include gpu/kernels/factor/team.wgsl
#if SOLVES
@group(0) @binding(${OUT1}) var<storage, read_write> x: array<Number>;
#if HAS_SIDES
@group(0) @binding(${IN1}) var<storage, read> sides: array<Number>;
#end
fn x_at(i: u32, j: u32) -> u32 { return p.out1 + (matrix * p.m + i) * p.k + j; }
#else
@group(0) @binding(${OUT2}) var<storage, read_write> order: array<u32>;
fn order_at(i: u32) -> u32 { return p.out2 + matrix * p.m + i; }
#end

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  join_team(group_number(id, grid), t);
#if SOLVES
  let k = select(0u, p.k, rows > 0u);
  for (var e = member; e < rows * k; e += TEAM) {
#if HAS_SIDES
    x[x_at(0u, e)] = sides[p.in1 + matrix * p.m * p.k + e];
#else
    x[x_at(0u, e)] = select(Number(), number_of(REAL_ONE), e / k == e % k);
#end
  }
#else
  for (var i = member; i < rows; i += TEAM) { order[order_at(i)] = i; }
#end
  meet();

  var outcome = 0u;
  for (var j = 0u; j < p.n; j++) {
    let best = largest_in(j, j);
    let has_pivot = is_larger(best.size, Real());
    for (var c = member; c < columns; c += TEAM) {
      let own = a[a_at(j, c)];
      a[a_at(j, c)] = a[a_at(best.row, c)];
      a[a_at(best.row, c)] = own;
    }
#if SOLVES
    outcome |= u32(!has_pivot);
    for (var c = member; c < k; c += TEAM) {
      let own = x[x_at(j, c)];
      x[x_at(j, c)] = x[x_at(best.row, c)];
      x[x_at(best.row, c)] = own;
    }
#else
    outcome += u32(best.row != j);
    if (member == 0u && rows > 0u) {
      let own = order[order_at(j)];
      order[order_at(j)] = order[order_at(best.row)];
      order[order_at(best.row)] = own;
    }
#end
    meet();
    for (var i = j + 1u + member; i < select(0u, rows, has_pivot); i += TEAM) {
      let share = quotient_of(a[a_at(i, j)], a[a_at(j, j)]);
      a[a_at(i, j)] = share;
      for (var c = j + 1u; c < p.n; c++) { a[a_at(i, c)] = difference_of(a[a_at(i, c)], product_of(share, a[a_at(j, c)])); }
#if SOLVES
      for (var c = 0u; c < k; c++) { x[x_at(i, c)] = difference_of(x[x_at(i, c)], product_of(share, x[x_at(j, c)])); }
#end
    }
    meet();
  }

#if SOLVES
  for (var c = member; c < k; c += TEAM) {
    for (var left = p.n; left > 0u; left--) {
      let i = left - 1u;
      var rest = x[x_at(i, c)];
      for (var j = left; j < p.n; j++) { rest = difference_of(rest, product_of(a[a_at(i, j)], x[x_at(j, c)])); }
      x[x_at(i, c)] = quotient_of(rest, a[a_at(i, i)]);
    }
  }
#end
  leave_team(outcome);
}
