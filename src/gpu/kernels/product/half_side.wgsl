// Side s of tiles.wgsl, where it is a matrix of halves. They stay in their words until they are used, so that nothing waits
// for the loads before then.
#if VECTOR${s}
#if ALONG_K${s}
alias Item${s} = array<Stored${s}, 4>;
fn fetch${s}(at: u32) -> Item${s} {
  return Item${s}(side${s}[at], side${s}[at + p.row_step${s}], side${s}[at + 2u * p.row_step${s}], side${s}[at + 3u * p.row_step${s}]);
}
fn item_quad${s}(item: Item${s}, w: u32) -> vec4f {
  return vec4f(
#for r in 4
    half_at(vec2u(item[${r}])[w / 2u], w),
#end
  );
}
#else
alias Item${s} = vec2u;
fn fetch${s}(at: u32) -> Item${s} { return side${s}[at]; }
fn item_quad${s}(item: Item${s}, w: u32) -> vec4f {
  return vec4f(half_at(item.x, 0u), half_at(item.x, 1u), half_at(item.y, 0u), half_at(item.y, 1u));
}
#end
#else
struct Item${s} { words: vec4u, at: u32 }
fn fetch${s}(at: u32) -> Item${s} {
  let each = (at + vec4u(0u, 1u, 2u, 3u) * p.row_step${s}) / 2u;
  return Item${s}(vec4u(side${s}[each.x], side${s}[each.y], side${s}[each.z], side${s}[each.w]), at);
}
fn item_quad${s}(item: Item${s}, w: u32) -> vec4f {
  return vec4f(
#for r in 4
    half_at(item.words[${r}], item.at + ${r}u * p.row_step${s}),
#end
  );
}
#end
