// A band of a frame's rows, from its bytes into a texture.
@group(0) @binding(0) var<storage> plane0: array<u32>;
@group(0) @binding(1) var<storage> plane1: array<u32>;
@group(0) @binding(2) var<storage> plane2: array<u32>;
@group(0) @binding(3) var<storage> plane3: array<u32>;
@group(0) @binding(4) var picture: Picture;

struct Band {
  starts: vec4u,  // The sample at which each plane would start in its binding, which may be before that.
  first_row: u32,
}
@group(0) @binding(5) var<uniform> band: Band;

fn lane(at: u32) -> f32 { return (sample_in(plane0[at / per_word], at) - black) / span; }

fn chroma_at(xy: vec2i, field: vec2u) -> vec2f {
  let own = woven(vec2u(max(xy, vec2i(0))), chroma_size, field);
  let ats = band.starts + own.y * chroma_pitch + own.x * chroma_step;
  return vec2f(sample_in(plane1[ats.y / per_word], ats.y), sample_in(plane2[ats.z / per_word], ats.z));
}

// A line leads from each sample to the next. But at the same size, one in the middle of its pixels holds for them all, so
// that their mean gives it back.
fn chroma_of(xy: vec2u) -> vec2f {
  const has_lines = is_cosited | (vec2(resizes) & (shift > vec2u(0)));
  let field = xy % fields;
  let at = (vec2f(xy / fields) - select(vec2f(0), site_in(field), has_lines)) / vec2f(block);
  let first = vec2i(floor(at));
  var rows = array<vec2f, 2>();
  for (var k = 0; k <= i32(has_lines.y); k++) {
    rows[k] = chroma_at(first + vec2i(0, k), field);
    if (has_lines.x) { rows[k] = mix(rows[k], chroma_at(first + vec2i(1, k), field), fract(at.x)); }
  }
  return (select(rows[0], mix(rows[0], rows[1], fract(at.y)), has_lines.y) - middle) / chroma_span;
}

fn color_at(xy: vec2u) -> vec4f {
  let at = band.starts.x + (xy.y * size.x + xy.x) * lanes;
  if (lanes > 2) {
    let rgb = vec3f(lane(at), lane(at + 1), lane(at + 2));
    if (lanes == 3) { return vec4f(rgb, 1); }
    return vec4f(select(rgb, rgb.bgr, is_bgr), lane(at + 3));
  }
  let y = lane(at);
  if (lanes == 2) { return vec4f(y, y, y, lane(at + 1)); }
  if (planes == 1) { return vec4f(y, y, y, 1); }

  let chroma = chroma_of(xy);
  let r = y + 2 * (1 - weights.r) * chroma.y;
  let b = y + 2 * (1 - weights.b) * chroma.x;
  let rgb = vec3f(r, (y - weights.r * r - weights.b * b) / weights.g, b);
  if (planes == 3) { return vec4f(rgb, 1); }
  let alpha = band.starts.w + xy.y * size.x + xy.x;
  return vec4f(rgb, sample_in(plane3[alpha / per_word], alpha) / peak);
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let xy = vec2u(id.x, band.first_row + id.y);
  textureStore(picture, xy, color_at(xy));
}
