// Side 1 of tiles.wgsl, where it is a convolution's input: k runs over (channel, kernel row, kernel column), and n over
// (image, row, column) of the output, with each row filled up to whole quads. No such matrix is ever written.
// Where the kernel is 3 to 8 wide, an item is a whole row of it, whose taps share their loads.
const REACH = ${REACH}u;  // From one output's samples to the next one's.
const SPAN = 3u * REACH + ${WIDTH1}u;

#if HALF
// The words that they lie in.
alias Samples = array<u32, SPAN>;
#else
alias Samples = array<f32, SPAN>;
#end

struct Pixel { image: u32, y: u32, x: u32 }

fn pixel_of(column: u32) -> Pixel {
  let row = column / p.padded_width;
  return Pixel(row / p.out_height, row % p.out_height, column - row * p.padded_width);
}

// Padding is only put in when the item is used, so that nothing waits for the loads before then. An item that is
// all padding, or past the end of k, has an x that is outside.
struct Item1 { samples: Samples, x: u32, at: u32 }

// `start` is where the image lies, and `corner` the first tap's coordinates, which wrap below 0.
fn fetch_patch(start: u32, corner: vec2u, k: u32) -> Item1 {
  let line = k / ${KERNEL_WIDTH}u;
  let channel = line / ${KERNEL_HEIGHT}u;
  let y = corner.y + (line - channel * ${KERNEL_HEIGHT}u) * p.dilation0;
  let x = corner.x + select(k - line * ${KERNEL_WIDTH}u, 0u, ${WIDTH1} > 1) * p.dilation1;
  let at = start + channel * p.channel_step + y * p.step0 + x * p.step1;
#if VECTOR1
  let middle = (at + ${SHARES_TAPS}u) / 4u;
#if HALF
  let v = side1[middle].xxyy;
#if SHARES_TAPS
  let before = side1[middle - 1u].y;
#end
#else
  let v = side1[middle];
#if SHARES_TAPS
  let before = side1[middle - 1u].w;
#end
#end
#if SHARES_TAPS
  let samples = Samples(before, v.x, v.y, v.z, v.w, side1[middle + 1u].x);
#else
  let samples = Samples(v.x, v.y, v.z, v.w);
#end
#else
  let samples = Samples(
#for j in SPAN
    side1[(at + ${j}u * p.spacing * p.step1) >> ${HALF}u],
#end
  );
#end
  return Item1(samples, select(SIGN, x, (y < p.extent0) & (${RAGGED} == 0 || k < p.k)), at);
}

fn sample_of(item: Item1, j: u32) -> f32 {
#if HALF
  return half_at(item.samples[j], select(item.at + j * p.spacing * p.step1, ${SHARES_TAPS}u + j, ${VECTOR1} != 0));
#else
  return item.samples[j];
#end
}

fn item_quad1(item: Item1, w: u32) -> vec4f {
  let j = w + vec4u(0u, 1u, 2u, 3u) * REACH;
  let quad = vec4f(sample_of(item, j.x), sample_of(item, j.y), sample_of(item, j.z), sample_of(item, j.w));
  return select(vec4f(), quad, item.x + j * select(p.spacing, 1u, ${WIDTH1} > 1) < vec4u(p.extent1));
}
