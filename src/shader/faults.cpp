#include "shader/faults.hpp"

#include "core/strings.hpp"
#include "shader/shader.hpp"

namespace wgx::shader {

std::string the_driver_of(const DeviceInfo& device) {
  return text("the driver of {}, {},", device.name,
              device.driver.empty() ? "which may be Mesa's since no adapter was given" : device.driver);
}

// wgx_finish of rewrite/support.wgsl writes the words.
void Shader::raise(const backend::Report::Slot& words, const DeviceInfo& device) const {
  const auto [claimed, site, index, length, x, y, z, unused] = words;
  const std::string thread = y == 0 && z == 0 ? text("thread {}", x) : text("thread ({}, {}, {})", x, y, z);
  if (site == out_of_turns) {
    fail<LimitError>(label, "{} ends a thread's loops after 65535 turns in all, and {} needed more",
                     the_driver_of(device), thread);
  }
  const wgsl::Node& node = *module.nodes().at(site >> 2U);
  const auto fault = static_cast<Fault>(site & 3U);
  if (fault == Fault::assertion)
    fail<AssertionError>(
        "shader", "{}",
        module.source.about(node.token->at, text("this assertion failed in {}{}", thread,
                                                 node.children.size() > 2 ? text(": {}", node[2].name()) : "")));
  fail<IndexError>(
      "shader", "{}",
      module.source.about(node[1].tokens[0].at,
                          text("index {} is out of range for {} of length {}, in {}",
                               fault == Fault::signed_index ? std::int64_t{static_cast<std::int32_t>(index)} : index,
                               quote(spelling(node[0].tokens)), length, thread)));
}

}  // namespace wgx::shader
