var<uniform> gain: f32;

fn across(xy: vec2u, step: vec2i) -> vec3f { return (texel(source, vec2i(xy) + step) - texel(source, vec2i(xy) - step)).rgb; }

fn pixel(xy: vec2u) -> vec4f {
  let down = across(xy, vec2i(1, 1));
  let up = across(xy, vec2i(1, -1));
  let x = 2 * across(xy, vec2i(1, 0)) + down + up;
  let y = 2 * across(xy, vec2i(0, 1)) + down - up;
  return vec4f(gain * sqrt(x * x + y * y), textureLoad(source, xy, 0).a);
}
