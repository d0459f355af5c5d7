// Side s of tiles.wgsl, where it is a matrix. Rows past the end read rubbish, which only reaches outputs that are
// never stored.
alias Item${s} = array<vec4<T>, ${WIDTH${s}}>;

fn fetch${s}(at: u32) -> Item${s} {
#if VECTOR${s}
#if ALONG_K${s}
#for r in 4
  let row${r} = side${s}[at + ${r}u * p.row_step${s}];
#end
  return Item${s}(
#for w in WIDTH${s}
    vec4(row0[${w}], row1[${w}], row2[${w}], row3[${w}]),
#end
  );
#else
  return Item${s}(side${s}[at]);
#end
#else
  return Item${s}(vec4(get${s}(at), get${s}(at + p.row_step${s}), get${s}(at + 2u * p.row_step${s}), get${s}(at + 3u * p.row_step${s})));
#end
}

fn item_quad${s}(item: Item${s}, w: u32) -> vec4<T> { return item[w]; }
