// Mixed calls with changing shapes from 8 threads, each checked against plain loops, with the memory along the way.
//
//   wgx_soak [CALLS]        on the default device; 100000 by default
//   wgx_soak exhaust GIB    first fills the device until it refuses, or up to GIB, as a driver may spill to the host
#ifndef _WIN32
#include <sys/resource.h>
#endif

#include <algorithm>
#include <atomic>
#include <cstdio>
#include <numeric>
#include <random>
#include <thread>
#include <wgx/wgx.hpp>

namespace {

using Floats = std::vector<float>;
using wgx::Tensor;

constexpr int thread_count = 8;
constexpr int rounds = 10;

constexpr const char* tripling = R"(
@group(0) @binding(0) var<storage, read_write> x: array<f32>;
@compute @workgroup_size(64) fn main(@builtin(global_invocation_id) id: vec3u) { x[id.x] *= 3; })";

// Small integers, so that every result is exact.
struct Case {
  explicit Case(std::mt19937& random)
      : rows(1 + random() % 40), columns(1 + random() % (random() % 16 == 0 ? 3000 : 90)), values(rows * columns) {
    for (float& value : values) value = static_cast<float>(random() % 16);
  }

  [[nodiscard]] Tensor tensor() const { return wgx::asarray(values, {rows, columns}); }
  template <class Function>
  [[nodiscard]] Floats each(Function function) const {
    Floats result(values.size());
    for (std::size_t i = 0; i < values.size(); ++i) result[i] = function(values[i], i);
    return result;
  }
  [[nodiscard]] Floats column_sums() const {
    Floats sums(columns);
    for (std::size_t i = 0; i < values.size(); ++i) sums[i % columns] += values[i];
    return sums;
  }

  std::size_t rows;
  std::size_t columns;
  Floats values;
};

bool same(const Tensor& x, const Floats& expected) { return x.to_vector<float>() == expected; }

bool rounds_to(const Tensor& x, const Floats& expected) { return same(wgx::round(x), expected); }

bool dtype_is_right(const Case& given, wgx::DType dtype) {
  const Tensor x = wgx::contiguous(wgx::astype(given.tensor(), dtype));
  return same(wgx::real(x * 3 + x), given.each([](float v, std::size_t) { return 4 * v; }));
}

// The threads share these, and new shapes keep replacing their plans.
bool compiled_is_right(const Case& given) {
  static const auto step = wgx::compile([](Tensor& x, double k) {
    x += k;
    return wgx::sum(x - k, 0);
  });
  Tensor x = given.tensor();
  const auto sums_after = [&](float k, float before) {
    Floats sums = given.column_sums();
    for (float& sum : sums) sum += before * static_cast<float>(given.rows);
    return same(step(x, k), sums);
  };
  return sums_after(1, 0) && sums_after(2, 1) && sums_after(4, 3) &&
         same(x, given.each([](float v, std::size_t) { return v + 7; }));
}

// Writes through a view, beside a copy that must not see it.
bool views_are_right(const Case& given) {
  Tensor x = given.tensor();
  const Tensor before = x.index({wgx::Slice{{}, {}, -1}});
  x.assign({wgx::Slice{}, wgx::Slice{0, {}, 2}}, x.index({wgx::Slice{}, wgx::Slice{0, 1}}));
  return same(wgx::flip(before, 0), given.values) && same(x, given.each([&](float v, std::size_t i) {
           return i % given.columns % 2 == 0 ? given.values[i - i % given.columns] : v;
         }));
}

// Every key is alike, so each query gets the mean of the values.
bool attention_is_right(const Case& given) {
  const Tensor values = wgx::reshape(wgx::take(given.tensor(), wgx::arange(32) % given.values.size()), {1, 4, 8});
  Floats sums(8);
  for (std::size_t i = 0; i < 32; ++i) sums[i % 8] += given.values[i % given.values.size()];
  const Tensor queries = wgx::ones({1, given.rows, 8}, {wgx::float16});
  const Tensor mixed = wgx::scaled_dot_product_attention(queries, wgx::ones({1, 4, 8}, {wgx::float16}),
                                                         wgx::astype(values, wgx::float16));
  return rounds_to(mixed.index({0, -1}) * 4, sums);
}

bool call_is_right(unsigned number, Case given) {
  constexpr std::array dtypes{wgx::int8,     wgx::uint16,  wgx::int64,     wgx::uint64,    wgx::float16,
                              wgx::bfloat16, wgx::float64, wgx::complex64, wgx::complex128};
  constexpr unsigned kinds = 20;
  Floats expected = given.values;
  switch (number % kinds) {
    case 0: return same(given.tensor() * 2 + 1, given.each([](float v, std::size_t) { return 2 * v + 1; }));
    case 1: return same(wgx::sum(given.tensor(), 0), given.column_sums());
    case 2: return same(wgx::matmul(wgx::ones({1, given.rows}), given.tensor()), given.column_sums());
    case 3:
      std::partial_sum(expected.begin(), expected.end(), expected.begin());
      return same(wgx::cumsum(given.tensor()), expected);
    case 4: std::ranges::sort(expected); return same(wgx::sort(wgx::asarray(given.values)), expected);
    case 5:
      std::erase_if(expected, [](float v) { return v < 8; });
      return same(wgx::masked_select(given.tensor(), given.tensor() >= 8), expected);
    case 6:
      return same(wgx::take(wgx::arange(16) * 5, wgx::astype(given.tensor(), wgx::int32)),
                  given.each([](float v, std::size_t) { return 5 * v; }));
    case 7:
      return same(given.tensor().T(), given.each([&](float, std::size_t i) {
        return given.values[i % given.rows * given.columns + i / given.rows];
      }));
    case 8:
      return same(
          wgx::conv1d(wgx::asarray(given.values, {1, 1, -1}), wgx::asarray(Floats{1, 1, 0}, {1, 1, 3}), {.padding = 1}),
          given.each([&](float v, std::size_t i) { return i > 0 ? v + given.values[i - 1] : v; }));
    case 9:
      return same(
          wgx::run_batch(wgx::pipe().then("negate").then("abs"), std::vector{given.values, given.values})[1].results(),
          expected);
    case 10:
      if (wgx::default_device().info().backend == "cpu") return true;
      wgx::run_kernel(tripling, {expected});
      return expected == given.each([](float v, std::size_t) { return 3 * v; });
    case 11: return dtype_is_right(given, dtypes.at(number / kinds % dtypes.size()));
    case 12: return same(wgx::sum(wgx::astype(given.tensor(), wgx::float64), 0), given.column_sums());
    case 13:
      return same(
          wgx::matmul(wgx::ones({2, given.rows}, {wgx::float16}), wgx::astype(given.tensor(), wgx::float16)).index({1}),
          given.column_sums());
    case 14: return compiled_is_right(given);
    case 15: return views_are_right(given);
    case 16: return attention_is_right(given);
    case 17:
      return rounds_to(wgx::fft::irfft(wgx::fft::rfft(given.tensor(), {.n = 64, .axis = 0}), {.axis = 0})
                           .index({wgx::Slice{0, given.rows}}),
                       expected);
    case 18:
      return rounds_to(wgx::linalg::solve(wgx::flip(wgx::eye(given.rows), 0), wgx::flip(given.tensor(), 0)), expected);
    default:
      try {
        static_cast<void>(wgx::take(given.tensor(), wgx::full(1, given.values.size())).to_vector<float>());
        return false;
      } catch (const wgx::IndexError&) {
        return true;
      }
  }
}

void report(const char* when, long calls) {
  double host_peak = NAN;
#ifndef _WIN32
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  host_peak = static_cast<double>(usage.ru_maxrss) / 1024;
#endif
  const wgx::Counters counters = wgx::default_device().counters();
  std::printf("%-8s %8ld %14.1f %10.1f %10.1f %9llu\n", when, calls, host_peak,
              static_cast<double>(counters.live_bytes) / 0x1p20, static_cast<double>(counters.pooled_bytes) / 0x1p20,
              static_cast<unsigned long long>(counters.compiles));
  std::fflush(stdout);
}

bool soak(long calls) {
  std::printf("%-8s %8s %14s %10s %10s %9s\n", "", "calls", "host peak, MiB", "live, MiB", "pool, MiB", "compiles");
  std::atomic<long> wrong = 0;
  for (int round = 1; round <= rounds; ++round) {
    std::vector<std::jthread> threads;
    threads.reserve(thread_count);
    for (int t = 0; t < thread_count; ++t) {
      threads.emplace_back([&, random = std::mt19937(round * thread_count + t)]() mutable {
        for (long i = 0; i < calls / rounds / thread_count; ++i) wrong += call_is_right(random(), Case(random)) ? 0 : 1;
      });
    }
    threads.clear();
    report("mixed", calls * round / rounds);
  }
  // Nothing is read here, so only wgx's own bound keeps the queue short.
  Tensor x = wgx::zeros(1000, {wgx::int32});
  for (long i = 1; i <= calls; ++i) {
    x = wgx::contiguous(x + wgx::asarray(std::vector(1000, 1)));
    if (i % (calls / 2) == 0) report("unread", i);
  }
  std::printf("%ld results were wrong\n", wrong.load());
  return wrong == 0 && same(x, Floats(1000, static_cast<float>(calls)));
}

bool exhaust(std::size_t most_gib) {
  constexpr std::int64_t elements = std::int64_t{1} << 28;
  for (const std::int64_t size : {elements, elements / 4 * 3}) {
    std::vector<Tensor> held;
    try {
      while (held.size() * size / elements < most_gib) held.push_back(wgx::contiguous(wgx::arange(size)));
      std::printf("it took all %zu GiB\n", most_gib);
    } catch (const wgx::OutOfMemoryError& error) {
      std::printf("after %zu tensors, with %.1f MiB left in the pool: %s\n", held.size(),
                  static_cast<double>(wgx::default_device().counters().pooled_bytes) / 0x1p20, error.what());
    }
    std::fflush(stdout);
    if (held.empty() || held.back().index({-1}).item<std::int64_t>() != size - 1) return false;
  }
  return soak(800);
}

}  // namespace

int main(int argc, char** argv) {
  try {
    std::printf("%s\n", wgx::default_device().info().name.c_str());
    const std::string argument = argc > 1 ? argv[1] : "100000";
    return (argc == 3 && argument == "exhaust" ? exhaust(std::stoul(argv[2]))
                                               : soak(std::max(std::stol(argument), 80L)))
               ? 0
               : 1;
  } catch (const std::exception& error) {
    std::fprintf(stderr, "%s\n", error.what());
    return 1;
  }
}
