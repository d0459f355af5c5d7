// A convolution with few filters to a group, such as a depthwise one or an image filter; or a max pool. A thread makes
// a quad in each of ROWS rows for FILTERS filters, and they share what it loads. Each turn takes a block of
// TAPS0 by TAPS1 taps, which is all of a small kernel.
#include gpu/kernels/reduce/total.wgsl
#include gpu/kernels/product/tail.wgsl
alias T = f32;
#for s in SIDES
#include gpu/kernels/product/elements.wgsl
#end
// Along each axis: how many samples lie between neighbouring outputs, and between neighbouring taps.
const REACH = vec2u(${REACH0}u, ${REACH1}u);
const DILATION = ${DILATION}u;
const GAP = ${GAP}u;  // Between the columns of a quad.

#if EXTREME
alias Sample = u32;
fn sample(at: u32, inside: bool) -> u32 { return to_total(pick(from_bits(SIGN | INFINITY), get0(at), inside)); }
fn take(total: vec4u, samples: vec4u, weight: f32) -> vec4u { return max(total, samples); }
fn result(total: vec4u) -> vec4f { return vec4f(to_value(total.x), to_value(total.y), to_value(total.z), to_value(total.w)); }
fn get1(at: u32) -> f32 { return 0.0; }
#else
alias Sample = f32;
fn sample(at: u32, inside: bool) -> f32 { return select(0.0, get0(at), inside); }
fn take(total: vec4f, samples: vec4f, weight: f32) -> vec4f { return fma(vec4f(weight), samples, total); }
fn result(total: vec4f) -> vec4f { return total; }
#end

alias Line = array<Sample, ${SPAN1}>;

// Coordinates wrap below 0. Taps either share one run of samples, or have four each.
fn line_at(start: u32, y: u32, first: u32) -> Line {
#for j in SPAN1
#if SHARES_TAPS
  let x${j} = first + ${j}u;
#else
  let x${j} = first + ${j}u % 4u * GAP * p.stride_of1 + ${j}u / 4u * p.dilation1;
#end
#end
  return Line(
#for j in SPAN1
    sample(start + y * p.step0 + x${j} * select(p.step1, 1u, ${DENSE_ROWS} != 0), (y < p.extent0) & (x${j} < p.extent1)),
#end
  );
}

@compute @workgroup_size(${THREADS})
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) t: u32) {
  let thread = group_number(id, grid) * ${THREADS}u + t;
  if (thread >= p.threads) { return; }
  let strip = thread / p.quads_across;
  let across = thread - strip * p.quads_across;
  let column = across / GAP * 4u * GAP + across % GAP;
  let block = strip / p.strips;
  let row = ${ROWS}u * (strip - block * p.strips);
  let plane = block / p.filter_blocks;
  let first_filter = ${FILTERS}u * (block - plane * p.filter_blocks);
  let image = plane / p.groups;
  let group = plane - image * p.groups;
  let start = p.start + image * p.image_step + group * p.group_step;
  let weights = p.weight_start + group * p.weight_step0 + first_filter * p.weight_step1;
#for f in FILTERS
#for r in ROWS
  var total${f}_${r} = vec4<Sample>();
#end
#end

#if LOOPS
  for (var channel = 0u; channel < p.channels; channel++) {
  for (var tap_y = 0u; tap_y < p.taps0; tap_y += ${TAPS0}u) {
  for (var tap_x = 0u; tap_x < p.taps1; tap_x += ${TAPS1}u) {
#else
  const channel = 0u;
  const tap_y = 0u;
  const tap_x = 0u;
#end
    let corner = vec2u(row * p.stride_of0 + tap_y * p.dilation0 - p.before0, column * p.stride_of1 + tap_x * p.dilation1 - p.before1);
#for f in FILTERS
    let weights${f} = array(
#for a in TAPS0
#for b in TAPS1
      get1(weights + ${f}u * p.weight_step1 + channel * p.weight_step2 + (tap_y + ${a}u) * p.weight_step3 + (tap_x + ${b}u) * p.weight_step4),
#end
#end
    );
#end
    let lines = array(
#for i in SPAN0
      line_at(start + channel * p.channel_step, corner.x + ${i}u * p.spacing, corner.y),
#end
    );
#for r in ROWS
#for a in TAPS0
#for b in TAPS1
    {
      const first = ${b}u * DILATION;
      let line = lines[${r}u * REACH.x + ${a}u];
      let samples = vec4(line[first], line[first + REACH.y], line[first + 2u * REACH.y], line[first + 3u * REACH.y]);
#for f in FILTERS
      total${f}_${r} = take(total${f}_${r}, samples, weights${f}[${a}u * ${TAPS1}u + ${b}u]);
#end
    }
#end
#end
#end
#if LOOPS
  }}}
#end

#for f in FILTERS
#for r in ROWS
  if (first_filter + ${f}u < p.filters && row + ${r}u < p.out_height && column < p.width) {
    finish(spot_of((plane * p.filters + first_filter + ${f}u) * p.out_height + row + ${r}u, column), result(total${f}_${r}));
  }
#end
#end
}
