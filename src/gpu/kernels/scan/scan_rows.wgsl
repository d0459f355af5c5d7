// A scan along the last axis. All rows are scanned as one sequence, so their number and length do not matter.
// The elements are j = p.first to p.end. Those before keep quads aligned in reverse, and the last of them brings in
// the total of the dispatch before, where the input is larger than a binding.
#include gpu/kernels/scan/scan_device.wgsl

fn since(j: u32) -> u32 {
#if HAS_ROWS
  return (j + p.phase) % p.length;
#else
  return j;
#end
}

// Which elements of a quad start a row.
fn heads(j: u32) -> vec4<bool> {
#if HAS_ROWS
  let n = since(j) + vec4u(0u, 1u, 2u, 3u);
  return (n == vec4u(0u)) | (n == vec4u(p.length)) | (n == vec4u(2u * p.length)) | vec4(p.length == 1u);
#else
  return vec4(false);
#end
}

#if REVERSE
fn quad_start(j: u32) -> u32 { return p.end - 4u - j; }
fn ordered_quad(x: Values) -> Values { return Values(x[3], x[2], x[1], x[0]); }
#else
fn quad_start(j: u32) -> u32 { return j - p.first; }
fn ordered_quad(x: Values) -> Values { return x; }
#end

alias Terms = array<Total, 4>;

fn to_terms(j: u32, may_be_early: bool) -> Terms {
  let x = ordered_quad(evaluate(0u, quad_start(j)));
  var early = vec4(false);
  var carry = neutral();
  if (may_be_early) { early = j + vec4u(0u, 1u, 2u, 3u) < vec4u(p.first); }
#if CARRIES
  if (early.x && p.continues != 0u) {
    var words = vec4u();
#for w in TOTAL_WORDS
    words[${w}] = atomicLoad(&states[p.carry + ${w}u]);
#end
    carry = from_words(words);
  }
#end
  return Terms(
#for k in 4
    select(to_total(x[${k}]), select(neutral(), carry, j + ${k}u + 1u == p.first), early[${k}]),
#end
  );
}

fn total_of(j: u32, terms: Terms) -> Total {
  let head = heads(j);
  return join(join(join(terms[0], terms[1], !head.y), terms[2], !head.z), terms[3], !head.w);
}

fn quad_total(j: u32) -> Total { return total_of(j, to_terms(j, true)); }

fn finish(j: u32, terms: Terms, before: Total) {
  let head = heads(j);
  var run = before;
  var results = Values();
#for k in 4
  run = select(run, neutral(), head[${k}]);
#if EXCLUSIVE
  results[${k}] = to_value(run);
  run = combine(run, terms[${k}]);
#else
  run = combine(run, terms[${k}]);
  results[${k}] = to_value(run);
#end
#if CARRIES
  if (j + ${k}u + 1u == p.end) {
#for w in TOTAL_WORDS
    atomicStore(&states[4u - p.carry + ${w}u], to_words(run)[${w}]);
#end
  }
#end
#end
  if (quad_start(j) < p.count) { store(0u, quad_start(j), p.count, ordered_quad(results)); }
}

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let tile = take_tile(t, id.x);
#for q in QUADS
  let quad${q} = ${q}u * THREADS + t;
  let j${q} = tile * TILE + 4u * quad${q};
  let terms${q} = to_terms(j${q}, ${q} == 0);
#end
#for q in QUADS
  totals[slot(quad${q})] = total_of(j${q}, terms${q});
#end
  let own = scan_tile(t, tile);
#for q in QUADS
  let before${q} = before_quad(quad${q});
#end
  let earlier = before_tile(t, tile, own);
#for q in QUADS
  finish(j${q}, terms${q}, join(earlier, before${q}, reaches(j${q}, 4u * quad${q} + 1u)));
#end
}
