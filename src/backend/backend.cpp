#include "backend/backend.hpp"

namespace wgx::backend {

void Backend::run(const Reductions& reductions, const Work& work) {
  for (std::size_t i = 0; i < reductions.each.size(); ++i)
    run(ir::Reduce{reductions.each[i], reductions.axes}, {work.expression.output(i), {}, work.outputs.subspan(i, 1)});
  if (reductions.tail) map(reductions.tail->reading_product_from(*work.outputs[0].storage), work.outputs[0]);
}

}  // namespace wgx::backend
