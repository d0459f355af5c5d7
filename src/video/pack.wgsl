// A range of a frame's bytes from a texture, a word for each thread.
@group(0) @binding(0) var<storage, read_write> words: array<u32>;
// The same range of the input, and the picture that was made of it.
@group(0) @binding(1) var<storage> given: array<u32>;
@group(0) @binding(2) var picture: texture_2d<f32>;
@group(0) @binding(3) var original: texture_2d<f32>;
@group(0) @binding(4) var<uniform> first_word: u32;

// Whether the shaders left each pixel of this sample as it was. The sample then stays too, in the gamut or not.
var<private> is_unchanged: bool;

fn color_at(xy: vec2u) -> vec4f {
  let color = textureLoad(picture, xy, 0);
  if (has_same_layout) {
    // Many colours are clipped to a corner of the gamut, and a shader that paints one means just that.
    let is_corner = clips && all((color.rgb == vec3f(0)) | (color.rgb == vec3f(1)));
    is_unchanged = is_unchanged && !is_corner && all(color == textureLoad(original, xy, 0));
  }
  return select(color, saturate(color), clips);
}

fn color_of(pixel: u32) -> vec4f {
  let color = color_at(min(vec2u(pixel % size.x, pixel / size.x), size - 1));
  return select(color, color.bgra, is_bgr);
}

// The weight of the pixel at that offset from a sample's first. A sample in the middle is its pixels' mean. For one on
// the first pixel, this is the filter that undoes unpack.wgsl's lines, so a second pass blurs no chroma.
fn weight_at(offset: i32, pixels: u32, cosited: bool, site: f32) -> f32 {
  let n = f32(pixels);
  if (!cosited) { return select(1 / n, 1 - abs(f32(offset) - site), pixels == 2); }
  let lobe = (n * n - 1) / (6 * n * n);
  let away = f32(abs(offset));
  return (n - away) / (n * n) + select(select(0, -lobe, away == n), 2 * lobe, offset == 0);
}

fn block_color(at: u32) -> vec3f {
  let xy = vec2u(at % chroma_pitch / chroma_step, at / chroma_pitch);
  let field = xy % fields;
  let corner = vec2i((xy / fields) << shift);
  let last = vec2i(size_in(size, field)) - 1;
  let start = select(vec2i(0), -vec2i(block), is_cosited);
  let end = vec2i(block) - vec2i(!is_cosited);
  let site = site_in(field);
  var sum = vec3f(0);
  for (var y = start.y; y <= end.y; y++) {
    for (var x = start.x; x <= end.x; x++) {
      // The ends are mirrors for that filter, and repeat for a mean.
      let wanted = abs(corner + vec2i(x, y));
      let inside = vec2u(select(wanted, max(min(wanted, 2 * last - wanted), vec2i(0)), is_cosited));
      let weight = weight_at(x, block.x, is_cosited.x, site.x) * weight_at(y, block.y, is_cosited.y, site.y);
      sum += weight * color_at(woven(inside, size, field)).rgb;
    }
  }
  return sum;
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
  if (lanes == 4 && per_word == 4) {
    word = pack4x8unorm(color_of(at));
  } else {
    for (var k = 0u; k < per_word; k++) {
      is_unchanged = has_same_layout;
      var level = clamp(sample_at(at * per_word + k) + 0.5, 0, peak);
      if (is_unchanged) { level = sample_in(given[id.x], k); }
      word |= u32(level) << (k * sample_bits);
    }
  }
  words[id.x] = word;
}
