// Attention, for a few queries at a time, whose scores stay in a cache.
#include "backend/matrices.hpp"
#include "cpu/blas.hpp"
#include "cpu/reader.hpp"

namespace wgx::cpu {
namespace {

const float* row_of(const Operand& operand, std::int64_t batch, std::int64_t head, std::int64_t row) {
  const Layout& layout = operand.layout;
  return reinterpret_cast<const float*>(memory_of(*operand.storage)) + layout.offset + batch * layout.strides[0] +
         head * layout.strides[1] + row * layout.strides[2];
}

int pitch_of(const Operand& operand) {
  return static_cast<int>(operand.layout.shape[2] == 1 ? operand.layout.shape[3] : operand.layout.strides[2]);
}

// Of the first `seen` scores. The others become 0.
void soften(float* scores, std::int64_t seen, std::int64_t count) {
  const bool sees_none = std::all_of(scores, scores + seen, [](float score) { return score == -HUGE_VALF; });
  if (!sees_none) simd().softmax(scores, seen, false);
  std::fill(scores + (sees_none ? 0 : seen), scores + count, 0.0F);
}

}  // namespace

bool Backend::supports(const ir::Attention& /*how*/, const Work& work) const { return work.arrays[0].dtype != float64; }

void Backend::run(const ir::Attention& how, const Work& work) {
  std::array<std::shared_ptr<backend::Storage>, 3> copies;
  std::array<Operand, 3> sides;
  for (std::size_t i = 0; i < sides.size(); ++i) {
    const Operand& given = work.arrays[i];
    const bool is_usable =
        given.dtype == float32 && given.layout.strides[3] == 1 && pitch_of(given) >= given.layout.shape[3];
    sides.at(i) = is_usable ? given : widened_copy(*this, given, copies.at(i));
  }
  const Operand& q = sides[0];
  const Operand& k = sides[1];
  const Operand& v = sides[2];
  const Shape& shape = q.layout.shape;
  const std::int64_t keys = k.layout.shape[2];
  const auto width = static_cast<int>(v.layout.shape[3]);
  std::optional<Operand> bias;
  if (work.arrays.size() > 3)
    bias = {work.arrays[3].storage, float32, work.arrays[3].layout.broadcast({shape[0], shape[1], shape[2], keys})};
  const std::int64_t most = std::min(shape[2], std::clamp<std::int64_t>(65536 / keys, 16, 128));
  const std::int64_t blocks = ceil_div(shape[2], most);

  const auto task = [&](std::int64_t number) {
    const std::int64_t batch = number / blocks / shape[1];
    const std::int64_t head = number / blocks % shape[1];
    const std::int64_t group = head / (shape[1] / k.layout.shape[1]);
    const std::int64_t first = number % blocks * most;
    const auto rows = static_cast<int>(std::min(most, shape[2] - first));
    const auto count = static_cast<int>(how.is_causal ? std::min(keys, first + rows) : keys);
    std::vector<float> scores(std::int64_t{rows} * count + max_lanes);
    std::vector<float> mixed(std::int64_t{rows} * width + max_lanes);
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasTrans, rows, count, static_cast<int>(shape[3]),
                static_cast<float>(how.scale), row_of(q, batch, head, first), pitch_of(q), row_of(k, batch, group, 0),
                pitch_of(k), 0, scores.data(), count);
    for (std::int64_t row = 0; row < rows; ++row) {
      float* own = &scores[row * count];
      if (bias) {
        const float* added = row_of(*bias, batch, head, first + row);
        const std::int64_t step = bias->layout.strides[3];
        for (std::int64_t key = 0; key < count; ++key) own[key] += added[key * step];
      }
      soften(own, how.is_causal ? std::min(keys, first + row + 1) : keys, count);
    }
    cblas_sgemm(CblasRowMajor, CblasNoTrans, CblasNoTrans, rows, width, count, 1, scores.data(), count,
                row_of(v, batch, group, 0), pitch_of(v), 0, mixed.data(), width);
    for (std::int64_t row = 0; row < rows; ++row) {
      store_run(reinterpret_cast<const Word*>(&mixed[row * width]), work.outputs[0],
                ((batch * shape[2] + first + row) * shape[1] + head) * width, width);
    }
  };
  const std::int64_t tasks = shape[0] * shape[1] * blocks;
  runtime().launch("attention", work.expression, {q.storage, k.storage, v.storage, work.outputs[0].storage}, [&] {
    const BlasLease blas(static_cast<int>(std::min<std::int64_t>(tasks, thread_count())));
    parallel_for(tasks, task, blas.callers());
  });
}

}  // namespace wgx::cpu
