#pragma once

#include "wgx/count.hpp"

namespace wgx {

// histogram(), with only `bins` and `range`.
Histogram even_histogram(const Tensor& x, const HistogramOptions& options);
// How often each of 0 to below `end` is among integers. Others are left out.
Tensor count_below(const Tensor& values, std::int64_t end);

}  // namespace wgx
