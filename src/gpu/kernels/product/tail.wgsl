// Runs the tail on a quad of a product, and stores it. The result is taken as rows of p.width elements.
fn finish_quad(row: u32, column: u32, product: vec4<Value>) {
#if BY_ROWS
  store(row, column, p.width, evaluate(row, column, product));
#else
  let first = row * p.width;
  store(0u, first + column, first + p.width, evaluate(0u, first + column, product));
#end
}
