// What wgx's own filters share. complete.cpp supplies `interlaced`.

// Rows of one field are two apart.
fn row_step() -> i32 { return select(1, 2, interlaced && textureDimensions(source).y > 1); }

// The nearest pixel to that one, in the field of `xy`. `offset` counts that field's rows.
fn beside(xy: vec2u, offset: vec2i) -> vec4f {
  let steps = vec2i(1, row_step());
  let field = vec2i(xy) % steps;
  let last = (vec2i(textureDimensions(source)) - 1 - field) / steps;
  return textureLoad(source, clamp(vec2i(xy) / steps + offset, vec2i(0), last) * steps + field, 0);
}

// Another pixel's colour, in so far as it shows as much as this one.
fn as_seen(other: vec4f, own: vec4f) -> vec3f {
  return select(mix(own.rgb, other.rgb, other.a / own.a), other.rgb, other.a >= own.a);
}

// A weighted mean in which each colour counts by its alpha. If all are invisible, they count alike.
struct Mean { shown: vec4f, plain: vec4f }

fn plus(mean: Mean, color: vec4f, weight: f32) -> Mean {
  return Mean(mean.shown + weight * color.a * vec4f(color.rgb, 1), mean.plain + weight * vec4f(color.rgb, 1));
}

fn color_of(mean: Mean) -> vec4f {
  let sum = select(mean.plain, mean.shown, mean.shown.a > 0);
  return vec4f(sum.rgb / sum.a, mean.shown.a / mean.plain.a);
}
