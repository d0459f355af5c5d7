// The subcommands of the tool.
#pragma once

#include <stdexcept>
#include <string>
#include <vector>

#include "wgx/wgx.hpp"

namespace cli {

// The command line itself is wrong. The exit status is 2.
class UsageError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

using Words = std::vector<std::string>;

void print_info(bool json);
void print_ops(bool json);

// For eval, whose subject is a formula, and run, whose subject is an operation's name.
struct ComputeArguments {
  std::string subject;
  Words values;
  Words outputs;
};
void run_eval(const ComputeArguments& arguments);
void run_operation(const ComputeArguments& arguments);

struct KernelArguments {
  std::string file;
  Words values;
  Words outputs;
  Words zeros;
  Words swaps;
  std::vector<std::int64_t> workgroups;
  std::vector<std::int64_t> threads;
  std::string entry;
  std::string bounds;
  std::int64_t steps = 1;
};
void run_kernel(const KernelArguments& arguments);

struct FilterArguments {
  Words shaders;
  Words values;
  std::string input, output, second, size, out_size, format, matrix, range, fps, bounds;
  bool list = false;
};
void run_filter(const FilterArguments& arguments);

struct BenchArguments {
  bool json = false;
  bool with_near_shapes = false;
  Words only;
};
void run_bench(const BenchArguments& arguments);

struct TuneArguments {
  bool json = false;
  Words only;
};
void run_tune(const TuneArguments& arguments);

// It starts no test after that many seconds.
void run_check(double seconds);

// What --explain and --stats write to stderr.
void print_sources(const std::vector<wgx::KernelProfile>& kernels);
void print_stats(const wgx::Device& device);

}  // namespace cli
