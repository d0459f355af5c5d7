// In place of total.wgsl, for up to four sums, minima and maxima of 32 bits. Each has a word of the Total, which is that
// of total.wgsl.
#include gpu/kernels/value.wgsl

#for j in SEVERAL
#if RESULT${j}
@group(0) @binding(${RESULT${j}}) var<storage, read_write> out${j}: array<u32>;
#end
#end

alias Total = vec4u;
fn to_words(total: Total) -> vec4u { return total; }
fn from_words(words: vec4u) -> Total { return words; }

fn to_key(x: Value, flip: u32) -> u32 { return select(rank_of(x) ^ flip, ~0u, is_not_number(x)); }

fn from_key(key: u32, flip: u32) -> u32 {
#if FLOAT
  return select(key ^ flip ^ TOP_BIT, ~(key ^ flip), (key ^ flip) < TOP_BIT);
#else
  return key ^ flip ^ (${SIGNED}u * TOP_BIT);
#end
}

fn to_total(x: Values) -> Total {
  var total = Total();
#for j in SEVERAL
#if ADDS${j}
  total[${j}] = bitcast<u32>(x[${j}]);
#else
  total[${j}] = to_key(x[${j}], ${IS_MIN${j}}u * 0xffffffffu);
#end
#end
  return total;
}

fn combine(a: Total, b: Total) -> Total {
  var total = Total();
#for j in SEVERAL
#if ADDS${j}
  total[${j}] = bitcast<u32>(plus(bitcast<Value>(a[${j}]), bitcast<Value>(b[${j}])));
#else
  total[${j}] = max(a[${j}], b[${j}]);
#end
#end
  return total;
}

fn put_each(at: u32, total: Total) {
#for j in SEVERAL
#if ADDS${j}
  let result${j} = total[${j}];
#else
  let result${j} = from_key(total[${j}], ${IS_MIN${j}}u * 0xffffffffu);
#end
#if RESULT${j}
  out${j}[at] = result${j};
#else
  out[at] = result${j};
#end
#end
}
