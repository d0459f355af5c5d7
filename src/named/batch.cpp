// The caller's thread queues each item's upload, work and download, and only then waits for an earlier item's. So the
// GPU has work while the host copies. A large result is copied out by another thread, while the next item goes in.
#include "wgx/batch.hpp"

#include <deque>
#include <future>

#include "core/stop.hpp"
#include "named/plan.hpp"
#include "schedule/schedule.hpp"
#include "tensor/access.hpp"
#include "wgx/async.hpp"
#include "wgx/stop.hpp"

namespace wgx {
namespace {

using named::Plan;

// Beside the newest item.
constexpr std::size_t most_waiting = 8;
constexpr std::uint64_t most_waiting_bytes = std::uint64_t{32} << 20;

// Fewer are not worth a thread.
constexpr std::uint64_t least_copied_aside = std::uint64_t{2} << 20;

// An item whose results are on their way.
struct Item {
  std::size_t number;
  Plan plan;
  Results results{};
  std::vector<std::function<void(void*)>> reads{};  // None where they are on the CPU already.
  std::uint64_t bytes = 0;
  std::exception_ptr error{};
  std::future<std::vector<Tensor>> arriving{};
};

class Batch {
 public:
  Batch(std::size_t count, const BatchOptions& options) : count_(count), options_(options) { outcomes_.reserve(count); }

  std::vector<Outcome> run(const std::function<Plan(std::size_t)>& plan) && {
    for (std::size_t number = 0; number < count_; ++number) {
      Item item{number, plan(number)};
      guard(item, [&] {
        copy_oldest_aside();
        start(item);
      });
      waiting_bytes_ += item.bytes;
      waiting_.push_back(std::move(item));
      while (!waiting_.empty() && (waiting_.front().reads.empty() || waiting_.size() > most_waiting ||
                                   (waiting_.size() > 1 && waiting_bytes_ > most_waiting_bytes)))
        finish_oldest();
    }
    while (!waiting_.empty()) finish_oldest();
    return std::move(outcomes_);
  }

 private:
  static void guard(Item& item, const std::function<void()>& work) {
    const auto about = [&](const std::exception& error) {
      return text("item {} ({}): {}", item.number, item.plan.name(), error.what());
    };
    try {
      return work();
    } catch (Error& error) {
      reword(error, about(error));
      item.error = std::current_exception();
    } catch (const std::exception& error) {
      item.error = std::make_exception_ptr(Error(about(error)));
    }
    item.reads.clear();
  }

  static void queue(Item& item, const Device& device) {
    item.reads.clear();
    item.bytes = 0;
    item.results = item.plan.evaluate(device, true);
    for (const Tensor& result : item.results.tensors()) {
      const NodePtr& node = node_of(result, "batch");
      if (is_cpu(device)) {
        schedule::check_indices(node);
      } else {
        item.reads.push_back(schedule::start_read(node));
        item.bytes += node->bytes();
      }
    }
  }

  void start(Item& item) {
    {
      const StopScope scope(options_.stop);
      check_stop();
    }
    item.plan.start().attempt(item.plan.can_use_cpu(), [&](const Device& device) {
      try {
        const StopScope scope(options_.stop);
        queue(item, device);
      } catch (const OutOfMemoryError&) {
        // The items before it may hold what it needs.
        if (waiting_.empty()) throw;
        for (Item& earlier : waiting_) guard(earlier, [&] { collect(earlier); });
        queue(item, device);
      }
    });
  }

  static std::vector<Tensor> fetch(const std::vector<Tensor>& results,
                                   const std::vector<std::function<void(void*)>>& reads) {
    std::vector<Tensor> arrived;
    for (const Tensor& result : results) {
      const NodePtr node = schedule::empty(open(Device("cpu")), {result.dtype(), result.shape()});
      reads[arrived.size()](host_memory(*node));
      arrived.push_back(wrap(node));
    }
    return arrived;
  }

  void copy_oldest_aside() {
    if (waiting_.empty()) return;
    Item& oldest = waiting_.front();
    if (oldest.reads.empty() || oldest.arriving.valid() || oldest.bytes < least_copied_aside) return;
    oldest.arriving =
        std::async(detail::in_background | std::launch::deferred, fetch, oldest.results.tensors(), oldest.reads);
  }

  static void collect(Item& item) {
    if (item.reads.empty()) return;
    try {
      item.results = {item.results.names(),
                      item.arriving.valid() ? item.arriving.get() : fetch(item.results.tensors(), item.reads)};
      item.reads.clear();
    } catch (const std::exception&) {
      item.plan.call().recover(item.plan.can_use_cpu(), [&](const Device& cpu) { queue(item, cpu); });
    }
  }

  void finish_oldest() {
    waiting_bytes_ -= waiting_.front().bytes;
    Item item = std::move(waiting_.front());
    waiting_.pop_front();
    guard(item, [&] { collect(item); });
    outcomes_.push_back(item.error ? Outcome(item.error) : Outcome(std::move(item.results)));
    if (options_.progress) options_.progress(outcomes_.size(), count_);
  }

  std::size_t count_;
  const BatchOptions& options_;
  std::deque<Item> waiting_;
  std::uint64_t waiting_bytes_ = 0;
  std::vector<Outcome> outcomes_;
};

RunOptions with_defaults(RunOptions own, const BatchOptions& batch) {
  if (!own.dtype) own.dtype = batch.dtype;
  if (!own.device) own.device = batch.device;
  return own;
}

}  // namespace

const Results& Outcome::results() const {
  if (error_) std::rethrow_exception(error_);
  return results_;
}

std::string Outcome::error() const {
  try {
    static_cast<void>(results());
    return "";
  } catch (const std::exception& error) {
    return error.what();
  }
}

std::vector<Outcome> run_many(const std::vector<Job>& jobs, const BatchOptions& options) {
  return Batch(jobs.size(), options).run([&](std::size_t i) {
    return Plan(jobs[i].operation, jobs[i].inputs, with_defaults(jobs[i].options, options));
  });
}

std::vector<Outcome> run_batch(const Operation& operation, const std::vector<Inputs>& items,
                               const BatchOptions& options) {
  return Batch(items.size(), options).run([&](std::size_t i) {
    return Plan(operation, items[i], with_defaults({}, options));
  });
}

std::vector<Outcome> run_batch(const Pipe& pipe, const std::vector<Input>& items, const BatchOptions& options) {
  return Batch(items.size(), options).run([&](std::size_t i) {
    return Plan(pipe, &items[i], with_defaults({}, options));
  });
}

}  // namespace wgx
