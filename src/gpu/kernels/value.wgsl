// The lane that a kernel works in: a Value, four Values, and a Word, which is an unsigned integer as wide as a Value.
#if LONG
alias Value = vec2u;
alias Values = array<vec2u, 4>;
alias Word = vec2u;
const TOP_BIT = vec2u(0u, SIGN);
fn word_from(low: u32, high: u32) -> Word { return vec2u(low, high); }
fn is_below(a: Word, b: Word) -> bool { return less_u64(a, b); }
fn is_same(a: Word, b: Word) -> bool { return all(a == b); }
#if FLOAT
fn plus(a: Value, b: Value) -> Value { return add_f64(a, b); }
fn is_not_number(x: Value) -> bool { return is_nan64(x); }
fn order_of(x: Value) -> Word { return float_order64(x); }
fn rank_of(x: Value) -> Word { return float_rank64(x); }
#else
fn plus(a: Value, b: Value) -> Value { return add_u64(a, b); }
fn times(a: Value, b: Value) -> Value { return multiply_u64(a, b); }
#end
#else
#if FLOAT
alias Value = f32;
fn plus(a: Value, b: Value) -> Value { return keep(a + b); }  // In this order, so that two copies of the code give the same bits.
fn is_not_number(x: Value) -> bool { return is_nan(x); }
fn order_of(x: Value) -> Word { return float_order(bits(x)); }
fn rank_of(x: Value) -> Word { return float_rank(x); }
#else
#if SIGNED
alias Value = i32;
#else
alias Value = u32;
#end
fn plus(a: Value, b: Value) -> Value { return a + b; }
fn times(a: Value, b: Value) -> Value { return a * b; }
#end
alias Values = vec4<Value>;
alias Word = u32;
const TOP_BIT = SIGN;
fn word_from(low: u32, high: u32) -> Word { return low; }
fn is_below(a: Word, b: Word) -> bool { return a < b; }
fn is_same(a: Word, b: Word) -> bool { return a == b; }
#end

// Unsigned keys that are ordered as the values are. In order_of -0 ties with 0, and in rank_of it is below.
#if FLOAT
#else
fn is_not_number(x: Value) -> bool { return false; }
fn order_of(x: Value) -> Word { return bitcast<Word>(x) ^ (${SIGNED}u * TOP_BIT); }
fn rank_of(x: Value) -> Word { return order_of(x); }
#end
