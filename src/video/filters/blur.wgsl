var<uniform> sigma: f32;
var<uniform> wgx_axis: i32;

fn pixel(xy: vec2u) -> vec4f {
  let along = vec2i(1 - wgx_axis, wgx_axis);
  let spread = max(sigma, 0.01);
  var sum = textureLoad(source, xy, 0);
  var total = 1.0;
  for (var k = 1; k <= i32(4 * spread + 0.5); k++) {
    let weight = exp(-0.5 * f32(k * k) / (spread * spread));
    sum += weight * (texel(source, vec2i(xy) + k * along) + texel(source, vec2i(xy) - k * along));
    total += 2 * weight;
  }
  return sum / total;
}
