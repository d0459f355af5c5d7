#include "named/contest.hpp"

#include <chrono>
#include <cmath>

#include "core/fail.hpp"
#include "wgx/elementwise.hpp"
#include "wgx/reduce.hpp"

namespace wgx::named {
namespace {

// A GPU lowers its clock while the host compiles.
constexpr double warm_up_seconds = 0.2;
// Less than this is noise.
constexpr double clearly_faster = 0.97;

// Sums in another order may differ a little. The host compares, so that the setting on trial has no say.
bool agree(const Tensor& a, const Tensor& b) {
  if (!is_floating(a.dtype())) return all(a == b).item<bool>();
  const double scale = a.size() == 0 ? 0 : max(where(isfinite(a), abs(a), 0)).item<double>();
  return allclose(a, b,
                  {.rtol = a.dtype() == bfloat16  ? 2e-2
                           : a.dtype() == float16 ? 2e-3
                                                  : 1e-4,
                   .atol = 1e-5 * scale,
                   .equal_nan = true})
      .item<bool>();
}

double seconds_for(const Contest& contest, int value, const Device& device) {
  device.synchronize();
  const auto start = std::chrono::steady_clock::now();
  for (int run = 0; run < contest.runs; ++run) compute(contest.work(value));
  device.synchronize();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

// Compiles each value, and gives those that the device takes.
std::vector<int> qualify(const Contest& contest) {
  std::vector<int> qualified;
  std::vector<Tensor> first;
  std::exception_ptr refusal;
  for (const int value : contest.values) {
    try {
      std::vector<Tensor> results = contest.work(value);
      for (Tensor& result : results) result = to_device(result, "cpu");
      if (qualified.empty()) first = results;
      if (!qualified.empty() && !std::ranges::equal(first, results, agree)) {
        fail<Error>("tune", "the results differ between {} {} and {}, which points to a race; nothing was kept",
                    contest.name, qualified[0], value);
      }
      qualified.push_back(value);
    } catch (const LimitError&) {
      refusal = std::current_exception();
    }
    contest.step();
  }
  if (qualified.empty()) std::rethrow_exception(refusal);
  return qualified;
}

}  // namespace

TuneResult decide(const Contest& contest, const Device& device) {
  if (contest.runs < 1 || contest.values.empty())
    fail<ArgumentError>("tune", "it takes at least one value and one run");
  const std::vector<int> qualified = qualify(contest);
  const double warm_up = device.info().kind == "software" ? 0 : warm_up_seconds;
  for (double spent = 0; spent < warm_up;) spent += seconds_for(contest, qualified[0], device);

  TuneResult result{contest.name, {}, qualified[0]};
  double least = HUGE_VAL;
  for (const int value : contest.values) {
    result.trials.push_back({value, std::nullopt});
    if (std::ranges::count(qualified, value) == 0) continue;
    const double seconds = result.trials.back().seconds.emplace(seconds_for(contest, value, device) / contest.runs);
    const double score = seconds * (value == contest.favourite ? clearly_faster : 1);
    if (score < least) std::tie(least, result.best) = std::pair(score, value);
  }
  return result;
}

}  // namespace wgx::named

std::string wgx::to_string(const TuneResult& result) {
  std::string lines = result.name + "\n";
  for (const auto& [value, seconds] : result.trials)
    lines += text("{:>8} {:>16}{}\n", value, seconds ? text("{:.1f} us", *seconds * 1e6) : "over a limit",
                  value == result.best ? "  best" : "");
  return lines;
}
