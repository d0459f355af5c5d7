var<uniform> decay: f32;

fn pixel(xy: vec2u) -> vec4f {
  let now = textureLoad(source, xy, 0);
  let before = textureLoad(feedback, xy, 0);
  let shown = max(vec4f(now.rgb, 1) * now.a, decay * vec4f(before.rgb, 1) * before.a);
  return select(max(now, decay * before), vec4f(shown.rgb / shown.a, shown.a), shown.a > 0);
}
