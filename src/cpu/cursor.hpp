// Going through a Box in runs: stretches of one axis that are short enough to stay in the first cache.
#pragma once

#include <algorithm>
#include <array>

#include "backend/box.hpp"
#include "core/numbers.hpp"
#include "cpu/backend.hpp"

namespace wgx::cpu {

inline constexpr std::int64_t longest_run = 1024;
// Less work than this, in cheap operations, is not worth a thread.
inline constexpr std::int64_t task_size = std::int64_t{1} << 16;

// The position of each operand of a Box.
using Positions = std::array<std::int64_t, Backend::most_operands + backend::max_outputs>;

struct Runs {
  std::size_t axis;
  std::int64_t length = longest_run;

  // Along the last axis, unless that is too short for vectors.
  static Runs choose(const backend::Box& box) {
    const Shape& shape = box.shape();
    if (shape.back() >= 16) return {shape.size() - 1};
    return {static_cast<std::size_t>(std::ranges::max_element(shape) - shape.begin())};
  }
};

inline Positions origin(const backend::Box& box) {
  Positions positions{};
  for (std::size_t i = 0; i < box.operands.size(); ++i) positions[i] = box.operands[i].layout.offset;
  return positions;
}

// Counts through some of a Box's axes, the last fastest. Along the runs' axis a step is a whole run.
class Cursor {
 public:
  // Starts at step `first`, counted from the positions `from`.
  Cursor(const backend::Box& box, const Runs& runs, const Shape& axes, const Positions& from, std::int64_t first)
      : positions(from), box_(box), runs_(runs), axes_(axes) {
    for (std::size_t i = axes.size(); i-- > 0 && first > 0;) {
      const std::int64_t count = steps_along(box, runs, axes[i]);
      move(axes[i], first % count * step(axes[i]));
      first /= count;
    }
  }

  static std::int64_t steps(const backend::Box& box, const Runs& runs, const Shape& axes) {
    std::int64_t count = 1;
    for (const std::int64_t axis : axes) count *= steps_along(box, runs, axis);
    return count;
  }

  // Of the current run, if its axis is one of ours.
  [[nodiscard]] std::size_t run_length() const {
    return std::min(runs_.length, box_.shape()[runs_.axis] - at_[runs_.axis]);
  }

  void advance() {
    for (std::size_t i = axes_.size(); i-- > 0;) {
      const std::size_t axis = axes_[i];
      if (at_[axis] + step(axis) < box_.shape()[axis]) return move(axis, step(axis));
      move(axis, -at_[axis]);
    }
  }

  Positions positions;

 private:
  static std::int64_t steps_along(const backend::Box& box, const Runs& runs, std::size_t axis) {
    return axis == runs.axis ? ceil_div(box.shape()[axis], runs.length) : box.shape()[axis];
  }

  [[nodiscard]] std::int64_t step(std::size_t axis) const { return axis == runs_.axis ? runs_.length : 1; }

  void move(std::size_t axis, std::int64_t by) {
    at_[axis] += by;
    for (std::size_t i = 0; i < box_.operands.size(); ++i) positions[i] += by * box_.operands[i].layout.strides[axis];
  }

  const backend::Box& box_;
  Runs runs_;
  const Shape& axes_;
  std::array<std::int64_t, max_ndim> at_{};
};

}  // namespace wgx::cpu
