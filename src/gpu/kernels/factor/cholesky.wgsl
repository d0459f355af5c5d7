// The Cholesky factor of a small matrix, a column at a time.
#include gpu/kernels/factor/team.wgsl

// Threads that share a row.
const ACROSS = max(1u, TEAM / 64u);

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  join_team(group_number(id, grid), t);
  meet();
  var failed = false;
  for (var j = 0u; j < p.n; j++) {
    var square = REAL_ONE;
    if (rows > 0u) { square = re(a(j, j)); }
    failed |= is_at_most_zero(square);
    let root = real_root(square);
    // With one loop over the whole column, Direct3D's FXC refuses the barriers.
    for (var i = j + 1u + member; i < rows; i += TEAM) {
      set_a(i, j, over_real(a(i, j), root));
      set_a(j, i, Number());
    }
    meet();
    if (member == 0u && rows > 0u) { set_a(j, j, number_of(root)); }
    for (var i = j + 1u + member % (TEAM / ACROSS); i < rows; i += TEAM / ACROSS) {
      let share = a(i, j);
      for (var c = j + 1u + member / (TEAM / ACROSS); c <= i; c += ACROSS) {
        set_a(i, c, difference_of(a(i, c), product_of(share, conjugate_of(a(c, j)))));
      }
    }
    meet();
  }
  put_matrix();
  put_status(u32(failed));
}
