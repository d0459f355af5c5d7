// The LU of a panel, with partial pivoting. It comes and goes transposed. A team has the panel, and each thread has HELD of
// its rows, with a strip of STRIP columns of them in registers. Rows stay where they are until the end, and only their
// places change. A new strip first goes through the earlier columns' steps.
#include gpu/kernels/factor/inputs.wgsl
@group(0) @binding(${OUT1}) var<storage, read_write> packed: array<Number>;
@group(0) @binding(${OUT2}) var<storage, read_write> order: array<u32>;

const TEAM = ${TEAM}u;
const TEAMS = ${THREADS}u / TEAM;
const HELD = ${HELD}u;
const STRIP = ${STRIP}u;
const NONE = 0xffffffffu;

// Steps use these by turns, so that none is written while it is read.
struct Step { largest: atomic<u32>, place: atomic<u32>, pivot_row: array<Number, STRIP> }
var<workgroup> steps: array<array<Step, TEAMS>, 2>;
// A long team's threads would queue for one word.
var<workgroup> larger: array<atomic<u32>, 32>;

var<private> member: u32;
var<private> team: u32;
var<private> rows: u32;
var<private> turn: u32 = 0u;
var<private> strip: array<array<Number, STRIP>, HELD>;
var<private> places: array<u32, HELD>;

fn packed_at(i: u32, j: u32) -> u32 { return p.out1 + (matrix * p.n + j) * p.m + i; }

fn size_key(a: Number) -> u32 {
#if LONG
  return rough_size(a).y | u32(is_not_zero(a));
#else
  return bits(rough_size(a));
#end
}

// The first place from `j` on that has the largest entry in the strip's first column.
fn pivot_place(j: u32) -> u32 {
  var largest = 0u;
  var place = NONE;
  for (var r = 0u; r < HELD; r++) {
    let key = size_key(strip[r][0]);
    if ((places[r] >= j) & (places[r] < rows) & ((key > largest) | ((key == largest) & (places[r] < place)))) {
      largest = key;
      place = places[r];
    }
  }
  let step = &steps[turn][team];
  if (TEAM > 32u) {
    atomicMax(&larger[member % 32u], largest);
    workgroupBarrier();
    if (member < 32u) { atomicMax(&(*step).largest, atomicExchange(&larger[member], 0u)); }
  } else {
    atomicMax(&(*step).largest, largest);
  }
  workgroupBarrier();
  if (largest == atomicLoad(&(*step).largest)) { atomicMin(&(*step).place, place); }
  workgroupBarrier();
  return atomicLoad(&(*step).place);
}

fn clear(step: u32) {
  atomicStore(&steps[step][team].largest, 0u);
  atomicStore(&steps[step][team].place, NONE);
}

// Gives the strip of the row that has place `j`, and ends the turn.
fn pivot_row(j: u32) -> array<Number, STRIP> {
  for (var r = 0u; r < HELD; r++) {
    if (places[r] == j) { steps[turn][team].pivot_row = strip[r]; }
  }
  if (member == 0u) { clear(1u - turn); }
  workgroupBarrier();
  turn = 1u - turn;
  return steps[1u - turn][team].pivot_row;
}

fn load_strip(first: u32) {
  for (var r = 0u; r < HELD; r++) {
    for (var c = 0u; c < STRIP; c++) { strip[r][c] = given0(min(first + c, p.n - 1u), min(member + r * TEAM, p.m - 1u)); }
  }
}

fn repeat_step(j: u32) {
  var shares: array<Number, HELD>;
  for (var r = 0u; r < HELD; r++) { shares[r] = packed[packed_at(min(member + r * TEAM, p.m - 1u), j)]; }
  let pivots = pivot_row(j);
  for (var r = 0u; r < HELD; r++) {
    for (var c = 0u; c < STRIP; c++) {
      if (places[r] > j) { strip[r][c] = difference_of(strip[r][c], product_of(shares[r], pivots[c])); }
    }
  }
}

// The strip's first column is finished, and the others move up. Gives whether two rows changed places.
fn new_step(j: u32) -> bool {
  let place = pivot_place(j);
  for (var r = 0u; r < HELD; r++) { places[r] = select(select(places[r], place, places[r] == j), j, places[r] == place); }
  let pivots = pivot_row(j);
  for (var r = 0u; r < HELD; r++) {
    let is_below = (places[r] > j) & is_not_zero(pivots[0]);
    var share = strip[r][0];
    if (is_below) { share = quotient_of(share, pivots[0]); }
    if (member + r * TEAM < rows) { packed[packed_at(member + r * TEAM, j)] = share; }
    for (var c = 1u; c < STRIP; c++) {
      strip[r][c - 1u] = select(strip[r][c], difference_of(strip[r][c], product_of(share, pivots[c])), is_below);
    }
  }
  return place != j;
}

fn move_rows(first: u32) {
  for (var r = 0u; r < HELD; r++) {
    if (places[r] != member + r * TEAM && member + r * TEAM < rows) {
      for (var c = 0u; c < STRIP; c++) { strip[r][c] = packed[packed_at(member + r * TEAM, min(first + c, p.n - 1u))]; }
    }
  }
  storageBarrier();
  for (var r = 0u; r < HELD; r++) {
    if (places[r] != member + r * TEAM && member + r * TEAM < rows) {
      for (var c = 0u; c < STRIP; c++) {
        if (first + c < p.n) { packed[packed_at(places[r], first + c)] = strip[r][c]; }
      }
    }
  }
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  member = t % TEAM;
  team = t / TEAM;
  let number = group_number(id, grid) * TEAMS + team;
  matrix = min(number, p.count - 1u);
  rows = select(0u, p.m, number < p.count);
  for (var r = 0u; r < HELD; r++) { places[r] = member + r * TEAM; }
  if (member == 0u) { clear(0u); }
  if (t < 32u) { atomicStore(&larger[t], 0u); }
  workgroupBarrier();

  var swaps = 0u;
  for (var first = 0u; first < p.n; first += STRIP) {
    load_strip(first);
    for (var j = 0u; j < first; j++) { repeat_step(j); }
    for (var j = first; j < min(first + STRIP, p.n); j++) { swaps += u32(new_step(j)); }
  }
  for (var first = 0u; first < p.n; first += STRIP) { move_rows(first); }
  for (var r = 0u; r < HELD; r++) {
    if (member + r * TEAM < rows) { order[p.out2 + matrix * p.m + places[r]] = member + r * TEAM; }
  }
  if (member == 0u && rows > 0u) { status[p.out0 + matrix] = swaps; }
}
