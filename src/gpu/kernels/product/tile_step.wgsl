// Statements of tiles.wgsl: adds the products of one k, and takes the quads of the `next`.
// One by one and down the columns, as here, they are a tenth faster on NVIDIA than as vectors or along the rows.
#for i in QUADS0
#if LONG
  let next_a${i} = quad0(first_row0 + row_for0(next), y + ${i}u * DOWN);
#else
  let next_a${i} = tile0[first_row0 + row_for0(next)][y + ${i}u * DOWN];
#end
#end
#for j in QUADS1
#if LONG
  let next_b${j} = quad1(first_row1 + row_for1(next), x + ${j}u * ACROSS);
#else
  let next_b${j} = tile1[first_row1 + row_for1(next)][x + ${j}u * ACROSS];
#end
#end
#for j in QUADS1
#for q in 4
#for i in QUADS0
#for r in 4
  column${i}_${j}_${q}[${r}] = multiply_add(a${i}[${r}], b${j}[${q}], column${i}_${j}_${q}[${r}]);
#end
#end
#end
#end
#for i in QUADS0
  a${i} = next_a${i};
#end
#for j in QUADS1
  b${j} = next_b${j};
#end
