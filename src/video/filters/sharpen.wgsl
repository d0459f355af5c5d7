var<uniform> amount: f32;

fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  let around = as_seen(beside(xy, vec2i(1, 0)), color) + as_seen(beside(xy, vec2i(-1, 0)), color) +
               as_seen(beside(xy, vec2i(0, 1)), color) + as_seen(beside(xy, vec2i(0, -1)), color);
  return vec4f(color.rgb + amount * (4 * color.rgb - around), color.a);
}
