// What filter_stream needs of FrameFilter beside its public side.
#pragma once

#include "wgx/filter.hpp"

namespace wgx::video {

// Raises as FrameFilter would for the shaders and their values, and makes nothing that depends on the frames' size.
void check_filter(const std::vector<FrameShader>& shaders, const FrameFormat& format, const FilterOptions& options);

}  // namespace wgx::video
