#include "core/parallel.hpp"

#include <gtest/gtest.h>

#include <atomic>
#include <stdexcept>
#include <thread>
#include <vector>

namespace wgx {
namespace {

TEST(Parallel, TheCallerDoesItsOwnWorkOnceBesideTheTasks) {
  for (const int threads : {1, 16}) {
    for (const int count : {0, 1, 1000}) {
      std::vector<int> calls(count);
      std::vector<std::thread::id> ran_on;
      const auto task = [&](std::int64_t i) { ++calls[i]; };
      parallel_for(count, task, threads, [&] { ran_on.push_back(std::this_thread::get_id()); });
      EXPECT_EQ(calls, std::vector<int>(count, 1));
      EXPECT_EQ(ran_on, std::vector{std::this_thread::get_id()});
    }
  }
}

TEST(Parallel, AnErrorInTheCallersWorkIsPassedOnOnceNoTaskRuns) {
  std::atomic<int> running = 0;
  const auto task = [&](std::int64_t) {
    ++running;
    std::this_thread::yield();
    --running;
  };
  const auto fail = [] {
    std::this_thread::yield();
    throw std::range_error("lost");
  };
  for (int trial = 0; trial < 200; ++trial) {
    EXPECT_THROW(parallel_for(1000, task, 16, fail), std::range_error);
    ASSERT_EQ(running, 0);
  }
}

}  // namespace
}  // namespace wgx
