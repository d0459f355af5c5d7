// A range of a frame's bytes from a texture, a word for each thread. convert.cpp supplies the constants.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
@group(0) @binding(1) var picture: texture_2d<f32>;
@group(0) @binding(2) var original: texture_2d<f32>;
@group(0) @binding(3) var<uniform> first_word: u32;

fn color_at(xy: vec2u) -> vec4f { return saturate(textureLoad(picture, min(xy, size - 1), 0)); }

fn color_of(pixel: u32) -> vec4f {
  let color = color_at(vec2u(pixel % size.x, pixel / size.x));
  return select(color, color.bgra, is_bgr);
}

// The mean colour of the pixels that a chroma sample covers. Some of the input's may have been clipped to the gamut. So
// where the shaders changed none of them, one that was not clipped gives the sample, which then stays as it was.
fn block_color(at: u32) -> vec3f {
  let corner = vec2u(at % chroma_pitch / chroma_step, at / chroma_pitch) << shift;
  let count = 1u << (shift.x + shift.y);
  var sum = vec3f(0);
  var unclipped = vec3f(0);
  var is_unchanged = all(textureDimensions(original) == size);
  for (var k = 0u; k < count; k++) {
    let xy = min(corner + vec2u(k % (1u << shift.x), k >> shift.x), size - 1);
    let color = color_at(xy).rgb;
    sum += color;
    is_unchanged = is_unchanged && all(color == textureLoad(original, xy, 0).rgb);
    if (all(color > vec3f(0)) && all(color < vec3f(1))) { unclipped = color; }
  }
  return select(sum / f32(count), unclipped, is_unchanged && unclipped.r > 0);
}

fn sample_at(at: u32) -> f32 {
  if (planes == 1 || at < starts.y) {
    let color = color_of(at / lanes);
    if (lanes > 2) { return color[at % lanes] * peak; }
    return select(dot(color.rgb, weights), color.a, at % lanes == 1) * span + black;
  }
  if (planes == 4 && at >= starts.w) { return color_of(at - starts.w).a * peak; }
  let is_red = select(at >= starts.z, (at - starts.y) % 2 == 1, chroma_step == 2);
  let color = block_color(at - select(starts.y, starts.z, is_red));
  let differences = (color - dot(color, weights)) / (2 * (1 - weights));
  return select(differences.b, differences.r, is_red) * chroma_span + middle;
}

@compute @workgroup_size(256)
fn main(@builtin(global_invocation_id) id: vec3u) {
  let at = first_word + id.x;
  var word = 0u;
  if (lanes == 4) {
    word = pack4x8unorm(color_of(at));
  } else {
    for (var k = 0u; k < per_word; k++) { word |= u32(min(sample_at(at * per_word + k) + 0.5, peak)) << (k * sample_bits); }
  }
  words[id.x] = word;
}
