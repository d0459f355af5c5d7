fn pixel(xy: vec2u) -> vec4f {
  let color = textureLoad(source, xy, 0);
  return vec4f(vec3f(luma(color.rgb)), color.a);
}
