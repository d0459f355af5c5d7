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

void print_info(bool json);
void print_ops(bool json);

struct EvalArguments {
  std::string formula;
  std::vector<std::string> values;
  std::vector<std::string> outputs;
};
void run_eval(const EvalArguments& arguments);

struct BenchArguments {
  bool json = false;
  bool near = false;
  std::vector<std::string> only;
};
void run_bench(const BenchArguments& arguments);

// NAME=VALUE arguments, whose values are numbers, lists or files.
std::map<std::string, wgx::Argument> read_values(const std::vector<std::string>& arguments);

// What --explain, --profile and --stats write to stderr.
void print_sources(const std::vector<wgx::KernelProfile>& kernels);
void print_times(const std::vector<wgx::KernelProfile>& kernels);
void print_stats(const wgx::Device& device);

}  // namespace cli
