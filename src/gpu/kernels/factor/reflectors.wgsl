// Householder's QR of a panel, with LAPACK's signs and in its form.
#include gpu/kernels/factor/team.wgsl
@group(0) @binding(${OUT2}) var<storage, read_write> factors: array<Number>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  join_team(group_number(id, grid), t);
  meet();
  let steps = min(p.m, p.n);
  for (var j = 0u; j < steps; j++) {
    var top = Number();
    if (rows > 0u) { top = a(j, j); }
    let below = largest_in(j, j + 1u).size;
    let reflects = is_larger(below, Real()) || is_larger(im(top), Real());
    // The column is scaled, so that its squares stay in range.
    let unit = select(rough_size(top), below, is_larger(below, rough_size(top)));
    var squares = Number();
    for (var i = j + member; i < rows; i += TEAM) {
      let scaled = over_real(a(i, j), unit);
      squares = sum_of(squares, product_of(scaled, conjugate_of(scaled)));
    }
    let length = real_with_sign(real_product(real_root(re(team_sum(squares))), unit), re(top));
    let lead = sum_of(top, number_of(length));
    let factor = select(Number(), over_real(lead, length), reflects);
    let end = select(0u, rows, reflects);
    for (var i = j + member; i < end; i += TEAM) {
      set_a(i, j, select(quotient_of(a(i, j), lead), number_of(REAL_ONE), i == j));
    }

    // Each thread keeps to its own rows.
    for (var c = j + 1u; c < p.n; c++) {
      var own = Number();
      for (var i = j + member; i < end; i += TEAM) { own = sum_of(own, product_of(conjugate_of(a(i, j)), a(i, c))); }
      let share = product_of(conjugate_of(factor), team_sum(own));
      for (var i = j + member; i < end; i += TEAM) { set_a(i, c, difference_of(a(i, c), product_of(a(i, j), share))); }
    }
    if (member == 0u && rows > 0u) {
      set_a(j, j, select(top, number_of(real_negative(length)), reflects));
      factors[p.out2 + matrix * steps + j] = factor;
    }
    meet();
  }
  put_matrix();
  put_status(0u);
}
