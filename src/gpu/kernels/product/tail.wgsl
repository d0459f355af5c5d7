// Runs the tail on a quad of a product, and stores it. The result is taken as rows of p.width elements.
struct Spot { outer: u32, inner: u32, end: u32 }

fn spot_of(row: u32, column: u32) -> Spot {
#if BY_ROWS
  return Spot(row, column, p.width);
#else
  return Spot(0u, row * p.width + column, (row + 1u) * p.width);
#end
}

fn finish(spot: Spot, product: Values) {
  store(spot.outer, spot.inner, spot.end, evaluate(spot.outer, spot.inner, product));
}
