// What a user's shader can do wrong while it runs. A thread notes its first fault, and one thread's reaches a Report.
#pragma once

#include "shader/wgsl/syntax.hpp"
#include "wgx/device.hpp"

namespace wgx::shader {

enum class Fault : std::uint8_t { index = 1, signed_index, assertion };

// A site is a node and the kind of its fault. It is never 0.
inline std::uint32_t site_of(const wgsl::Node& node, Fault fault) {
  return static_cast<std::uint32_t>(node.id << 2U) | static_cast<std::uint32_t>(fault);
}

// The site for a driver that has cut a loop short.
inline constexpr std::uint32_t out_of_turns = 4;

// For a message that blames it.
std::string the_driver_of(const DeviceInfo& device);

}  // namespace wgx::shader
