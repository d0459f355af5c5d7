// A convolution with few filters whose rows are long, as in audio. A workgroup makes a stretch of one row of the
// output. A thread has three quads, an odd number that spreads its reads over the banks, and slides along the samples.
#include gpu/kernels/value.wgsl
#include gpu/kernels/product/tail.wgsl
alias T = f32;
#for s in 2
#include gpu/kernels/product/elements.wgsl
#end
const THREADS = ${THREADS}u;
const TAPS = 4u * THREADS;  // At a turn.

var<workgroup> samples: array<vec4f, 4u * THREADS>;
var<workgroup> taps: array<vec4f, THREADS>;

@compute @workgroup_size(THREADS)
fn main(@builtin(workgroup_id) id: vec3u, @builtin(num_workgroups) grid: vec3u, @builtin(local_invocation_index) thread_index: u32) {
  let t = thread_index % THREADS;
  let number = group_number(id, grid);
  let out_row = number / p.stretches;
  if (out_row >= p.out_rows) { return; }
  let left = (number - out_row * p.stretches) * 12u * THREADS;
  let plane = out_row / p.out_height / p.filters;
  let start = p.start + plane / p.groups * p.image_step + plane % p.groups * p.group_step;
  let weights = p.weight_start + plane % p.groups * p.weight_step0 + out_row / p.out_height % p.filters * p.weight_step1;
  var totals = array<vec4f, 3>();

  for (var line = 0u; line < p.channels * p.taps0; line++) {
    let channel = line / p.taps0;
    let y = out_row % p.out_height * p.stride_of0 + line % p.taps0 * p.dilation0 - p.before0;
    for (var first = 0u; first < p.taps1; first += TAPS) {
      workgroupBarrier();
#for q in 4
      {
        let x = left + first + 4u * (${q}u * THREADS + t) - p.before1 + vec4u(0u, 1u, 2u, 3u);
        let at = start + channel * p.channel_step + y * p.step0 + x * p.step1;
        let inside = (x < vec4u(p.extent1)) & vec4(y < p.extent0);
        samples[${q}u * THREADS + t] = select(vec4f(), vec4f(get0(at.x), get0(at.y), get0(at.z), get0(at.w)), inside);
      }
#end
      let at = weights + channel * p.weight_step2 + line % p.taps0 * p.weight_step3 + (first + 4u * t + vec4u(0u, 1u, 2u, 3u)) * p.weight_step4;
      taps[t] = vec4f(get1(at.x), get1(at.y), get1(at.z), get1(at.w));
      workgroupBarrier();

      let count = min(TAPS, p.taps1 - first);
      var part = array<vec4f, 3>(vec4f(), vec4f(), vec4f());
      for (var quad = 0u; 4u * quad < count; quad += 4u) {
#for q in 7
        let v${q} = samples[3u * t + quad + ${q}u];
#end
        let x = array(
#for q in 7
          v${q}.x, v${q}.y, v${q}.z, v${q}.w,
#end
        );
#for q in 4
        let w${q} = taps[quad + ${q}u];
#for k in 4
        // A tap past the end cannot just be 0, which would make NaN of an infinite sample.
        if (4u * (quad + ${q}u) + ${k}u < count) {
#for o in 3
          {
            const i = 4u * (${q}u + ${o}u) + ${k}u;
            part[${o}] = fma(vec4f(w${q}[${k}]), vec4f(x[i], x[i + 1u], x[i + 2u], x[i + 3u]), part[${o}]);
          }
#end
        }
#end
#end
      }
#for o in 3
      totals[${o}] += part[${o}];
#end
    }
  }
#for o in 3
  if (left + 12u * t + 4u * ${o}u < p.width) { finish(spot_of(out_row, left + 12u * t + 4u * ${o}u), totals[${o}]); }
#end
}
