// The command line of the wgx tool.
#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"

namespace {

struct Common {
  std::string device;
  bool stats = false;
  bool profile = false;
  bool explain = false;
};

// In CLI11's order, the last first. A formula such as '-x' gets a space before it, or it would be taken for an option.
std::vector<std::string> prepare_arguments(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  const auto command = static_cast<std::size_t>(std::ranges::find(arguments, "eval") - arguments.begin());
  for (std::size_t i = command + 1; i < arguments.size() && arguments[i].starts_with('-'); ++i) {
    std::string& word = arguments[i];
    if (word == "-o" || word == "--output" || word == "--device") {
      ++i;
    } else if (word != "-h" && !word.starts_with("--")) {
      word.insert(0, " ");
      break;
    }
  }
  std::ranges::reverse(arguments);
  return arguments;
}

// Runs `work`, and gives the exit status.
int guarded(const std::function<void()>& work) {
  try {
    work();
    if (!std::cout.flush()) throw std::runtime_error("cannot write to standard output");
    return 0;
  } catch (const cli::UsageError& error) {
    std::cerr << "wgx: " << error.what() << "\nRun with --help for more information.\n";
    return 2;
  } catch (const std::bad_alloc&) {
    std::cerr << "wgx: the host is out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "wgx: " << error.what() << '\n';
  }
  return 1;
}

wgx::Device choose_device(const std::string& name) {
  try {
    return {name};
  } catch (const wgx::ArgumentError& error) {
    throw cli::UsageError(error.what());
  }
}

int run(const Common& common, bool computes, const std::function<void()>& command) {
  std::optional<wgx::Device> device;
  const int status = guarded([&] {
    if (computes || common.stats || !common.device.empty())
      wgx::set_default_device(device.emplace(choose_device(common.device)));
    const bool traces = computes && (common.profile || common.explain);
    if (traces) wgx::default_device().start_profile();
    command();
    if (!traces) return;
    const std::vector<wgx::KernelProfile> kernels = wgx::default_device().stop_profile();
    if (common.explain) cli::print_sources(kernels);
    if (common.profile) cli::print_times(kernels);
  });
  if (common.stats && device) cli::print_stats(*device);
  return status;
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Array math on any GPU.", "wgx");
  app.set_version_flag("--version", "wgx " + std::string(wgx::version()));
  app.require_subcommand(1);
  Common common;
  const auto add_common = [&](CLI::App* command) {
    command->add_option("--device", common.device, "auto, gpu, gpu:N or cpu (default: WGX_DEVICE, else auto)");
    command->add_flag("--stats", common.stats, "End stderr with the device's counters, as a line of JSON");
    command->add_flag("--profile", common.profile, "Print each kernel's time to stderr");
    command->add_flag("--explain", common.explain, "Print the kernels that ran to stderr");
    return command;
  };
  add_common(&app);

  bool json = false;
  CLI::App* info = add_common(app.add_subcommand("info", "List the devices, with their limits and features"));
  info->add_flag("--json", json, "As JSON");
  CLI::App* ops = add_common(app.add_subcommand("ops", "List the functions, with their parameters"));
  ops->add_flag("--json", json, "As JSON");

  cli::EvalArguments eval_arguments;
  CLI::App* eval = add_common(app.add_subcommand("eval", "Compute a formula"));
  eval->add_option("FORMULA", eval_arguments.formula, "In Python's syntax, such as 'sum(tanh(x * k), axis=0)'")
      ->required();
  eval->add_option("VALUES", eval_arguments.values,
                   "Each as NAME=VALUE: a number, a list such as 1,0.5,0, or a file: .npy, .png, .jpg, FILE.npz:KEY or "
                   "FILE.safetensors:KEY");
  eval->add_option("-o,--output", eval_arguments.outputs,
                   "A file for each result: .npy, .npz, .safetensors or .png (default: print them)")
      ->allow_extra_args(false);

  cli::BenchArguments bench_arguments;
  CLI::App* bench = add_common(app.add_subcommand("bench", "Time the standard workloads"));
  bench->add_flag("--json", bench_arguments.json, "As JSON");
  bench->add_flag("--near", bench_arguments.near, "Also time shapes near each workload's");
  bench->add_option("--only", bench_arguments.only, "Just these workloads, separated by commas")->delimiter(',');

  try {
    app.parse(prepare_arguments(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  wgx::set_log_callback([](wgx::LogLevel level, std::string_view message) {
    if (level != wgx::LogLevel::debug) std::cerr << "wgx: " << message << '\n';
  });
  if (*info) return run(common, false, [&] { cli::print_info(json); });
  if (*ops) return run(common, false, [&] { cli::print_ops(json); });
  if (*eval) return run(common, true, [&] { cli::run_eval(eval_arguments); });
  return run(common, true, [&] { cli::run_bench(bench_arguments); });
}

}  // namespace

int main(int argc, char** argv) {
  try {
    return parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "wgx: " << error.what() << '\n';
    return 1;
  }
}
