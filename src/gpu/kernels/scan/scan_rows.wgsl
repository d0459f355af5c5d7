// A scan along the last axis. All rows are scanned as one sequence, so their number and length do not matter.
// The elements are j = p.first to p.end, and those before keep quads aligned in reverse. Where the input is larger
// than a binding, those up to p.carried_to get the total that the dispatch before has left.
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
  let early = vec4(may_be_early) & (j + vec4u(0u, 1u, 2u, 3u) < vec4u(p.first));
  return Terms(
#for k in 4
    select(to_total(x[${k}]), neutral(), early[${k}]),
#end
  );
}

// The running totals before each element of a quad, and after the last.
alias Runs = array<Total, 5>;

fn runs_of(j: u32, terms: Terms) -> Runs {
  let head = heads(j);
  var runs = Runs();
  runs[0] = neutral();
#for k in 4
  runs[${k} + 1] = combine(select(runs[${k}], neutral(), head[${k}]), terms[${k}]);
#end
  return runs;
}

fn quad_total(j: u32) -> Total { return runs_of(j, to_terms(j, true))[4]; }

// How many elements from j on belong to a row that has started before it.
fn rest_of_row(j: u32) -> u32 { return select(p.length - since(j), 0u, since(j) == 0u); }

// Puts `before` in front of those that are among the `rest`, which is counted from `first` elements before the quad.
fn runs_after(before: Before, runs: Runs, first: u32, rest: u32) -> Runs {
  return Runs(
#for k in 5
    select(runs[${k}], after(before, runs[${k}]), ${HAS_ROWS} == 0 || first + max(${k}u, 1u) <= rest),
#end
  );
}

fn carry_in() -> Total {
  var words = vec4u();
#for w in TOTAL_WORDS
  words[${w}] = atomicLoad(&states[p.carry + ${w}u]);
#end
  return from_words(words);
}

fn carried(carry: Total, j: u32, run: Total) -> Total {
#if CARRIES
  return select(run, combine(carry, run), j < p.carried_to);
#else
  return run;
#end
}

fn finish(j: u32, runs: Runs, carry: Total) {
  var results = Values();
#for k in 4
#if EXCLUSIVE
  results[${k}] = to_value(carried(carry, j + ${k}u, select(runs[${k}], neutral(), heads(j)[${k}])));
#else
  results[${k}] = to_value(carried(carry, j + ${k}u, runs[${k} + 1]));
#end
#if CARRIES
  if (j + ${k}u + 1u == p.end) {
#for w in TOTAL_WORDS
    atomicStore(&states[4u - p.carry + ${w}u], to_words(carried(carry, j + ${k}u, runs[${k} + 1]))[${w}]);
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
  let runs${q} = runs_of(j${q}, terms${q});
  totals[slot(quad${q})] = runs${q}[4];
#end
  publish_tile(t, tile, scan_tile(t, tile));
#for q in QUADS
  let in_tile${q} = runs_after(before_quad(j${q}, quad${q}), runs${q}, 0u, rest_of_row(j${q}));
#end
  let earlier = before_tile(t, tile);
  let rest = rest_of_row(tile * TILE);
#if CARRIES
  let carry = carry_in();
#else
  let carry = neutral();
#end
#for q in QUADS
  finish(j${q}, runs_after(earlier, in_tile${q}, 4u * quad${q}, rest), carry);
#end
}
