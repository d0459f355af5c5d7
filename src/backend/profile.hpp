// Adds up launches by kernel.
#pragma once

#include <string>
#include <unordered_map>
#include <utility>
#include <vector>

#include "wgx/device_info.hpp"

namespace wgx::backend {

class Profile {
 public:
  void add(const std::string& name, const std::string& source, std::optional<double> seconds) {
    const auto [place, added] = places_.try_emplace(name + source, kernels_.size());
    if (added) kernels_.push_back({name, source});
    KernelProfile& kernel = kernels_[place->second];
    ++kernel.launches;
    if (seconds) kernel.seconds = kernel.seconds.value_or(0) + *seconds;
  }

  std::vector<KernelProfile> take() {
    places_.clear();
    return std::exchange(kernels_, {});
  }

 private:
  std::vector<KernelProfile> kernels_;
  std::unordered_map<std::string, std::size_t> places_;
};

}  // namespace wgx::backend
