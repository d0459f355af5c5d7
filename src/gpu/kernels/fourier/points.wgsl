// Transforms of a power of two points, in registers. Those of 8 and 16 need a LENGTH that they divide.
fn points2(v: array<Number, 2>) -> array<Number, 2> { return array(sum_of(v[0], v[1]), difference_of(v[0], v[1])); }

fn quarter_turned(a: Number) -> Number { return Number(im(a), real_negative(re(a))); }

fn points4(v: array<Number, 4>) -> array<Number, 4> {
  let even = points2(array(v[0], v[2]));
  let odd = points2(array(v[1], v[3]));
  let across = quarter_turned(odd[1]);
  return array(sum_of(even[0], odd[0]), sum_of(even[1], across), difference_of(even[0], odd[0]), difference_of(even[1], across));
}

#if WIDE_BUTTERFLIES
fn by_sixteenths(a: Number, count: u32) -> Number {
  if (count == 0u) { return a; }
  if (count == 4u) { return quarter_turned(a); }
  return product_of(a, root_at(count * LENGTH / 16u));
}

fn points8(v: array<Number, 8>) -> array<Number, 8> {
  let even = points4(array(v[0], v[2], v[4], v[6]));
  let odd = points4(array(v[1], v[3], v[5], v[7]));
#for q in 4
  let pair${q} = points2(array(even[${q}], by_sixteenths(odd[${q}], 2u * ${q}u)));
#end
  return array(pair0[0], pair1[0], pair2[0], pair3[0], pair0[1], pair1[1], pair2[1], pair3[1]);
}

fn points16(v: array<Number, 16>) -> array<Number, 16> {
#for r in 4
  let first${r} = points4(array(v[${r}], v[${r} + 4], v[${r} + 8], v[${r} + 12]));
#end
#for q in 4
  let second${q} = points4(array(
#for r in 4
    by_sixteenths(first${r}[${q}], ${q}u * ${r}u),
#end
  ));
#end
  return array(
#for r in 4
    second0[${r}], second1[${r}], second2[${r}], second3[${r}],
#end
  );
}
#end
