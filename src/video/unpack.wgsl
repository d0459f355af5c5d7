// A band of a frame's rows, from its bytes into a texture. convert.cpp supplies the constants.
@group(0) @binding(0) var<storage> plane0: array<u32>;
@group(0) @binding(1) var<storage> plane1: array<u32>;
@group(0) @binding(2) var<storage> plane2: array<u32>;
@group(0) @binding(3) var<storage> plane3: array<u32>;
@group(0) @binding(4) var picture: texture_storage_2d<rgba8unorm, write>;

struct Band {
  starts: vec4u,  // The sample at which the band starts in each binding.
  first_row: u32,
  rows: u32,
}
@group(0) @binding(5) var<uniform> band: Band;

fn sample_in(word: u32, at: u32) -> f32 { return f32(extractBits(word, at % per_word * sample_bits, sample_bits)); }

fn lane(at: u32) -> f32 { return (sample_in(plane0[at / per_word], at) - black) / span; }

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

  // Each pixel takes the chroma sample that covers it, so that their mean gives that sample back.
  let block = xy >> shift;
  let ats = band.starts + block.y * chroma_pitch + block.x * chroma_step;
  let cb = (sample_in(plane1[ats.y / per_word], ats.y) - middle) / chroma_span;
  let cr = (sample_in(plane2[ats.z / per_word], ats.z) - middle) / chroma_span;
  let r = y + 2 * (1 - weights.r) * cr;
  let b = y + 2 * (1 - weights.b) * cb;
  let rgb = vec3f(r, (y - weights.r * r - weights.b * b) / weights.g, b);
  if (planes == 3) { return vec4f(rgb, 1); }
  return vec4f(rgb, sample_in(plane3[ats.w / per_word], ats.w) / peak);
}

@compute @workgroup_size(32, 8)
fn main(@builtin(global_invocation_id) id: vec3u) {
  if (id.x < size.x && id.y < band.rows) { textureStore(picture, vec2u(id.x, band.first_row + id.y), color_at(id.xy)); }
}
