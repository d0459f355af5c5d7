#include "backend/profile.hpp"

#include <utility>

namespace wgx::backend {
namespace {

thread_local const std::string* current_step = nullptr;

}  // namespace

StepScope::StepScope(const std::string& name) : outer_(std::exchange(current_step, &name)) {}
StepScope::~StepScope() { current_step = outer_; }

std::size_t Recorder::add(const std::string& name, const std::string& source, std::uint64_t bytes) {
  const auto [kernel, added] = kernels_.try_emplace(name + source, profile_.kernels.size());
  if (added) profile_.kernels.push_back({name, source});
  std::optional<std::size_t> step;
  if (current_step != nullptr) {
    step = steps_.try_emplace(*current_step, profile_.steps.size()).first->second;
    if (step == profile_.steps.size()) profile_.steps.push_back({*current_step});
  }
  profile_.launches.push_back({kernel->second, step, bytes, 0, std::nullopt});
  return profile_.launches.size() - 1;
}

void Recorder::time(std::size_t launch, double start, double seconds) {
  profile_.launches[launch].start = start;
  profile_.launches[launch].seconds = seconds;
}

Profile Recorder::finish() && {
  const double origin = profile_.launches.empty() ? 0 : profile_.launches[0].start;
  for (LaunchProfile& launch : profile_.launches) {
    launch.start -= origin;
    const auto add_to = [&](KernelProfile& total) {
      ++total.launches;
      total.bytes += launch.bytes;
      if (launch.seconds) total.seconds = total.seconds.value_or(0) + *launch.seconds;
    };
    add_to(profile_.kernels[launch.kernel]);
    if (launch.step) add_to(profile_.steps[*launch.step]);
  }
  return std::move(profile_);
}

}  // namespace wgx::backend
