// Recording launches for a Profile.
#pragma once

#include <string>
#include <unordered_map>

#include "wgx/profile.hpp"

namespace wgx::backend {

// While it lives, this thread's launches belong to the step of this name, which must outlive it.
class StepScope {
 public:
  explicit StepScope(const std::string& name);
  StepScope(const StepScope&) = delete;
  StepScope& operator=(const StepScope&) = delete;
  ~StepScope();

 private:
  const std::string* outer_;
};

class Recorder {
 public:
  // Notes a launch of this thread, and gives its number.
  std::size_t add(const std::string& name, const std::string& source, std::uint64_t bytes);
  // `start` is in seconds, from any origin.
  void time(std::size_t launch, double start, double seconds);

  [[nodiscard]] Profile finish() &&;

 private:
  Profile profile_;
  std::unordered_map<std::string, std::size_t> kernels_;
  std::unordered_map<std::string, std::size_t> steps_;
};

}  // namespace wgx::backend
