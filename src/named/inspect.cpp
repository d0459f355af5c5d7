#include "wgx/inspect.hpp"

#include <chrono>

#include "core/fail.hpp"
#include "device/device_state.hpp"
#include "wgx/ops.hpp"

namespace wgx {

Inspection inspect(const std::optional<Device>& device) {
  const Device inspected = device ? *device : default_device();
  Inspection inspection{.device = inspected.info(), .status = inspected.status(), .counters = inspected.counters()};
  for (const OperationInfo& operation : operations()) inspection.operations.push_back(operation.name);
  state_of(inspected).journal.report(inspection);
  return inspection;
}

std::string to_string(const Inspection& inspection) {
  const Counters& counters = inspection.counters;
  std::string lines = text("{} ({}) is {}, with {} operations\n", inspection.device.id, inspection.device.name,
                           std::array{"closed", "open", "lost"}.at(static_cast<std::size_t>(inspection.status)),
                           inspection.operations.size());
  lines += text("memory: {} bytes live, {} pooled, {} at the peak\n", counters.live_bytes, counters.pooled_bytes,
                counters.peak_bytes);
  lines += text("transfers: {} bytes up, {} down\n", counters.bytes_uploaded, counters.bytes_downloaded);
  lines += text("kernels: {} dispatches, {} submits, {} compiles, {} fallbacks\n", counters.dispatches,
                counters.submits, counters.compiles, counters.fallbacks);
  if (!inspection.calls.empty())
    lines += text("{:>9} {:>9} {:>9} {:>12}  {}\n", "calls", "failures", "fallbacks", "time, ms", "name");
  for (const auto& [name, calls, failures, fallbacks, seconds] : inspection.calls)
    lines += text("{:>9} {:>9} {:>9} {:>12.3f}  {}\n", calls, failures, fallbacks, seconds * 1e3, name);
  for (const Failure& failure : inspection.failures) {
    const auto seconds = static_cast<std::int64_t>(failure.time);
    const std::chrono::year_month_day date(std::chrono::sys_days(std::chrono::days(seconds / 86400)));
    const std::string stamp =
        text("{}-{:02}-{:02}T{:02}:{:02}:{:02}Z", static_cast<int>(date.year()), static_cast<unsigned>(date.month()),
             static_cast<unsigned>(date.day()), seconds / 3600 % 24, seconds / 60 % 60, seconds % 60);
    lines += text("{} {} {}: {}\n", stamp, failure.name, failure.fell_back ? "fell back" : "failed",
                  failure.message.substr(0, failure.message.find('\n')));
  }
  return lines;
}

}  // namespace wgx
