// From the shaders that a user lists to the passes that run.
#pragma once

#include "video/pass.hpp"
#include "wgx/filter.hpp"

namespace wgx::video {

struct Stage {
  Pass pass;
  // Its shader's place in the user's list, from 1. 0 for one that wgx adds.
  std::size_t number;
  FrameSize size;  // Of its output.
  Inputs defaults{};
  bool is_shipped = false;
};

std::vector<Stage> make_chain(const std::vector<FrameShader>& shaders, const FrameFormat& format, FrameSize out_size);

// Gives each stage its own of the values. Raises if one is no stage's.
void bind_chain(std::vector<Stage>& stages, const Inputs& values, const Device& device, const BackendPtr& backend);

}  // namespace wgx::video
