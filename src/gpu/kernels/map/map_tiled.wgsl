// An elementwise expression with transposed operands. A workgroup reads a square of each along its dense axis, y,
// and turns it in workgroup memory, so that reads and writes both touch whole cache lines.
const TILE = ${TILE}u;
const ROWS = ${THREADS}u / TILE;
#for n in OPERANDS
#if STAGED${n}
var<workgroup> tile${n}: array<Lane${n}, TILE * (TILE + 1u)>;  // The extra column spreads a column over the banks.
#end
#end

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let group = group_number(id, grid);
  let band = group / p.tiles_x;
  let o = band / p.tiles_y;
  let x = (group - band * p.tiles_x) * TILE;
  let y = (band - o * p.tiles_y) * TILE;
  let across = t % TILE;
  let down = (t / TILE) % ROWS;
#for n in OPERANDS
#if STAGED${n}
  let start${n} = at${n}(o, 0u) + (y + across) * p.stride${n}_${Y} + (x + down) * p.stride${n}_${X};
#for r in STEPS
  let early${n}_${r} = read${n}(start${n} + ${r}u * ROWS * p.stride${n}_${X});
#end
#for r in STEPS
  tile${n}[(down + ${r}u * ROWS) * (TILE + 1u) + across] = early${n}_${r};
#end
#else
  let start${n} = at${n}(o, 0u) + (y + down) * p.stride${n}_${Y} + (x + across) * p.stride${n}_${X};
#end
#end
  workgroupBarrier();
  if (o >= p.planes || x + across >= p.width) { return; }
  let out_start = at${OPERANDS}(o, 0u) + (y + down) * p.stride${OPERANDS}_${Y} + (x + across) * p.stride${OPERANDS}_${X};
  for (var pass_row = 0u; pass_row < TILE; pass_row += ${UNROLL}u * ROWS) {
#for r in UNROLL
    let row${r} = pass_row + ${r}u * ROWS;
    let value${r} = element(
#for n in OPERANDS
#if STAGED${n}
      tile${n}[across * (TILE + 1u) + down + row${r}],
#else
      read${n}(start${n} + row${r} * p.stride${n}_${Y}),
#end
#end
    );
#end
#for r in UNROLL
    if (y + down + row${r} < p.height) { write(out_start + row${r} * p.stride${OPERANDS}_${Y}, value${r}); }
#end
  }
}
