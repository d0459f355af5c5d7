// Tables of roots of unity.
#include <numbers>

#include "composed/fourier.hpp"
#include "composed/helpers.hpp"
#include "schedule/schedule.hpp"

namespace wgx {
namespace {

// exp(-2 pi i k / order). The angle is first brought within an eighth of a turn, so that nothing of it is lost.
std::complex<double> root(std::int64_t k, std::int64_t order) {
  const std::int64_t quarters = (8 * k + order) / (2 * order);
  const double angle =
      std::numbers::pi / 2 * static_cast<double>(4 * k - quarters * order) / static_cast<double>(order);
  const double c = std::cos(angle);
  const double s = std::sin(angle);
  return std::array<std::complex<double>, 4>{{{c, -s}, {-s, -c}, {-c, s}, {s, c}}}.at(quarters % 4);
}

Tensor table(std::int64_t first_key, std::int64_t second_key, std::int64_t count, DType dtype, const Device& device,
             const std::function<std::complex<double>(std::int64_t)>& entry) {
  constexpr std::size_t most_tables = 16;
  constexpr std::uint64_t most_bytes = 4 << 20;
  const BackendPtr backend = open(device);
  const std::array key{first_key, second_key, static_cast<std::int64_t>(dtype)};
  auto& tables = backend->tables;
  std::shared_ptr<backend::Storage> storage;
  {
    const std::scoped_lock lock(backend->runtime().mutex);
    const auto found = std::ranges::find_if(tables, [&](const auto& each) { return each.first == key; });
    if (found != tables.end()) storage = std::rotate(found, found + 1, tables.end())->second;
  }
  if (storage) return wrap(schedule::over(backend, storage, {dtype, {count}}));

  const Recorder::Pause pause;
  std::vector<std::complex<double>> values(count);
  for (std::int64_t i = 0; i < count; ++i) values[i] = entry(i);
  Tensor made = dtype == complex128
                    ? asarray(values, {.device = device})
                    : asarray(std::vector<std::complex<float>>(values.begin(), values.end()), {.device = device});
  made = contiguous(made);
  const schedule::Node& node = *node_of(made, "fft");
  const std::scoped_lock lock(node.backend->runtime().mutex);
  if (node.backend == backend && node.storage && node.bytes() <= most_bytes) {
    if (tables.size() == most_tables) tables.erase(tables.begin());
    tables.emplace_back(key, node.storage);
  }
  return made;
}

}  // namespace

Tensor roots_for(const ir::Fourier& pass, DType dtype, const Device& device) {
  const std::vector<std::int64_t> stages = pass.stages(dtype);
  const auto staged = [&](std::int64_t i) {
    for (std::int64_t s = 0, block = pass.radix;; block /= stages[s++]) {
      const std::int64_t part = block / stages[s];
      if (i < block - part) return root((i / part + 1) * (i % part), block);
      i -= block - part;
    }
  };
  return table(pass.radix, pass.done, pass.root_count(), dtype, device, [&](std::int64_t i) {
    if (i >= pass.ordered_root_count()) return staged(i - pass.ordered_root_count());
    constexpr std::int64_t fine = ir::Fourier::fine_roots;
    const std::int64_t rest = i - pass.radix;
    return rest < 0 ? root(i, pass.radix) : root(rest < fine ? rest : (rest - fine) * fine, pass.radix * pass.done);
  });
}

Tensor chirp(std::int64_t n, DType dtype, const Device& device) {
  return table(n, 0, n, dtype, device, [&](std::int64_t k) { return root(k * k % (2 * n), 2 * n); });
}

}  // namespace wgx
