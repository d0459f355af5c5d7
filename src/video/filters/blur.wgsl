var<uniform> sigma: f32;
var<uniform> wgx_axis: i32;

fn pixel(xy: vec2u) -> vec4f {
  let along = vec2i(1 - wgx_axis, wgx_axis);
  let spread = max(sigma, 0.01) / f32(select(1, row_step(), wgx_axis == 1));
  var mean = plus(Mean(), textureLoad(source, xy, 0), 1);
  for (var k = 1; k <= i32(4 * spread + 0.5); k++) {
    let weight = exp(-0.5 * f32(k * k) / (spread * spread));
    mean = plus(plus(mean, beside(xy, k * along), weight), beside(xy, -k * along), weight);
  }
  return color_of(mean);
}
