// The edges of equal bins, rounded as NumPy rounds them in float64.
#pragma once

#include <cstdint>

namespace wgx {

class EvenEdges {
 public:
  // A range of one value grows by a half to either side.
  EvenEdges(double low, double high, std::int64_t bins)
      : low_(low == high ? low - 0.5 : low),
        high_(low == high ? high + 0.5 : high),
        step_((high_ - low_) / static_cast<double>(bins)),
        bins_(bins) {}

  [[nodiscard]] double at(std::int64_t i) const { return i == bins_ ? high_ : static_cast<double>(i) * step_ + low_; }

 private:
  double low_;
  double high_;
  double step_;
  std::int64_t bins_;
};

}  // namespace wgx
