// Substitution with a small triangle. TEAM threads share a column of the result, and each has HELD of its rows in registers.
#include gpu/kernels/factor/inputs.wgsl
@group(0) @binding(${OUT1}) var<storage, read_write> x: array<Number>;

const TEAM = ${TEAM}u;
const COLUMNS = ${THREADS}u / TEAM;
// Turns use its halves by turns, so one barrier does for each.
var<workgroup> found: array<array<Number, COLUMNS>, 2>;

fn row_in_turn(wanted: u32) -> u32 {
  let turn = min(wanted, p.n - 1u);
  return select(turn, p.n - 1u - turn, p.upper != 0u);
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let number = group_number(id, grid) * COLUMNS + t % COLUMNS;
  let member = t / COLUMNS;
  let column = number % p.k;
  let is_live = number / p.k < p.count;
  matrix = min(number / p.k, p.count - 1u);
#for r in HELD
  var rest${r} = given1(row_in_turn(member + ${r}u * TEAM), column);
#end
  for (var first = 0u; first < p.n; first += TEAM) {
    let own_row = row_in_turn(first + member);
    let diagonal = given0(own_row, own_row);
    for (var turn = first; turn < min(first + TEAM, p.n); turn++) {
#for r in HELD
      let entry${r} = given0(row_in_turn(first + member + ${r}u * TEAM), row_in_turn(turn));
#end
      if (turn == first + member) {
        if (p.unit == 0u) { rest0 = quotient_of(rest0, diagonal); }
        found[turn % 2u][t % COLUMNS] = rest0;
        if (is_live) { x[p.out1 + (matrix * p.n + own_row) * p.k + column] = rest0; }
      }
      workgroupBarrier();
      let known = found[turn % 2u][t % COLUMNS];
      // A row that has had its turn takes rubbish.
#for r in HELD
      rest${r} = difference_of(rest${r}, product_of(entry${r}, known));
#end
    }
    let rests = array(
#for r in HELD
      rest${r},
#end
      Number());
#for r in HELD
    rest${r} = rests[${r} + 1];
#end
  }
  if (is_live && column == 0u && member == 0u) { status[p.out0 + matrix] = 0u; }
}
