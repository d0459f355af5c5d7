/// Calls that run on a thread of their own, and give a future. Each is ready when the device has done its work.
/// Host data and tensors that are written are used in place: leave them alone until then. As with std::async, the
/// future's destructor waits.
#pragma once

#include <future>

#include "wgx/batch.hpp"
#include "wgx/stop.hpp"

namespace wgx {

namespace detail {

// A browser gives a program no threads, so there the work is done when its result is asked for.
#ifdef __EMSCRIPTEN__
inline constexpr std::launch in_background = std::launch::deferred;
#else
inline constexpr std::launch in_background = std::launch::async;
#endif

template <class Work>
auto later(const std::stop_token& stop, Work work) {
  return std::async(in_background, [stop, work = std::move(work)] {
    const StopScope scope(stop);
    return work();
  });
}

inline Results finished(Results results) {
  for (const Tensor& result : results.tensors()) compute(result);
  for (const Tensor& result : results.tensors()) result.device().synchronize();
  return results;
}

/// Waits for the devices of the tensors that a launch was given by reference.
WGX_API void finish(const KernelArguments& arguments);

}  // namespace detail

/// Tensor::to_vector. Later changes to `x` do not show in the result.
template <detail::Element E>
std::future<std::vector<E>> to_vector_async(const Tensor& x, const std::stop_token& stop = {}) {
  return detail::later(stop, [x] { return x.to_vector<E>(); });
}

inline std::future<void> run_kernel_async(std::string_view source, const KernelArguments& arguments,
                                          const LaunchOptions& options = {}) {
  return detail::later(options.stop, [source = std::string(source), arguments, options] {
    run_kernel(source, arguments, options);
    detail::finish(arguments);
  });
}

inline std::future<void> run_kernel_async(const Kernel& kernel, const KernelArguments& arguments,
                                          const LaunchOptions& options = {}) {
  return detail::later(options.stop, [=] {
    kernel(arguments, options);
    detail::finish(arguments);
  });
}

inline std::future<Results> run_async(const Operation& operation, const Inputs& inputs,
                                      const RunOptions& options = {}) {
  return detail::later(options.stop, [=] { return detail::finished(run(operation, inputs, options)); });
}

inline std::future<Results> run_async(const Pipe& pipe, const RunOptions& options = {}) {
  return detail::later(options.stop, [=] { return detail::finished(pipe.run(options)); });
}

inline std::future<Results> run_async(const Pipe& pipe, const Input& data, const RunOptions& options = {}) {
  return detail::later(options.stop, [=] { return detail::finished(pipe(data, options)); });
}

inline std::future<std::vector<Outcome>> run_many_async(const std::vector<Job>& jobs,
                                                        const BatchOptions& options = {}) {
  return detail::later({}, [=] { return run_many(jobs, options); });
}

inline std::future<std::vector<Outcome>> run_batch_async(const Operation& operation, const std::vector<Inputs>& items,
                                                         const BatchOptions& options = {}) {
  return detail::later({}, [=] { return run_batch(operation, items, options); });
}

inline std::future<std::vector<Outcome>> run_batch_async(const Pipe& pipe, const std::vector<Input>& items,
                                                         const BatchOptions& options = {}) {
  return detail::later({}, [=] { return run_batch(pipe, items, options); });
}

}  // namespace wgx
