// From the shaders that a user lists to the passes that run.
#pragma once

#include "video/complete.hpp"
#include "video/pass.hpp"
#include "wgx/filter.hpp"

namespace wgx::video {

struct Stage {
  Pass pass;
  // Its shader's place in the user's list, from 1. 0 for one that wgx adds.
  std::size_t number;
  FrameSize size;   // Of its output.
  Inputs values{};  // By their whole paths.
  bool is_shipped = false;
  // For a whole shader: pixels that it leaves out must not show an earlier frame.
  std::optional<Pass> eraser{};
};

Context context_for(const std::vector<FrameShader>& shaders, const FrameFormat& format, FrameSize out_size,
                    const Device& device, const std::string& bounds);

std::vector<Stage> make_chain(const std::vector<FrameShader>& shaders, FrameSize size, FrameSize out_size,
                              const Context& context);

// Changes the values of each stage that has them. Raises if one is no stage's.
void bind_chain(std::vector<Stage>& stages, const Inputs& values, const Device& device, const BackendPtr& backend);

}  // namespace wgx::video
