// Philox4x32-10 (Salmon, Moraes, Dror and Shaw, 2011). Element n is word n % 4 of the block whose counter is n / 4.
// src/cpu/lanes_random.hpp does the same on the CPU.

fn philox_round(c: vec4u, key: vec2u) -> vec4u {
  return vec4u(high_product(0xcd9e8d57u, c.z) ^ c.y ^ key.x, 0xcd9e8d57u * c.z,
               high_product(0xd2511f53u, c.x) ^ c.w ^ key.y, 0xd2511f53u * c.x);
}

// The pair of words that element `number` lies in. 64-bit numbers have their low word first.
fn random_pair(number: vec2u, seed: vec2u) -> vec2u {
  var block = vec4u((number.x >> 2u) | (number.y << 30u), number.y >> 2u, 0u, 0u);
  for (var i = 0u; i < 10u; i += 2u) {
    block = philox_round(block, seed + i * vec2u(0x9e3779b9u, 0xbb67ae85u));
    block = philox_round(block, seed + (i + 1u) * vec2u(0x9e3779b9u, 0xbb67ae85u));
  }
  return select(block.xy, block.zw, (number.x & 2u) != 0u);
}

fn random_word(number: vec2u, seed: vec2u) -> u32 {
  let pair = random_pair(number, seed);
  return select(pair.x, pair.y, (number.x & 1u) != 0u);
}

fn uniform_f32(number: vec2u, seed: vec2u) -> f32 { return keep(f32(random_word(number, seed) >> 8u) * 0x1p-24f); }

// Box and Muller's transform of the pair. The logarithm's argument is never 0.
fn normal_f32(number: vec2u, seed: vec2u) -> f32 {
  let pair = random_pair(number, seed) >> vec2u(8u);
  let radius = sqrt_f32(-2.0 * log_f32(f32(pair.x + 1u) * 0x1p-24f));
  let quarters = (pair.y + 0x200000u) >> 22u;
  let rest = f32(i32(pair.y) - i32(quarters << 22u)) * (1.5707963267948966 * 0x1p-22);
  return keep(radius * sine(Angle(rest, quarters + 1u - (number.x & 1u))));
}
