// wgx check: formulas on the user's adapter, beside the CPU back end.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>
#include <iostream>

#include "commands.hpp"
#include "terminal.hpp"

namespace cli {
namespace {

struct Case {
  std::string formula;
  // How far a value may be off, as a share of itself, and of the largest one.
  double relative = 0;
  double of_largest = 0;
};

// They are made on the CPU, so both sides get the same bits. Each of a's odd values meets each of b's.
const std::map<std::string, const char*> inputs{{"a", "concat([repeat(odd, 12), normal(4001, seed=1) * 3])"},
                                                {"b", "concat([tile(odd, 12), normal(4001, seed=2) * 3])"},
                                                {"x", "normal(1000003, seed=3)"},
                                                {"m", "normal((301, 257), seed=4)"},
                                                {"i", "astype(normal(4145, seed=5) * 100000, int32)"},
                                                {"j", "astype(normal(4145, seed=6) * 9, int32)"},
                                                {"k", "astype(uniform(1000003, seed=7) * 257, int32)"},
                                                {"image", "normal((2, 16, 37, 41), seed=8)"}};
constexpr const char* odd_values =
    "odd = asarray([0.0, -0.0, 1, -1, 0.5, -2.5, 7, 1e-9, 1e9, inf, -inf, nan], float32); ";

// The routines come first, since they are the most likely to differ, and a slow adapter may not get to the end.
std::vector<Case> cases() {
  std::vector<Case> list;
  for (const char* formula : {"cumsum(k)",
                              "cumsum(k[3:].reshape(-1, 100), axis=0)",
                              "cummax(x)",
                              "x[x > 0]",
                              "nonzero(m > 1)",
                              "sort(x)",
                              "sort(a)",
                              "argsort(m)",
                              "topk(x, 20)",
                              "sum(k)",
                              "argmax(x)",
                              "max(m, axis=0)",
                              "min(a)",
                              "bincount(k)",
                              "histogram(x)[0]",
                              "take(x, k)",
                              "contiguous(m.T)",
                              "unique(j)",
                              "searchsorted(sort(x), m)",
                              "pad(astype(m > 0, uint8), 3)",
                              "astype(a, float16)",
                              "astype(a, bfloat16)",
                              "astype(a, int32)",
                              "a + b",
                              "a * b",
                              "a / b",
                              "a < b",
                              "maximum(a, b)",
                              "round(a)",
                              "sqrt(a)",
                              "i // j",
                              "i % j",
                              "astype(i, int64) * i * i // (j | 1)",
                              "astype(a, float64) / b + a",
                              "max_pool2d(image, 3)"})
    list.push_back({formula});
  for (const char* formula :
       {"sum(x * x)", "sum(m, axis=0)", "var(m, axis=1)", "cumsum(x)", "m @ m.T", "m @ m[0]", "m.T @ m[:, :3]",
        "scatter_add(zeros(257), k, x)", "conv2d(image, image[:, :, :3, :3].reshape(2, 16, 3, 3), padding=1)",
        "conv2d(image, m[:48, :144].reshape(48, 16, 3, 3))", "softmax(m)", "layer_norm(m)",
        "scaled_dot_product_attention(m[:, :64], m[:, 64:128], m[:, 128:192])",
        "scaled_dot_product_attention(m[:1, :64], m[:, 64:128], m[:, 128:192])", "abs(fft.fft(x[:360000]))",
        "linalg.cholesky(m.T @ m + 99 * eye(257))", "linalg.solve(m[:257] + 40 * eye(257), m[0])",
        "astype(m, float64) @ m.T"})
    list.push_back({formula, 0, 1e-4});
  list.push_back({"h = astype(m, float16); h @ h.T", 0, 2e-3});
  list.push_back({"h = astype(m[:, :64], float16); scaled_dot_product_attention(h, h, h)", 0, 4e-3});
  for (const auto& [dtype, error] : {std::pair("float32", 2e-6), {"float64", 1e-14}}) {
    for (const char* call : {"exp(a)", "log(a)", "log1p(a)", "sin(a)", "tan(a)", "atan2(a, b)", "tanh(a)", "erf(a)",
                             "hypot(a, b)", "a % b", "abs(a) ** clip(b, -3, 3)"})
      list.push_back({fmt::format("a = astype(a, {}); {}", dtype, call), error});
  }
  return list;
}

// Empty if they agree.
std::string difference(const wgx::Tensor& found, const wgx::Tensor& expected, const Case& how) {
  if (found.shape() != expected.shape())
    return fmt::format("the shape is {}, not {}", to_string(found.shape()), to_string(expected.shape()));
  if (!wgx::is_floating(expected.dtype()))
    return found.to_vector<std::int64_t>() == expected.to_vector<std::int64_t>() ? "" : "the integers differ";
  const std::vector<double> ours = found.to_vector<double>();
  const std::vector<double> right = expected.to_vector<double>();
  double largest = 0;
  for (const double value : right) largest = std::isfinite(value) ? std::max(largest, std::abs(value)) : largest;
  for (std::size_t i = 0; i < right.size(); ++i) {
    const bool is_same = (ours[i] == right[i] && std::signbit(ours[i]) == std::signbit(right[i])) ||
                         (std::isnan(ours[i]) && std::isnan(right[i]));
    const double room = how.relative * std::abs(right[i]) + how.of_largest * largest;
    const bool is_close = std::isfinite(room) && std::abs(ours[i] - right[i]) < room;
    if (!is_same && !is_close) return fmt::format("element {} is {}, not {}", i, ours[i], right[i]);
  }
  return "";
}

}  // namespace

void run_check(double seconds) {
  const wgx::Device device = wgx::default_device();
  const wgx::DeviceInfo& info = device.info();
  std::cout << fmt::format("wgx {}\n{}: {}, {}, {}, on {}\nfeatures: {}\n", wgx::version(), info.name, info.kind,
                           info.api, info.driver, info.runtime, fmt::join(info.features, " "))
            << std::flush;
  std::map<std::string, wgx::Argument> on_cpu;
  std::map<std::string, wgx::Argument> on_device;
  for (const auto& [name, formula] : inputs) {
    const wgx::Tensor input = wgx::eval(std::string(odd_values) + formula, {}, {.device = "cpu"});
    on_cpu.emplace(name, input);
    on_device.emplace(name, wgx::to_device(input, device));
  }

  const std::vector<Case> all = cases();
  const auto end = std::chrono::steady_clock::now() + std::chrono::duration<double>(seconds);
  std::size_t done = 0;
  std::size_t faults = 0;
  StatusLine status;
  // At once, since a driver may end the process.
  const auto report = [&](const Case& each, std::string_view fault) {
    status.wipe();
    std::cout << "FAILED " << each.formula << ": " << fault << '\n' << std::flush;
    ++faults;
  };
  for (; done < all.size() && (done == 0 || std::chrono::steady_clock::now() < end); ++done) {
    const Case& each = all[done];
    status.show(fmt::format("test {} of {}: {:.50}", done + 1, all.size(), each.formula));
    const std::vector<wgx::Tensor> expected = wgx::eval_all(each.formula, on_cpu);
    try {
      const std::vector<wgx::Tensor> found = wgx::eval_all(each.formula, on_device);
      for (std::size_t i = 0; i < found.size(); ++i) {
        if (const std::string fault = difference(found[i], expected[i], each); !fault.empty()) report(each, fault);
      }
    } catch (const wgx::CancelledError&) {
      throw;
    } catch (const wgx::Error& error) {
      report(each, error.what());
      if (device.status() != wgx::DeviceStatus::open) break;
    }
  }
  status.wipe();
  std::cout << fmt::format("{} of {} tests ran, and found {} faults\n", done, all.size(), faults) << std::flush;
  if (faults > 0) throw std::runtime_error("this device gives wrong results; please report the lines above");
}

}  // namespace cli
