// --explain and --stats
#include <iostream>

#include "commands.hpp"
#include "json.hpp"

namespace cli {

void print_sources(const std::vector<wgx::KernelProfile>& kernels) {
  for (const wgx::KernelProfile& kernel : kernels)
    std::cerr << "// ---- " << kernel.name << " ----\n" << kernel.source << '\n';
}

void print_stats(const wgx::Device& device) {
  const wgx::Counters counters = device.counters();
  std::cerr << to_text({{"device", device.info().name},
                        {"backend", device.info().backend},
                        {"dispatches", counters.dispatches},
                        {"submits", counters.submits},
                        {"compiles", counters.compiles},
                        {"bytes_uploaded", counters.bytes_uploaded},
                        {"bytes_downloaded", counters.bytes_downloaded},
                        {"peak_bytes", counters.peak_bytes},
                        {"fallbacks", counters.fallbacks}})
            << '\n';
}

}  // namespace cli
