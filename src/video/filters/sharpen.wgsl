var<uniform> amount: f32;

fn pixel(xy: vec2u) -> vec4f {
  let at = vec2i(xy);
  let color = textureLoad(source, xy, 0);
  let around = texel(source, at + vec2i(1, 0)) + texel(source, at - vec2i(1, 0)) +
               texel(source, at + vec2i(0, 1)) + texel(source, at - vec2i(0, 1));
  return vec4f(color.rgb + amount * (4 * color.rgb - around.rgb), color.a);
}
