var<uniform> key: vec3f;
var<uniform> tolerance: f32;
var<uniform> softness: f32;

// Cb and Cr, so that a shadow on the screen changes little.
fn chroma(rgb: vec3f) -> vec2f {
  return (rgb.br - luma(rgb)) / (2 - 2 * vec2f(luma(vec3f(0, 0, 1)), luma(vec3f(1, 0, 0))));
}

fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  let behind = textureSampleLevel(second, bilinear, (vec2f(xy) + 0.5) / vec2f(frame.size), 0);
  let kept = saturate((distance(chroma(color.rgb), chroma(key)) - tolerance) / max(softness, 1e-6));
  return mix(behind, color, kept);
}
