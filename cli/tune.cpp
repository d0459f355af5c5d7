// wgx tune
#include <fmt/format.h>

#include <iostream>

#include "commands.hpp"
#include "json.hpp"
#include "terminal.hpp"

namespace cli {

void run_tune(const TuneArguments& arguments) {
  const wgx::DeviceInfo device = wgx::default_device().info();
  std::vector<wgx::TuneResult> results;
  {
    StatusLine status;
    const auto progress = [&](std::size_t done, std::size_t total) {
      status.show(fmt::format("trial {} of {}", done, total));
    };
    results = wgx::tune({.routines = arguments.only, .progress = progress});
  }
  if (!arguments.json)
    std::cout << device.name << (results.empty() ? ": the CPU back end has nothing to tune\n" : "\n");
  Json list = Json::array();
  for (const wgx::TuneResult& result : results) {
    Json trials = Json::array();
    for (const auto& [value, seconds] : result.trials)
      trials.push_back({{"value", value}, {"seconds", seconds ? Json(*seconds) : Json()}});
    list.push_back({{"name", result.name}, {"best", result.best}, {"trials", trials}});
    if (!arguments.json) std::cout << to_string(result);
  }
  if (arguments.json) std::cout << to_text({{"device", device.name}, {"results", list}}) << '\n';
}

}  // namespace cli
