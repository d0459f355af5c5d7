// A reduction. `lanes` threads share an output, or a quad of outputs where those lie side by side in memory. A long
// reduction is split among workgroups, whose parts the last of them merges, or else a second dispatch of this kernel.
#if HALF
@group(0) @binding(0) var<storage, read_write> out: array<atomic<u32>>;
#else
@group(0) @binding(0) var<storage, read_write> out: array<u32>;
#end
#if MERGES_PARTS
@group(0) @binding(${PARTS}) var<storage, read> parts: array<u32>;
#end
#if SEVERAL
#include gpu/kernels/reduce/several.wgsl
#else
#include gpu/kernels/reduce/total.wgsl
#end

// A running result. In memory it takes PART_WORDS.
#if POSITION
struct One { total: Total, at: u32 }
const PART_WORDS = ${WORDS}u + 1u;
fn one_of(total: Total, at: u32) -> One { return One(total, at); }

fn merge_one(a: One, b: One) -> One {
  let wins = is_below(a.total, b.total) | (is_same(a.total, b.total) & (b.at < a.at));
  return One(combine(a.total, b.total), select(a.at, b.at, wins));
}

// For a `b` that comes after `a`.
fn extend(a: One, b: One) -> One { return One(combine(a.total, b.total), select(a.at, b.at, is_below(a.total, b.total))); }
#else
struct One { total: Total }
const PART_WORDS = ${WORDS}u;
fn one_of(total: Total, at: u32) -> One { return One(total); }
fn merge_one(a: One, b: One) -> One { return One(combine(a.total, b.total)); }
fn extend(a: One, b: One) -> One { return merge_one(a, b); }
#end

fn neutral() -> One {
#if PRODUCT
  return one_of(total_from(p.neutral0, p.neutral1), 0u);
#else
  return one_of(Total(), 0u);
#end
}

struct Part { r0: One, r1: One, r2: One, r3: One }

fn merge(a: Part, b: Part) -> Part {
  return Part(merge_one(a.r0, b.r0), merge_one(a.r1, b.r1), merge_one(a.r2, b.r2), merge_one(a.r3, b.r3));
}

#if ALONG_ROWS
const WIDTH = 4u;  // How many of the reduced elements one step takes.
#else
const WIDTH = 1u;
#end

#if TAIL
// The first dispatch has the terms and the tail as two outputs.
#if MERGES_PARTS
fn tail(o: u32, i: u32, k: u32, sum: Value) -> Word { return bitcast<Word>(evaluate(o, i, Values(sum, sum, sum, sum))[k]); }
#else
fn terms(o: u32, i: u32) -> Values { return evaluate0(o, i, Values()); }
fn tail(o: u32, i: u32, k: u32, sum: Value) -> Word { return bitcast<Word>(evaluate1(o, i, Values(sum, sum, sum, sum))[k]); }
#end
#else
fn tail(o: u32, i: u32, k: u32, result: Value) -> Word { return bitcast<Word>(result); }
#if MERGES_PARTS
#else
#if SEVERAL
fn terms(o: u32, i: u32) -> array<Values, 4> {
  var x = array<Values, 4>();
  let quads = evaluate(o, i);
#for j in SEVERAL
#for k in 4
  x[${k}][${j}] = quads.r${j}[${k}];
#end
#end
  return x;
}
#else
fn terms(o: u32, i: u32) -> Values { return evaluate(o, i); }
#end
#end
#end

#if MERGES_PARTS
fn read_part(at: u32) -> One {
  var words = vec4u();
#for w in WORDS
  words[${w}] = parts[at + ${w}u];
#end
  return one_of(from_words(words), parts[at + PART_WORDS - 1u]);
}
#end

// The quad at output `kept` and reduced element `r`.
fn fetch(kept: u32, r: u32) -> Part {
#if MERGES_PARTS
  return Part(
#for k in 4
    read_part((kept * p.reduced + r + ${k}u) * PART_WORDS),
#end
  );
#else
#if ALONG_ROWS
  let x = terms(kept, r);
#else
  let x = terms(r, kept);
#end
  return Part(one_of(to_total(x[0]), r), one_of(to_total(x[1]), r), one_of(to_total(x[2]), r), one_of(to_total(x[3]), r));
#end
}

fn take(a: Part, b: Part) -> Part {
#if MERGES_PARTS
  return merge(a, b);
#else
  return Part(extend(a.r0, b.r0), extend(a.r1, b.r1), extend(a.r2, b.r2), extend(a.r3, b.r3));
#end
}

fn put(kept: u32, split: u32, own: One) {
  if (kept >= p.kept) { return; }
  if (p.is_last != 0u) {
#if ALONG_ROWS
    let at = at${OUTPUT}(kept, 0u);
#else
    let at = at${OUTPUT}(0u, kept);
#end
#if SEVERAL
    put_each(at, own.total);
#else
#if POSITION
    out[at] = select(own.at, 0u, is_same(own.total, Total()));  // If nothing beat the lowest key, all are equal.
#else
#if ALONG_ROWS
    let result = tail(kept, 0u, 0u, to_value(own.total));
#else
    let result = tail(0u, kept / 4u * 4u, kept % 4u, to_value(own.total));
#end
#if LONG
    out[2u * at] = result.x;
    out[2u * at + 1u] = result.y;
#else
#if HALF
#if BRAIN_FLOAT
    let half = encode_bfloat16(bitcast<f32>(result));
#else
    let half = encode_float16(bitcast<f32>(result));
#end
    atomicAnd(&out[at / 2u], 0xffff0000u >> (at % 2u * 16u));
    atomicOr(&out[at / 2u], half << (at % 2u * 16u));
#else
    out[at] = result;
#end
#end
#end
#end
    return;
  }
#if HALF
#else
  let at = (kept * p.splits + split) * PART_WORDS;
  var part = own;
  // An input that is larger than a binding comes in several dispatches.
  if (p.continues != 0u) {
    var words = vec4u();
#for w in WORDS
    words[${w}] = out[at + ${w}u];
#end
    part = merge_one(one_of(from_words(words), out[at + PART_WORDS - 1u]), own);
  }
#for w in WORDS
  out[at + ${w}u] = to_words(part.total)[${w}];
#end
#if POSITION
  out[at + PART_WORDS - 1u] = part.at;
#end
#end
}

var<workgroup> handed: array<Part, ${THREADS}>;

// Lane 0 gets the result. Each round writes slots of its own, so one barrier does.
fn merge_lanes(own: Part, t: u32, lane: u32, lane_step: u32) -> Part {
  var part = own;
  for (var half = (1u << p.lane_bits) / 2u; half > 0u; half /= 2u) {
    if (lane >= half && lane < 2u * half) { handed[t] = part; }
    workgroupBarrier();
    if (lane < half) { part = merge(part, handed[t + half * lane_step]); }
  }
#if ALONG_ROWS
  part.r0 = merge_one(merge_one(part.r0, part.r1), merge_one(part.r2, part.r3));
#end
  return part;
}

#if MEETING
#include gpu/kernels/reduce/meeting.wgsl
#end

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
  var part = Part(neutral(), neutral(), neutral(), neutral());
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
#for k in 4
    if (r + ${k}u >= end) { quad.r${k} = neutral(); }
#end
#end
    part = take(part, quad);
  }
#if LOCATES
  // From this dispatch's own count to the position among all the reduced elements.
#for k in 4
#if ALONG_ROWS
  part.r${k}.at = at${POSITIONS}(0u, part.r${k}.at + ${k}u);
#else
  part.r${k}.at = at${POSITIONS}(part.r${k}.at, 0u);
#end
#end
#end

  part = merge_lanes(part, t, lane, lane_step);
#if MEETING
  if (p.is_last != 0u && p.splits > 1u) {
    if (split >= p.splits) { return; }
    if (lane == 0u) { hand_over(kept, split, part); }
    if (!is_last_to_arrive(group - split * p.tiles, t)) { return; }
    part = merge_lanes(take_over(kept, lane), t, lane, lane_step);
  }
#end
  if (lane != 0u || !live) { return; }
#if ALONG_ROWS
  put(kept, split, part.r0);
#else
#for k in 4
  put(kept + ${k}u, split, part.r${k});
#end
#end
}
