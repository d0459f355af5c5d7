// A team of TEAM threads works on one matrix of p.m by p.n, in place in `a`: that is workgroup memory if it has CELLS, and
// else the output. A workgroup has one team or several. Barriers need every thread, so a team with no matrix goes through
// the motions with no rows.
#include gpu/kernels/factor/inputs.wgsl
@group(0) @binding(${MATRIX}) var<storage, read_write> factored: array<Number>;

const TEAM = ${TEAM}u;
var<workgroup> partials: array<Number, ${THREADS}>;
var<workgroup> places: array<u32, ${THREADS}>;

var<private> thread: u32;
var<private> member: u32;
var<private> rows: u32;
var<private> columns: u32;

#if CELLS
var<workgroup> cells: array<Number, ${CELLS}>;
fn cell_at(i: u32, j: u32) -> u32 { return (thread / TEAM * p.m + i) * p.pitch + j; }
fn a(i: u32, j: u32) -> Number { return cells[cell_at(i, j)]; }
fn set_a(i: u32, j: u32, value: Number) { cells[cell_at(i, j)] = value; }
fn meet() { workgroupBarrier(); }
#else
fn a(i: u32, j: u32) -> Number { return factored[p.matrix + (matrix * p.m + i) * p.n + j]; }
fn set_a(i: u32, j: u32, value: Number) { factored[p.matrix + (matrix * p.m + i) * p.n + j] = value; }
fn meet() {
  storageBarrier();
  workgroupBarrier();
}
#end

fn join_team(group: u32, t: u32) {
  thread = t;
  member = t % TEAM;
  matrix = (group * ${THREADS}u + t) / TEAM;
  rows = select(0u, p.m, matrix < p.count);
  columns = select(0u, p.n, matrix < p.count);
  for (var e = member; e < rows * p.n; e += TEAM) { set_a(e / p.n, e % p.n, given0(e / p.n, e % p.n)); }
}

fn put_matrix() {
#if CELLS
  for (var e = member; e < rows * p.n; e += TEAM) { factored[p.matrix + matrix * p.m * p.n + e] = a(e / p.n, e % p.n); }
#end
}

fn put_status(outcome: u32) {
  if (member == 0u && rows > 0u) { status[p.out0 + matrix] = outcome; }
}

// The first row from `first` on that has the largest entry of a column, and its size.
struct Largest { row: u32, size: Real }

fn largest_among(column: u32, first: u32, step: u32) -> Largest {
  var best = Largest(first, Real());
  for (var i = first; i < rows; i += step) {
    let size = rough_size(a(i, column));
    if (is_larger(size, best.size)) { best = Largest(i, size); }
  }
  return best;
}

fn largest_in(column: u32, first: u32) -> Largest {
  // In a short column each thread looks for itself.
  var best = largest_among(column, first + select(member, 0u, TEAM <= 8u), select(TEAM, 1u, TEAM <= 8u));
  if (TEAM > 8u) {
    partials[thread] = number_of(best.size);
    places[thread] = best.row;
    for (var gap = TEAM / 2u; gap > 0u; gap /= 2u) {
      workgroupBarrier();
      if (member < gap) {
        let own = re(partials[thread]);
        let other = re(partials[thread + gap]);
        if (is_larger(other, own) || (!is_larger(own, other) && places[thread + gap] < places[thread])) {
          partials[thread] = partials[thread + gap];
          places[thread] = places[thread + gap];
        }
      }
    }
    workgroupBarrier();
    best = Largest(places[thread - member], re(partials[thread - member]));
  }
  meet();
  return best;
}

fn team_sum(own: Number) -> Number {
  partials[thread] = own;
  for (var gap = TEAM / 2u; gap > 0u; gap /= 2u) {
    workgroupBarrier();
    if (member < gap) { partials[thread] = sum_of(partials[thread], partials[thread + gap]); }
  }
  workgroupBarrier();
  let total = partials[thread - member];
  meet();
  return total;
}
