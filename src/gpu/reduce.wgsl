// A reduction. `lanes` threads share an output, or a quad of outputs where those lie side by side in memory. A long
// reduction is split among workgroups, which write parts; a second dispatch of this kernel merges them.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
#if MERGES_PARTS
@group(0) @binding(1) var<storage, read> parts: array<u32>;
#end
#if FLOAT
alias Value = f32;
#else
#if SIGNED
alias Value = i32;
#else
alias Value = u32;
#end
#end

#if EXTREME
// Extremes are found among unsigned keys, where the largest wins and NaN is the largest of all.
alias Total = u32;
const NEUTRAL = 0u;
const FLIP = ${SMALLEST_WINS}u * 0xffffffffu;
fn to_total(x: Value) -> u32 {
#if FLOAT
#if POSITION
  let rank = select(bits(x) + SIGN, 0u - bits(x), has_sign(x));  // -0 ties with 0.
#else
  let rank = float_rank(x);
#end
  return select(rank ^ FLIP, 0xffffffffu, is_nan(x));
#else
  return bitcast<u32>(x) ^ (${SIGNED}u * SIGN) ^ FLIP;
#end
}
fn result_bits(key: u32) -> u32 {
#if FLOAT
  return select(~(key ^ FLIP), key ^ FLIP ^ SIGN, (key ^ FLIP) >= SIGN);
#else
  return key ^ (${SIGNED}u * SIGN) ^ FLIP;
#end
}
#else
alias Total = Value;
const NEUTRAL = Total(${PRODUCT});
fn to_total(x: Value) -> Total { return x; }
fn result_bits(total: Total) -> u32 { return bitcast<u32>(total); }
#end

// Four running results.
#if POSITION
struct Part { total: vec4u, at: vec4u }
const WORDS = 2u;
fn make_part(total: vec4u, at: vec4u) -> Part { return Part(total, at); }
fn merge(a: Part, b: Part) -> Part {
  let wins = (b.total > a.total) | ((b.total == a.total) & (b.at < a.at));
  return Part(max(a.total, b.total), select(a.at, b.at, wins));
}
// For a `b` that comes after `a`.
fn extend(a: Part, b: Part) -> Part { return Part(max(a.total, b.total), select(a.at, b.at, b.total > a.total)); }
fn rotated(a: Part) -> Part { return Part(a.total.yzwx, a.at.yzwx); }
#else
struct Part { total: vec4<Total> }
const WORDS = 1u;
fn make_part(total: vec4<Total>, at: vec4u) -> Part { return Part(total); }
fn merge(a: Part, b: Part) -> Part {
#if EXTREME
  return Part(max(a.total, b.total));
#else
#if PRODUCT
  return Part(a.total * b.total);
#else
  return Part(a.total + b.total);
#end
#end
}
fn extend(a: Part, b: Part) -> Part { return merge(a, b); }
fn rotated(a: Part) -> Part { return Part(a.total.yzwx); }
#end

#if ALONG_ROWS
const WIDTH = 4u;  // How many of the reduced elements one step takes.
#else
const WIDTH = 1u;
#end

// The quad at output `kept` and reduced element `r`.
fn fetch(kept: u32, r: u32) -> Part {
#if MERGES_PARTS
  let at = (kept * p.reduced + r + vec4u(0u, 1u, 2u, 3u)) * WORDS;
  let total = bitcast<vec4<Total>>(vec4u(parts[at.x], parts[at.y], parts[at.z], parts[at.w]));
  let next = at + WORDS - 1u;
  return make_part(total, vec4u(parts[next.x], parts[next.y], parts[next.z], parts[next.w]));
#else
#if ALONG_ROWS
  let x = evaluate(kept, r);
#else
  let x = evaluate(r, kept);
#end
  return make_part(vec4(to_total(x.x), to_total(x.y), to_total(x.z), to_total(x.w)), vec4u(r));
#end
}

fn take(a: Part, b: Part) -> Part {
#if MERGES_PARTS
  return merge(a, b);
#else
  return extend(a, b);
#end
}

// Writes the first of a part's four results.
fn put(kept: u32, split: u32, own: Part) {
  if (kept >= p.kept) { return; }
  if (p.is_last != 0u) {
#if ALONG_ROWS
    let at = at${OUTPUT}(kept, 0u);
#else
    let at = at${OUTPUT}(0u, kept);
#end
#if POSITION
    out[at] = select(own.at.x, 0u, own.total.x == NEUTRAL);  // If nothing beat the lowest key, all are equal.
#else
    out[at] = result_bits(own.total.x);
#end
    return;
  }
  let at = (kept * p.splits + split) * WORDS;
  var part = own;
  // An input that is larger than a binding comes in several dispatches.
  if (p.continues != 0u) { part = merge(make_part(vec4(bitcast<Total>(out[at])), vec4(out[at + WORDS - 1u])), own); }
  out[at] = bitcast<u32>(part.total.x);
#if POSITION
  out[at + 1u] = part.at.x;
#end
}

var<workgroup> handed: array<Part, ${THREADS}>;

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let group = group_number(id, grid);
  let split = group / p.tiles;
  let lanes = 1u << p.lane_bits;
  let slots = ${THREADS}u >> p.lane_bits;
#if ALONG_ROWS
  let lane = t & (lanes - 1u);
  let lane_step = 1u;
  let kept = (group - split * p.tiles) * slots + (t >> p.lane_bits);
#else
  let lane = t >> countTrailingZeros(slots);
  let lane_step = slots;
  let kept = ((group - split * p.tiles) * slots + (t & (slots - 1u))) * 4u;
#end
  let live = kept < p.kept && split < p.splits;
  let end = select(0u, min(p.reduced, (split + 1u) * p.chunk), live);
  let stride = lanes * WIDTH;
  var r = split * p.chunk + lane * WIDTH;
  var part = make_part(vec4(NEUTRAL), vec4u());
#if UNROLL
  for (; r + (${UNROLL}u - 1u) * stride + WIDTH <= end; r += ${UNROLL}u * stride) {
#for u in UNROLL
    let quad${u} = fetch(kept, r + ${u}u * stride);
#end
#for u in UNROLL
    part = take(part, quad${u});
#end
  }
#end
  for (; r < end; r += stride) {
    var quad = fetch(kept, r);
#if ALONG_ROWS
    quad.total = select(vec4(NEUTRAL), quad.total, r + vec4u(0u, 1u, 2u, 3u) < vec4u(end));
#end
    part = take(part, quad);
  }
#if LOCATES
  // From this dispatch's own count to the position among all the reduced elements.
#for k in 4
#if ALONG_ROWS
  part.at[${k}] = at${POSITIONS}(0u, part.at[${k}] + ${k}u);
#else
  part.at[${k}] = at${POSITIONS}(part.at[${k}], 0u);
#end
#end
#end

  // Each round writes slots of its own, so one barrier does.
  for (var half = lanes / 2u; half > 0u; half /= 2u) {
    if (lane >= half && lane < 2u * half) { handed[t] = part; }
    workgroupBarrier();
    if (lane < half) { part = merge(part, handed[t + half * lane_step]); }
  }
  if (lane != 0u || !live) { return; }
#if ALONG_ROWS
  let pairs = merge(part, rotated(part));
  put(kept, split, merge(pairs, rotated(rotated(pairs))));
#else
#for k in 4
  put(kept + ${k}u, split, part);
  part = rotated(part);
#end
#end
}
