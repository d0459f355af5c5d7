// Statements of tiles.wgsl: puts this thread's items into the tiles, and waits until all have.
#for s in 2
#for e in ITEMS${s}
#for w in WIDTH${s}
  if (moves${s}_${e}) {
    let to = place${s} + ${e}u * APART${s} + vec2u(0u, ${w}u);
    let inside = ${RAGGED} == 0 || ${PATCHES${s}} != 0 || i32(to.y) < left;
    let quad = select(vec4<T>(), item_quad${s}(item${s}_${e}, ${w}u), inside);
#if LONG
    tile${s}[0][row_for${s}(to.y)][to.x] = quad.xy;
    tile${s}[1][row_for${s}(to.y)][to.x] = quad.zw;
#else
    tile${s}[row_for${s}(to.y)][to.x] = quad;
#end
  }
#end
#end
#end
  workgroupBarrier();
