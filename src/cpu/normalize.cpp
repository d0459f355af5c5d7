// Softmax and the norms, for rows that stay in a cache.
#include <cstring>

#include "cpu/reader.hpp"

namespace wgx::cpu {

bool Backend::supports(const ir::Normalize& how, const Work& work) const {
  return work.expression.program.result_lane() == Lane::f32 && work.outputs[0].layout.strides[how.axis] == 1 &&
         work.expression.shape[how.axis] <= task_size;
}

void Backend::run(const ir::Normalize& how, const Work& work) {
  using Kind = ir::Normalize::Kind;
  const Expression& input = work.expression;
  const Operand& out = work.outputs[0];
  const std::int64_t length = input.shape[how.axis];
  const bool scales = how.kind >= Kind::layer_norm;
  // The values, and a norm's weight and bias.
  const std::vector<Expression> parts =
      scales ? std::vector{input.output(0), input.output(1), input.output(2)} : std::vector{input};
  std::vector<backend::Box> boxes(parts.size());
  std::ranges::transform(parts, boxes.begin(), backend::sequence_box);
  const std::int64_t batch = std::max<std::int64_t>(1, longest_run / length) * length;

  runtime().launch(name(how.kind), input, {out.storage}, [&] {
    parallel_ranges(
        out.layout.count(), ceil_div(task_size / 2, batch) * batch, [&](std::int64_t first, std::int64_t end) {
          std::vector<Reader> readers;
          readers.reserve(parts.size());
          for (std::size_t i = 0; i < parts.size(); ++i) readers.emplace_back(parts[i], boxes[i]);
          std::vector<float> rows(batch + max_lanes);
          auto* words = reinterpret_cast<Word*>(rows.data());
          for (; first < end; first += batch) {
            const std::int64_t count = std::min(batch, end - first);
            readers[0].for_each_run(first, first + count, [&](const Word* values, std::int64_t at, std::int64_t n) {
              std::memcpy(words + (at - first), values, n * sizeof(Word));
            });
            for (float* row = rows.data(); row < rows.data() + count; row += length) {
              scales ? simd().standardize(row, length, static_cast<float>(how.eps), how.kind == Kind::layer_norm)
                     : simd().softmax(row, length, how.kind == Kind::log_softmax);
            }
            for (std::size_t i = 1; i < parts.size(); ++i) {
              const Simd::Loop loop = simd().loop(i == 1 ? ir::Op::multiply : ir::Op::add, Lane::f32);
              readers[i].for_each_run(first, first + count, [&](const Word* values, std::int64_t at, std::int64_t n) {
                const std::array both{Run{words + (at - first), every_element}, Run{values, every_element}};
                loop(both.data(), words + (at - first), n);
              });
            }
            store_run(words, out, first, count);
          }
        });
  });
}

}  // namespace wgx::cpu
