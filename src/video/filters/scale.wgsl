var<uniform> wgx_axis: i32;

fn pixel(xy: vec2u) -> vec4f {
  let length = i32(textureDimensions(source)[wgx_axis]);
  let ratio = f32(length) / f32(frame.size[wgx_axis]);
  let middle = (f32(xy[wgx_axis]) + 0.5) * ratio - 0.5;
  let reach = max(ratio, 1);
  var at = vec2i(xy);
  var sum = vec4f(0);
  var total = 0.0;
  for (var k = max(i32(ceil(middle - reach)), 0); k <= min(i32(middle + reach), length - 1); k++) {
    let weight = max(reach - abs(f32(k) - middle), 0);
    at[wgx_axis] = k;
    sum += weight * textureLoad(source, at, 0);
    total += weight;
  }
  return sum / total;
}
