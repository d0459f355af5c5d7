// The Cholesky factor of a small matrix, a column at a time.
#include gpu/kernels/factor/team.wgsl

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  join_team(group_number(id, grid), t);
  meet();
  var failed = false;
  for (var j = 0u; j < p.n; j++) {
    var square = REAL_ONE;
    if (rows > 0u) { square = re(a[a_at(j, j)]); }
    failed |= is_at_most_zero(square);
    let root = real_root(square);
    meet();
    for (var i = member; i < rows; i += TEAM) {
      a[a_at(i, j)] = select(select(over_real(a[a_at(i, j)], root), number_of(root), i == j), Number(), i < j);
    }
    meet();
    for (var i = j + 1u + member; i < rows; i += TEAM) {
      for (var c = j + 1u; c <= i; c++) {
        a[a_at(i, c)] = difference_of(a[a_at(i, c)], product_of(a[a_at(i, j)], conjugate_of(a[a_at(c, j)])));
      }
    }
    meet();
  }
  leave_team(u32(failed));
}
