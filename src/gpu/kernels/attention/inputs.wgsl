// Attention's queries, keys and values are arrays 0 to 2, of Loads.
#include gpu/kernels/attention/output.wgsl
const FEATURE_QUADS = ${FEATURE_QUADS}u;
@group(0) @binding(1) var<storage, read> array0: array<Load>;
@group(0) @binding(2) var<storage, read> array1: array<Load>;
@group(0) @binding(3) var<storage, read> array2: array<Load>;
#if BIAS
@group(0) @binding(4) var<storage, read> bias: array<f32>;
#end

// Where the plane starts in each array, and in the bias.
fn starts_of(plane: u32) -> vec4u {
  let item = plane / p.heads;
  let head = plane - item * p.heads;
  let shared_head = head / p.group;
  var starts = vec4u(p.start0 + item * p.step0_0 + head * p.step0_1, p.start1 + item * p.step1_0 + shared_head * p.step1_1,
                     p.start2 + item * p.step2_0 + shared_head * p.step2_1, 0u);
#if BIAS
  starts.w = p.start3 + item * p.step3_0 + head * p.step3_1;
#end
  return starts;
}

// How many keys the queries before `end` see.
fn keys_before(end: u32) -> u32 { return select(p.keys, min(p.keys, end), ${CAUSAL} != 0); }

fn score_of(product: f32, starts: vec4u, query: u32, key: u32) -> f32 {
#if BIAS
  let score = product * bitcast<f32>(p.factor) + bias[starts.w + query * p.step3_2 + key * p.step3_3];
#else
  let score = product * bitcast<f32>(p.factor);
#end
  return pick(from_bits(SIGN | INFINITY), score, key < keys_before(query + 1u));
}
