var<uniform> wgx_axis: i32;

fn pixel(xy: vec2u) -> vec4f {
  let length = i32(textureDimensions(source)[wgx_axis]);
  let ratio = f32(length) / f32(frame.size[wgx_axis]);
  let middle = (f32(xy[wgx_axis]) + 0.5) * ratio - 0.5;
  let step = select(1, row_step(), wgx_axis == 1);
  let reach = max(ratio, 1) * f32(step);
  let first = max(i32(ceil(middle - reach)), 0);
  var at = vec2i(xy);
  var mean = Mean();
  for (var k = first + ((first + at[wgx_axis]) & (step - 1)); k <= min(i32(middle + reach), length - 1); k += step) {
    at[wgx_axis] = k;
    mean = plus(mean, textureLoad(source, at, 0), max(reach - abs(f32(k) - middle), 0));
  }
  return color_of(mean);
}
