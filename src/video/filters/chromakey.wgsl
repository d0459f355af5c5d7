var<uniform> key: vec3f;
var<uniform> tolerance: f32;
var<uniform> softness: f32;

// Cb and Cr, so that a shadow on the screen changes little.
fn chroma(rgb: vec3f) -> vec2f {
  return (rgb.br - luma(rgb)) / (2 - 2 * vec2f(luma(vec3f(0, 0, 1)), luma(vec3f(1, 0, 0))));
}

fn behind(xy: vec2u) -> vec4f {
  let at = (vec2f(xy) + 0.5) / vec2f(frame.size) * vec2f(textureDimensions(second)) - 0.5;
  var mean = Mean();
  for (var k = 0; k < 4; k++) {
    let corner = floor(at) + vec2f(vec2i(k & 1, k >> 1));
    let weights = 1 - abs(at - corner);
    mean = plus(mean, texel(second, vec2i(corner)), weights.x * weights.y);
  }
  return color_of(mean);
}

fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  let kept = saturate((distance(chroma(color.rgb), chroma(key)) - tolerance) / max(softness, 1e-6));
  return color_of(plus(plus(Mean(), behind(xy), 1 - kept), color, kept));
}
