#include "backend/backend.hpp"

namespace wgx::backend {

void Backend::run(const Reductions& reductions, const Work& work) {
  for (std::size_t i = 0; i < reductions.each.size(); ++i)
    run(ir::Reduce{reductions.each[i], reductions.axes}, {work.expression.output(i), {}, work.outputs.subspan(i, 1)});
  if (reductions.tail) map(reductions.tail->reading_product_from(*work.outputs[0].storage), work.outputs[0]);
}

Operand dense_copy(Backend& backend, Operand operand, DType dtype, std::shared_ptr<Storage>& storage) {
  storage = backend.allocate(operand.layout.count() * itemsize(dtype));
  const Operand copy = Operand::dense(*storage, dtype, operand.layout.shape);
  if (is_complex(dtype)) {
    operand.dtype = real_dtype(dtype);
    for (std::int64_t& stride : operand.layout.strides) stride *= 2;
    operand.layout.offset *= 2;
    operand.layout.add_axis(2, 1);
  }
  backend.map(Expression::of(operand), Operand::dense(*storage, real_dtype(dtype), operand.layout.shape));
  return copy;
}

}  // namespace wgx::backend
