// A pass of the FFT: see ir::Fourier. A workgroup has ROWS transforms of length LENGTH. The first stage reads the input and
// the last writes the output. Between them each butterfly writes the cells that it has read, so one barrier parts two stages.
#include gpu/kernels/number.wgsl
#include gpu/kernels/fourier/points.wgsl
@group(0) @binding(0) var<storage, read_write> out: array<Number>;
#if REAL_INPUT
@group(0) @binding(1) var<storage, read> source: array<Real>;
#else
@group(0) @binding(1) var<storage, read> source: array<Number>;
#end
@group(0) @binding(2) var<storage, read> roots: array<Number>;

const LENGTH = ${LENGTH}u;
const ROWS = ${ROWS}u;
var<workgroup> cells: array<Number, ROWS * ${PITCH}>;

fn root_at(power: u32) -> Number { return roots[p.roots + power]; }

// An inverse transform is a forward one with the parts exchanged.
fn exchanged(a: Number) -> Number { return select(a, Number(im(a), re(a)), p.inverse != 0u); }

// Each stage has a digit of a cell's number. The gaps in the STEPs spread strided accesses over the banks.
fn cell_of_element(r: u32) -> u32 {
  var cell = 0u;
#for s in STAGES
  cell += r / ${PART${s}}u % ${SIZE${s}}u * ${STEP${s}}u;
#end
  return cell;
}

fn cell_of_result(k: u32) -> u32 {
  var cell = 0u;
#for s in STAGES
  cell += k / (LENGTH / (${PART${s}}u * ${SIZE${s}}u)) % ${SIZE${s}}u * ${STEP${s}}u;
#end
  return cell;
}

// Which of the dispatch's transforms it belongs to, which of that one's butterflies it is, and its first cell.
struct Butterfly { transform: u32, number: u32, cell: u32 }

fn input_at(wanted: u32, r: u32) -> Number {
  let transform = min(wanted, p.count - 1u);
#if READS_ROWS
  let column = 0u;
  let given = source[p.start + transform * LENGTH + r];
#else
  let column = transform % p.columns;
  let given = source[p.start + (transform - column) * LENGTH + column + r * p.columns];
#end
#if REAL_INPUT
  let value = exchanged(number_of(given));
#else
  let value = exchanged(given);
#end
#if TURNS
  let power = column % p.stride / p.inner * r;
  return product_of(value, product_of(root_at(LENGTH + power % ${FINE}u), root_at(LENGTH + ${FINE}u + power / ${FINE}u)));
#else
  return value;
#end
}

fn put_result(transform: u32, k: u32, result: Number) {
#if WRITES_ROWS
  let at = transform * p.kept + k;
#else
  let within = transform % p.stride;
  let at = (transform - within) * p.kept + within + k * p.stride;
#end
  let factor = real_from(p.factor0, p.factor1);
  if ((transform < p.count) & (k < p.kept)) { out[p.out + at] = times_real(exchanged(result), factor); }
}

#for s in STAGES
const BUTTERFLIES${s} = LENGTH / ${SIZE${s}}u;

fn take${s}(own: Butterfly, r: u32) -> Number {
#if ${s}
  return cells[own.cell + r * ${STEP${s}}u];
#else
  return input_at(own.transform, own.number + r * ${PART0}u);
#end
}

fn give${s}(own: Butterfly, q: u32, value: Number) {
#if IS_LAST${s}
  put_result(own.transform, own.number + q * BUTTERFLIES${s}, value);
#else
  var turned = value;
  const earlier = LENGTH - ${SIZE${s}}u * ${PART${s}}u;
  if (q > 0u) { turned = product_of(value, root_at(p.turns + own.number % ${PART${s}}u + earlier + (q - 1u) * ${PART${s}}u)); }
  cells[own.cell + q * ${STEP${s}}u] = turned;
#end
}

fn stage${s}(first_transform: u32, e: u32) {
  const size = ${SIZE${s}}u;
  const part = ${PART${s}}u;
  // Neighbouring threads take neighbours in memory.
#if BY_ROWS${s}
  let row = e / BUTTERFLIES${s};
  let number = e % BUTTERFLIES${s};
#else
  let row = e % ROWS;
  let number = e / ROWS;
#end
#if IS_LAST${s}
  let cell = cell_of_result(number);
#else
  let cell = cell_of_element(number / part * (part * size) + number % part);
#end
  let own = Butterfly(first_transform + row, number, row * ${PITCH}u + cell);

#if UNROLLED${s}
  let v = array(
#for r in SIZE${s}
    take${s}(own, ${r}u),
#end
  );
#if PAIRS${s}
  // Of an odd number of points, those that mirror each other share their cosines and sines.
  var total = v[0];
#for r in PAIRS${s}
  let pair${r} = points2(array(v[${r}u + 1u], v[size - 1u - ${r}u]));
  total = sum_of(total, pair${r}[0]);
#end
  give${s}(own, 0u, total);
#for q in PAIRS${s}
  {
    var even = v[0];
    var odd = Number();
#for r in PAIRS${s}
    let root${r} = root_at((${q}u + 1u) * (${r}u + 1u) % size * BUTTERFLIES${s});
    even = sum_of(even, times_real(pair${r}[0], re(root${r})));
    odd = sum_of(odd, times_real(pair${r}[1], im(root${r})));
#end
    give${s}(own, ${q}u + 1u, difference_of(even, quarter_turned(odd)));
    give${s}(own, size - 1u - ${q}u, sum_of(even, quarter_turned(odd)));
  }
#end
#else
  let w = points${SIZE${s}}(v);
#for q in SIZE${s}
  give${s}(own, ${q}u, w[${q}]);
#end
#end
#else
  var v: array<Number, size>;
  for (var r = 0u; r < size; r++) { v[r] = take${s}(own, r); }
  for (var q = 0u; q < size; q++) {
    var total = Number();
    for (var r = 0u; r < size; r++) { total = sum_of(total, product_of(v[r], root_at(q * r % size * BUTTERFLIES${s}))); }
    give${s}(own, q, total);
  }
#end
}
#end

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
#for s in STAGES
#if ${s}
  workgroupBarrier();
#end
  for (var e = t % ${THREADS}u; e < ROWS * BUTTERFLIES${s}; e += ${THREADS}u) { stage${s}(group_number(id, grid) * ROWS, e); }
#end
}
