// 64-bit integers. Every 64-bit value is a vec2u with its low word first, on every adapter. Where the adapter has
// 64-bit types, the functions of math/native/ take the place of some that are here.

fn add_u64(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x + b.x, a.y + b.y + u32(a.x + b.x < a.x)); }

fn subtract_u64(a: vec2u, b: vec2u) -> vec2u { return vec2u(a.x - b.x, a.y - b.y - u32(a.x < b.x)); }

fn negate_u64(a: vec2u) -> vec2u { return subtract_u64(vec2u(), a); }

fn negate_if(a: vec2u, condition: bool) -> vec2u { return select(a, negate_u64(a), condition); }

fn full_product(a: u32, b: u32) -> vec2u { return vec2u(a * b, high_product(a, b)); }

fn multiply_u64(a: vec2u, b: vec2u) -> vec2u { return full_product(a.x, b.x) + vec2u(0u, a.x * b.y + a.y * b.x); }

// For n below 64.
fn shift_up(a: vec2u, n: u32) -> vec2u {
  let near = vec2u(a.x << (n & 31u), (a.y << (n & 31u)) | ((a.x >> 1u) >> (~n & 31u)));
  return select(near, vec2u(0u, near.x), n >= 32u);
}

fn shift_down(a: vec2u, n: u32) -> vec2u {
  let near = vec2u((a.x >> (n & 31u)) | ((a.y << 1u) << (~n & 31u)), a.y >> (n & 31u));
  return select(near, vec2u(near.y, 0u), n >= 32u);
}

// 63 for 0.
fn leading_zeros(a: vec2u) -> u32 { return countLeadingZeros(select(a.y, a.x | 1u, a.y == 0u)) + select(0u, 32u, a.y == 0u); }

fn less_u64(a: vec2u, b: vec2u) -> bool { return (a.y < b.y) | ((a.y == b.y) & (a.x < b.x)); }

fn less_i64(a: vec2u, b: vec2u) -> bool { return less_u64(sort_key_i64(a), sort_key_i64(b)); }

fn extend_u32(a: u32) -> vec2u { return vec2u(a, 0u); }

fn extend_i32(a: i32) -> vec2u { return bitcast<vec2u>(vec2i(a, a >> 31u)); }

fn size_u64(a: vec2u) -> vec2u { return a; }

fn size_i64(a: vec2u) -> vec2u { return negate_if(a, a.y >= SIGN); }

fn sign_u64(a: vec2u) -> vec2u { return vec2u(u32(any(a != vec2u())), 0u); }

fn sign_i64(a: vec2u) -> vec2u { return select(sign_u64(a), ~vec2u(), a.y >= SIGN); }

fn left_shift_u64(a: vec2u, n: vec2u) -> vec2u { return select(vec2u(), shift_up(a, n.x & 63u), (n.y == 0u) & (n.x < 64u)); }

fn right_shift_u64(a: vec2u, n: vec2u) -> vec2u { return select(vec2u(), shift_down(a, n.x & 63u), (n.y == 0u) & (n.x < 64u)); }

fn right_shift_i64(a: vec2u, n: vec2u) -> vec2u {
  let fill = vec2u(0u - (a.y >> 31u));
  return right_shift_u64(a ^ fill, n) ^ fill;
}

// For a b that is not 0.
fn quotient_u64(a: vec2u, b: vec2u) -> vec2u {
  if ((a.y | b.y) == 0u) { return vec2u(a.x / b.x, 0u); }
  var rest = a;
  var quotient = vec2u();
  for (var place = i32(leading_zeros(b)) - i32(leading_zeros(a)); place >= 0; place--) {
    let part = shift_up(b, u32(place));
    let goes = !less_u64(rest, part);
    rest = subtract_u64(rest, select(vec2u(), part, goes));
    quotient = shift_up(quotient, 1u) | vec2u(u32(goes), 0u);
  }
  return quotient;
}

fn floor_divide_u64(a: vec2u, b: vec2u) -> vec2u {
  let by_zero = all(b == vec2u());
  return select(quotient_u64(a, b | vec2u(u32(by_zero), 0u)), vec2u(), by_zero);
}

fn floor_divide_i64(a: vec2u, b: vec2u) -> vec2u {
  // For opposite signs, the floor is ~((|a| - 1) / |b|).
  let opposite = ((a.y ^ b.y) >= SIGN) & any(a != vec2u()) & any(b != vec2u());
  let quotient = floor_divide_u64(subtract_u64(size_i64(a), vec2u(u32(opposite), 0u)), size_i64(b));
  return select(quotient, ~quotient, opposite);
}

fn left_over(a: vec2u, b: vec2u, quotient: vec2u) -> vec2u {
  return select(subtract_u64(a, multiply_u64(quotient, b)), vec2u(), all(b == vec2u()));
}

fn remainder_u64(a: vec2u, b: vec2u) -> vec2u { return left_over(a, b, floor_divide_u64(a, b)); }

fn remainder_i64(a: vec2u, b: vec2u) -> vec2u { return left_over(a, b, floor_divide_i64(a, b)); }

fn pow_u64(a: vec2u, b: vec2u) -> vec2u {
  var result = vec2u(1u, 0u);
  var power = a;
  for (var left = b; any(left != vec2u()); left = shift_down(left, 1u)) {
    result = select(result, multiply_u64(result, power), (left.x & 1u) != 0u);
    power = multiply_u64(power, power);
  }
  return result;
}

// A negative power truncates: it is 0 unless the base is 1 or -1.
fn pow_i64(a: vec2u, b: vec2u) -> vec2u {
  return select(pow_u64(a, size_i64(b)), vec2u(), (b.y >= SIGN) & any(size_i64(a) != vec2u(1u, 0u)));
}
