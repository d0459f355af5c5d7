// Integer division and powers. Signed `/` and `%` have been wrong on some drivers, so only unsigned ones are used.

fn size_of(a: i32) -> u32 { return select(bitcast<u32>(a), 0u - bitcast<u32>(a), a < 0); }

fn floor_divide_u32(a: u32, b: u32) -> u32 { return select(a / max(b, 1u), 0u, b == 0u); }

fn remainder_u32(a: u32, b: u32) -> u32 { return a % max(b, 1u); }

fn floor_divide_i32(a: i32, b: i32) -> i32 {
  let quotient = floor_divide_u32(size_of(a), size_of(b));
  let inexact = u32(remainder_u32(size_of(a), size_of(b)) != 0u);
  return bitcast<i32>(select(quotient, 0u - quotient - inexact, (a ^ b) < 0));
}

fn remainder_i32(a: i32, b: i32) -> i32 { return select(a - floor_divide_i32(a, b) * b, 0, b == 0); }

fn pow_u32(a: u32, b: u32) -> u32 {
  var result = 1u;
  var power = a;
  for (var left = b; left != 0u; left >>= 1u) {
    result *= select(1u, power, (left & 1u) != 0u);
    power *= power;
  }
  return result;
}

// A negative power truncates: it is 0 unless the base is 1 or -1.
fn pow_i32(a: i32, b: i32) -> i32 {
  return select(bitcast<i32>(pow_u32(bitcast<u32>(a), size_of(b))), 0, (b < 0) & (size_of(a) != 1u));
}

// The upper word of a * b.
fn high_product(a: u32, b: u32) -> u32 {
  let cross = (a >> 16u) * (b & 0xffffu) + (((a & 0xffffu) * (b & 0xffffu)) >> 16u);
  let other = (a & 0xffffu) * (b >> 16u) + (cross & 0xffffu);
  return (a >> 16u) * (b >> 16u) + (cross >> 16u) + (other >> 16u);
}
