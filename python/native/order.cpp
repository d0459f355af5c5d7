#include "order.hpp"

#include <algorithm>

#include "tracing.hpp"

namespace native {
namespace {

enum class Verdict : std::uint8_t { open, stays, moves };

// Whether `axis` lies inside `other`. Where the operands disagree, row-major order wins.
Verdict compare(std::int64_t axis, std::int64_t other, const wgx::Shape& shape, std::span<const wgx::Shape> operands) {
  Verdict verdict = Verdict::open;
  for (const wgx::Shape& strides : operands) {
    const auto step = [&](std::int64_t at) {
      const std::int64_t own = at - std::ssize(shape) + std::ssize(strides);
      return own < 0 || shape[at] == 1 ? 0 : std::abs(strides[own]);
    };
    if (step(axis) == 0 || step(other) == 0) continue;
    if (step(axis) >= step(other)) return Verdict::stays;
    verdict = Verdict::moves;
  }
  return verdict;
}

}  // namespace

wgx::Shape strides_of(const Cell& cell) {
  Window window = cell.window();
  if (cell.order) {
    std::int64_t stride = 1;
    for (const std::int64_t axis : *cell.order)
      window.strides[axis] = std::exchange(stride, stride * window.shape[axis]);
  }
  for (std::size_t axis = 0; axis < window.shape.size(); ++axis)
    if (window.shape[axis] == 1) window.strides[axis] = 0;
  return window.strides;
}

void order_like(Cell& result, std::span<const wgx::Shape> strides) {
  const wgx::Shape shape = result.shape();
  wgx::Shape order;
  for (std::int64_t axis = std::ssize(shape) - 1; axis >= 0; --axis) {
    std::int64_t place = std::ssize(order);
    for (std::int64_t before = place - 1; before >= 0; --before) {
      const Verdict verdict = compare(axis, order[before], shape, strides);
      if (verdict == Verdict::stays) break;
      if (verdict == Verdict::moves) place = before;
    }
    order.push_back(axis);
    std::rotate(order.begin() + place, order.end() - 1, order.end());
  }
  if (!std::ranges::is_sorted(order, std::greater())) result.order = std::make_unique<const wgx::Shape>(order);
}

void order_like(Cell& result, const nb::args& arguments) {
  const auto is_row_major = [](nb::handle argument) {
    const Cell* cell = cell_of(argument);
    return cell == nullptr || (!cell->owner && !cell->order);
  };
  if (result.tensor.ndim() < 2 || std::all_of(arguments.begin(), arguments.end(), is_row_major)) return;
  std::vector<wgx::Shape> strides;
  for (const nb::handle argument : arguments)
    if (const Cell* cell = cell_of(argument)) strides.push_back(strides_of(*cell));
  order_like(result, strides);
}

void apply_order(Cell& cell) {
  if (!cell.order) return;
  if (Tracing::captures(cell)) return Tracing::outside([&] { apply_order(cell); });
  const Writing writing({&cell});
  if (!cell.order) return;
  const std::vector<int> outer_first(std::make_reverse_iterator(cell.order->end()),
                                     std::make_reverse_iterator(cell.order->begin()));
  const wgx::Tensor base = unlocked([&] { return wgx::detail::copy_of(wgx::permute_dims(cell.tensor, outer_first)); });
  Window window = Window::of_all(cell.tensor.shape());
  const Window dense = Window::of_all(base.shape());
  for (std::size_t i = 0; i < outer_first.size(); ++i) window.strides[outer_first[i]] = dense.strides[i];
  cell.owner = to_python(base);
  cell.own_window = std::make_unique<const Window>(window);
  cell.order = nullptr;
  cell.tensor = {};
}

}  // namespace native
