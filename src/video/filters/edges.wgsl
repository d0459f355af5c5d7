var<uniform> gain: f32;

fn across(xy: vec2u, color: vec4f, step: vec2i) -> vec3f {
  return as_seen(beside(xy, step), color) - as_seen(beside(xy, -step), color);
}

fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  let down = across(xy, color, vec2i(1, 1));
  let up = across(xy, color, vec2i(1, -1));
  let x = 2 * across(xy, color, vec2i(1, 0)) + down + up;
  let y = 2 * across(xy, color, vec2i(0, 1)) + down - up;
  return vec4f(gain * sqrt(x * x + y * y), color.a);
}
