// What pack.wgsl and unpack.wgsl share. convert.cpp supplies the constants.

fn sample_in(word: u32, at: u32) -> f32 { return f32(extractBits(word, at % per_word * sample_bits, sample_bits)); }

// Along y, an interlaced frame is two pictures, each with rows of chroma of its own.
const fields = vec2u(1, select(1u, 2u, is_interlaced && shift.y > 0));

// How many of so many rows and columns belong to the picture that `field` numbers.
fn size_in(whole: vec2u, field: vec2u) -> vec2u { return max((whole + fields - 1 - field) / fields, vec2u(1)); }

// From a place in that picture to one in the frame.
fn woven(xy: vec2u, whole: vec2u, field: vec2u) -> vec2u {
  return min(min(xy, size_in(whole, field) - 1) * fields + field, whole - 1);
}

const block = vec2u(1) << shift;
const chroma_size = (size + block - 1) >> shift;

// Where a chroma sample lies, from its first pixel. In a field that is not the middle, but it only matters for a new size.
fn site_in(field: vec2u) -> vec2f {
  let centre = vec2f(block - 1) / 2 + select(vec2f(0), vec2f(field) / 2 - 0.25, (fields > vec2u(1)) & vec2(resizes));
  return select(centre, vec2f(0), is_cosited);
}
