// A finished profile as a table, and as a trace.
#include "core/file.hpp"
#include "core/strings.hpp"
#include "wgx/profile.hpp"

namespace wgx {
namespace {

constexpr std::string_view trace_start = R"({"traceEvents":)";

}  // namespace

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
  return text("{}[\n{}\n]}}\n", trace_start, events);
}

void Profile::save_trace(const std::filesystem::path& path) const {
  about_file("save_trace", path, [&] {
    OutputFile file(path);
    std::error_code ignored;
    if (std::filesystem::exists(path, ignored) && !std::filesystem::is_empty(path, ignored)) {
      const InputFile old(path);
      if (old.size() < trace_start.size() || as_text(old.read(0, trace_start.size(), "its start")) != trace_start)
        refuse("it is no trace, and would be lost; name another file");
    }
    file.write(trace());
    file.commit();
  });
}

}  // namespace wgx
