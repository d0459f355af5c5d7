// The host's side of tail.wgsl: a launch of a kernel that makes a product and runs a tail on it.
#pragma once

#include "gpu/kernels/launch.hpp"

namespace wgx::gpu {

class TailLaunch {
 public:
  // The kernel takes the result as rows of `width`, in quads whose elements are `gap` apart. The arguments must outlive
  // this.
  TailLaunch(Backend& backend, std::string_view path, std::string_view name, const Expression& tail, const Operand& out,
             std::int64_t width, std::uint32_t gap = 1)
      : box_(elementwise_box(tail, out)),
        by_rows_(box_.rank() > 1 && split_rows(width)),
        launch_(backend, path, name, box_, tail, {.aligned = gap == 1 && (by_rows_ || width % 4 == 0), .gap = gap}),
        is_cheap_(tail.program.cost() <= cheap_program && (by_rows_ || box_.rank() == 1)) {
    launch_.set("BY_ROWS", by_rows_).pass("width", width);
  }
  TailLaunch(const TailLaunch&) = delete;
  TailLaunch& operator=(const TailLaunch&) = delete;
  ~TailLaunch() = default;

  Launch& launch() { return launch_; }
  // Whether each quad can have its own copy of the tail.
  [[nodiscard]] bool is_cheap() const { return is_cheap_; }

 private:
  // Makes a row the inner group, which spares the kernel most divisions. A tail of another shape may not allow it.
  bool split_rows(std::int64_t width) {
    const std::size_t last = box_.rank() - 1;
    const std::int64_t rows = box_.shape()[last] / width;
    if (box_.shape()[last] % width != 0 || (rows > 1 && box_.rank() == max_ndim)) return false;
    for (Operand& operand : box_.operands) {
      if (rows == 1) break;
      Layout& layout = operand.layout;
      layout.add_axis(width, layout.strides[last]);
      layout.slice(last, 0, rows, width);
    }
    box_.outer_rank = box_.rank() - 1;
    return true;
  }

  backend::Box box_;
  bool by_rows_;
  Launch launch_;
  bool is_cheap_;
};

}  // namespace wgx::gpu
