var<uniform> gain: f32;

fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  return vec4f(gain * abs(color.rgb - as_seen(textureLoad(previous, xy, 0), color)), color.a);
}
