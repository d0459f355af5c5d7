#include "backend/profile.hpp"

#include <utility>

#include "core/file.hpp"
#include "core/strings.hpp"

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

namespace wgx {

std::string Profile::table() const {
  const auto section = [](std::string_view title, const std::vector<KernelProfile>& rows) {
    std::string lines = text("{:>12} {:>9} {:>14}  {}\n", "time, us", "launches", "bytes", title);
    for (const KernelProfile& row : rows) {
      lines += text("{:>12} {:>9} {:>14}  {}\n", row.seconds ? text("{:.1f}", *row.seconds * 1e6) : "no timer",
                    row.launches, row.bytes, row.name);
    }
    return lines;
  };
  return section("kernel", kernels) + (steps.empty() ? "" : section("step", steps));
}

std::string Profile::trace() const {
  std::string events = R"({"name":"thread_name","ph":"M","pid":1,"tid":1,"args":{"name":"wgx kernels"}})";
  for (const LaunchProfile& launch : launches) {
    // With no clock, launches stand a microsecond apart.
    const double start = launch.seconds ? launch.start * 1e6 : static_cast<double>(&launch - launches.data());
    events += text(
        ",\n"
        R"({{"name":{},"cat":"kernel","ph":"X","pid":1,"tid":1,"ts":{:.3f},"dur":{:.3f},"args":{{"bytes":{},"step":{}}}}})",
        json_string(kernels.at(launch.kernel).name), start, launch.seconds.value_or(0) * 1e6, launch.bytes,
        json_string(launch.step ? steps.at(*launch.step).name : ""));
  }
  return "{\"traceEvents\":[\n" + events + "\n]}\n";
}

void Profile::save_trace(const std::filesystem::path& path) const {
  about_file("save_trace", path, [&] {
    OutputFile file(path);
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored) && !std::filesystem::is_empty(path, ignored) &&
        as_text(InputFile(path).read(0, 2, "its start")) != trace().substr(0, 2))
      refuse("it is no trace, and would be lost; name another file");
    file.write(trace());
    file.commit();
  });
}

}  // namespace wgx
