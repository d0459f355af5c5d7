// A reduction. `lanes` threads share an output, or a quad of outputs where those lie side by side in memory. A long
// reduction is split among workgroups, which write parts; a second dispatch of this kernel merges them.
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
#if MERGES_PARTS
@group(0) @binding(${PARTS}) var<storage, read> parts: array<u32>;
#end
#include gpu/kernels/reduce/total.wgsl

// Four running results. Their second words are positions, or the rest of a wide total.
#if PAIRS
struct Part { total: vec4u, at: vec4u }
const PART_WORDS = 2u;
fn make_part(total: vec4u, at: vec4u) -> Part { return Part(total, at); }
fn second_words(a: Part) -> vec4u { return a.at; }
#else
struct Part { total: vec4u }
const PART_WORDS = 1u;
fn make_part(total: vec4u, at: vec4u) -> Part { return Part(total); }
fn second_words(a: Part) -> vec4u { return vec4u(); }
#end

fn rotated(a: Part) -> Part { return make_part(a.total.yzwx, second_words(a).yzwx); }

fn part_of(a: Total, b: Total, c: Total, d: Total) -> Part {
  return make_part(vec4u(to_words(a).x, to_words(b).x, to_words(c).x, to_words(d).x),
                   vec4u(to_words(a).y, to_words(b).y, to_words(c).y, to_words(d).y));
}

fn neutrals() -> Part {
#if EXTREME
  return make_part(vec4u(), vec4u());
#else
  let one = to_total(Value(${PRODUCT}));
  return part_of(one, one, one, one);
#end
}

#if POSITION
fn merge(a: Part, b: Part) -> Part {
  let wins = (b.total > a.total) | ((b.total == a.total) & (b.at < a.at));
  return Part(max(a.total, b.total), select(a.at, b.at, wins));
}
// For a `b` that comes after `a`.
fn extend(a: Part, b: Part) -> Part { return Part(max(a.total, b.total), select(a.at, b.at, b.total > a.total)); }
#else
fn merge(a: Part, b: Part) -> Part {
  return part_of(
#for k in 4
    combine(from_words(vec2u(a.total[${k}], second_words(a)[${k}])), from_words(vec2u(b.total[${k}], second_words(b)[${k}]))),
#end
  );
}
fn extend(a: Part, b: Part) -> Part { return merge(a, b); }
#end

#if ALONG_ROWS
const WIDTH = 4u;  // How many of the reduced elements one step takes.
#else
const WIDTH = 1u;
#end

#if TAIL
// A sum with a tail is a thin matmul. The first dispatch has the terms and the tail as two outputs.
#if MERGES_PARTS
fn tail(o: u32, i: u32, sum: Value) -> vec4u { return bitcast<vec4u>(evaluate(o, i, vec4(sum))); }
#else
fn terms(o: u32, i: u32) -> vec4<Value> { return evaluate0(o, i, vec4<Value>()); }
fn tail(o: u32, i: u32, sum: Value) -> vec4u { return bitcast<vec4u>(evaluate1(o, i, vec4(sum))); }
#end
#else
fn tail(o: u32, i: u32, result: Value) -> vec4u { return vec4u(bitcast<u32>(result)); }
#if MERGES_PARTS
#else
fn terms(o: u32, i: u32) -> vec4<Value> { return evaluate(o, i); }
#end
#end

// The quad at output `kept` and reduced element `r`.
fn fetch(kept: u32, r: u32) -> Part {
#if MERGES_PARTS
  let at = (kept * p.reduced + r + vec4u(0u, 1u, 2u, 3u)) * PART_WORDS;
  let total = vec4u(parts[at.x], parts[at.y], parts[at.z], parts[at.w]);
  let next = at + PART_WORDS - 1u;
  return make_part(total, vec4u(parts[next.x], parts[next.y], parts[next.z], parts[next.w]));
#else
#if ALONG_ROWS
  let x = terms(kept, r);
#else
  let x = terms(r, kept);
#end
  let part = part_of(to_total(x.x), to_total(x.y), to_total(x.z), to_total(x.w));
#if POSITION
  return Part(part.total, vec4u(r));
#else
  return part;
#end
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
    out[at] = select(own.at.x, 0u, own.total.x == 0u);  // If nothing beat the lowest key, all are equal.
#else
    let result = to_value(from_words(vec2u(own.total.x, second_words(own).x)));
#if ALONG_ROWS
    out[at] = tail(kept, 0u, result).x;
#else
    out[at] = tail(0u, kept / 4u * 4u, result)[kept % 4u];
#end
#end
    return;
  }
  let at = (kept * p.splits + split) * PART_WORDS;
  var part = own;
  // An input that is larger than a binding comes in several dispatches.
  if (p.continues != 0u) { part = merge(make_part(vec4(out[at]), vec4(out[at + PART_WORDS - 1u])), own); }
  out[at] = part.total.x;
#if PAIRS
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
  var part = neutrals();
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
    let inside = r + vec4u(0u, 1u, 2u, 3u) < vec4u(end);
    quad = make_part(select(neutrals().total, quad.total, inside), select(vec4u(), second_words(quad), inside));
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
