// Softmax or a norm. LANES threads hold a row in their registers, so it is read once and written once.
const THREADS = ${THREADS}u;
const LANES = ${LANES}u;
const SLOTS = THREADS / LANES;
const GAP = ${GAP}u;
#if ACROSS
const LANE_STEP = SLOTS;  // Neighbouring rows are neighbours in memory, and so are their threads.
#else
const LANE_STEP = 1u;
#end

var<workgroup> handed: array<array<vec2f, THREADS>, 2>;

// Adds up .x. The first turn takes the largest .y, and the second adds that up too.
fn merge(a: vec2f, b: vec2f, turn: u32) -> vec2f { return vec2f(keep(a.x + b.x), select(keep(a.y + b.y), max(a.y, b.y), turn == 0u)); }

// Each thread of the row gets the same bits.
fn merge_lanes(t: u32, own: vec2f, turn: u32) -> vec2f {
  var total = own;
#for round in ROUNDS
  {
    const step = 1u << (2u * ${round}u);
    let page = (turn * ${ROUNDS}u + ${round}u) % 2u;
    let first = t & ~(((3u * step) % LANES) * LANE_STEP);
    handed[page][t] = total;
    workgroupBarrier();
    total = merge(handed[page][first], handed[page][first + step * LANE_STEP], turn);
    if (2u * step < LANES) {
      total = merge(total, merge(handed[page][(first + 2u * step * LANE_STEP) % THREADS], handed[page][(first + 3u * step * LANE_STEP) % THREADS], turn), turn);
    }
  }
#end
  return total;
}

fn keep_quad(x: vec4f) -> vec4f { return vec4f(keep(x.x), keep(x.y), keep(x.z), keep(x.w)); }
fn quad_sum(x: vec4f) -> f32 { return (x.x + x.y) + (x.z + x.w); }
fn quad_max(x: vec4f) -> f32 { return max(max(x.x, x.y), max(x.z, x.w)); }
fn fill_outside(x: vec4f, word: u32, inside: vec4<bool>) -> vec4f { return bitcast<vec4f>(select(vec4u(word + p.zero), bitcast<vec4u>(x), inside)); }

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let lane = t / LANE_STEP % LANES;
  let row = group_number(id, grid) * SLOTS + select(t / LANES, t % SLOTS, ${ACROSS} != 0);
#for q in QUADS
  let i${q} = 4u * LANES * ${q}u + select(lane, 4u * lane, GAP == 1u);
  let inside${q} = (i${q} + GAP * vec4u(0u, 1u, 2u, 3u) < vec4u(p.length)) | vec4(${q} + 1 < ${QUADS});
#if LAYER_NORM
  var x${q} = fill_outside(evaluate0(row, i${q}), 0u, inside${q});
#else
  var x${q} = fill_outside(evaluate(row, i${q}), SIGN | INFINITY, inside${q});
#end
#end

#if LAYER_NORM
  let count = f32(p.length);
  let share = keep(1.0 / count);
  var own = vec2f();
#for q in QUADS
  own = merge(own, vec2f(quad_sum(keep_quad(x${q} * share)), quad_max(abs(x${q}))), 0u);
#end
  let first = select(vec2f(), merge_lanes(t, own, 0u), vec2(${CENTRES} != 0, true));
  // Huge values are scaled down, so that their squares stay finite.
  let shrink = two_to(select(0, 30 - exponent(first.y), exponent(first.y) > 30));
  own = vec2f();
#for q in QUADS
  x${q} = fill_outside(keep_quad(keep_quad(x${q} * shrink) - keep(first.x * shrink)), 0u, inside${q});
  own += vec2f(quad_sum(x${q}), dot(x${q}, x${q}));
#end
  // Beside a large mean, its own rounding error would count as variance. So the row is centred a second time.
  let second = merge_lanes(t, own, 1u);
  let rest = select(0.0, keep(divide(second.x, count)), ${CENTRES} != 0);
  let variance = relu_f32(keep(divide(second.y, count) - keep(rest * rest)));
  let least = maximum_f32(keep(bitcast<f32>(p.eps) * shrink) * shrink, from_bits(select(0u, SMALLEST, p.eps != 0u)));
  let factor = keep(divide(1.0, sqrt_f32(keep(variance + least))));
#else
  var top = quad_max(x0);
#for q in QUADS
  top = max(top, quad_max(x${q}));
#end
  top = keep(merge_lanes(t, vec2f(0.0, top), 0u).y);
  var own = 0.0;
#for q in QUADS
  x${q} = keep_quad(x${q} - top);
  let e${q} = vec4f(falling_exp(x${q}.x), falling_exp(x${q}.y), falling_exp(x${q}.z), falling_exp(x${q}.w));
  own += quad_sum(e${q});
#end
  let total = merge_lanes(t, vec2f(own, 0.0), 1u).x;
#if LOG
  let offset = keep(log_f32(total));
#else
  let factor = keep(divide(1.0, total));
#end
#end

  if (row >= p.rows) { return; }
#for q in QUADS
#if LAYER_NORM
  let y${q} = fma(keep_quad(x${q} - rest) * factor, evaluate1(row, i${q}), evaluate2(row, i${q}));
#else
#if LOG
  let y${q} = x${q} - offset;
#else
  let y${q} = e${q} * factor;
#end
#end
#end
#for q in QUADS
  store(row, i${q}, p.length, y${q});
#end
}
