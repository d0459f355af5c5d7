// The command line of the wgx tool.

#include <CLI/CLI.hpp>
#include <iostream>

#include "commands.hpp"
#include "platform/signals.hpp"

namespace {

struct Common {
  std::string device;
  std::string trace;
  bool stats = false;
  bool profile = false;
  bool explain = false;
};

enum class Needs : std::uint8_t { nothing, any_device, webgpu };

struct Command {
  CLI::App* options;
  Needs needs;
  std::function<void()> run;
};

constexpr const char* values_help =
    "Each as NAME=VALUE: a number, a list such as 1,0.5,0, or a file: .npy, .png, .jpg, FILE.npz:KEY or "
    "FILE.safetensors:KEY";

// In CLI11's order, the last first. A formula such as '-x' gets a space before it, or it would be taken for an option.
std::vector<std::string> prepare_arguments(int argc, char** argv) {
  std::vector<std::string> arguments(argv + std::min(argc, 1), argv + argc);
  const auto command = static_cast<std::size_t>(std::ranges::find(arguments, "eval") - arguments.begin());
  for (std::size_t i = command + 1; i < arguments.size() && arguments[i].starts_with('-'); ++i) {
    std::string& word = arguments[i];
    if (word == "-o" || word == "--output" || word == "--device" || word == "--trace") {
      ++i;
    } else if (word != "-h" && !word.starts_with("--")) {
      word.insert(word.begin(), ' ');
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
  } catch (const wgx::CancelledError&) {
    std::cerr << "wgx: stopped\n";
  } catch (const std::bad_alloc&) {
    std::cerr << "wgx: the host is out of memory\n";
  } catch (const std::exception& error) {
    std::cerr << "wgx: " << error.what() << '\n';
  }
  return 1;
}

wgx::Device choose_device(const std::string& name, Needs needs) {
  try {
    return needs == Needs::webgpu ? wgx::shader_device(name) : wgx::Device(name);
  } catch (const wgx::ArgumentError& error) {
    throw cli::UsageError(error.what());
  }
}

int run(const Common& common, const Command& command) {
  std::optional<wgx::Device> device;
  const int status = guarded([&] {
    const wgx::StopScope scope(wgx::platform::catch_interrupts());
    const bool computes = command.needs != Needs::nothing;
    if (computes || common.stats || !common.device.empty())
      wgx::set_default_device(device.emplace(choose_device(common.device, command.needs)));
    if (!computes || (!common.profile && !common.explain && common.trace.empty())) return command.run();
    const wgx::Profile profile = wgx::profile(command.run);
    if (common.explain) cli::print_sources(profile.kernels);
    if (common.profile) std::cerr << profile.table();
    if (!common.trace.empty()) profile.save_trace(common.trace);
  });
  if (common.stats && device) cli::print_stats(*device);
  if (status != 0) wgx::platform::pass_interrupt_on();
  return status;
}

// A repeated option that takes one word each time, so that it leaves NAME=VALUE words alone.
void add_repeated(CLI::App* options, const std::string& name, cli::Words& words, const std::string& help) {
  options->add_option(name, words, help)->allow_extra_args(false);
}

void add_bounds(CLI::App* options, std::string& bounds) {
  options->add_option("--bounds", bounds, "What an index outside an array does (default: raise)")
      ->check(CLI::IsMember({"raise", "clamp"}));
}

Command describe(CLI::App* options, void (*print)(bool)) {
  const auto json = std::make_shared<bool>(false);
  options->add_flag("--json", *json, "As JSON");
  return {options, Needs::nothing, [=] { print(*json); }};
}

Command compute(CLI::App* options, const char* subject, const char* help, void (*run)(const cli::ComputeArguments&)) {
  const auto given = std::make_shared<cli::ComputeArguments>();
  options->add_option(subject, given->subject, help)->required();
  options->add_option("VALUES", given->values, values_help);
  add_repeated(options, "-o,--output", given->outputs,
               "A file for each result: .npy, .npz, .safetensors or .png; FILE:KEY for one array of an archive "
               "(default: print them)");
  return {options, Needs::any_device, [=] { run(*given); }};
}

Command kernel(CLI::App* options) {
  const auto given = std::make_shared<cli::KernelArguments>();
  options->add_option("FILE", given->file, "The shader")->required();
  options->add_option("VALUES", given->values, values_help);
  add_repeated(options, "--out", given->outputs, "NAME=FILE: save an array (default: print those that are written)");
  add_repeated(options, "--zeros", given->zeros, "NAME=COUNT: an array of that many WGSL elements");
  const auto add_grid = [&](const char* name, std::vector<std::int64_t>& grid, const char* help) {
    return options->add_option(name, grid, help)
        ->delimiter(',')
        ->allow_extra_args(false)
        ->check(CLI::Range(std::int64_t{0}, std::int64_t{INT64_MAX}));
  };
  add_grid("--workgroups", given->workgroups,
           "X[,Y[,Z]]: the grid (default: a thread for each element of the largest array)")
      ->excludes(add_grid("--threads", given->threads, "X[,Y[,Z]]: the grid in threads"));
  options->add_option("--entry", given->entry, "The entry point (default: the only one, else main)");
  add_bounds(options, given->bounds);
  options->add_option("--steps", given->steps, "Run it this many times")
      ->check(CLI::Range(std::int64_t{1}, std::int64_t{INT64_MAX}));
  add_repeated(options, "--swap", given->swaps, "A,B: exchange two arrays between steps");
  return {options, Needs::webgpu, [=] { cli::run_kernel(*given); }};
}

Command filter(CLI::App* options) {
  const auto given = std::make_shared<cli::FilterArguments>();
  options->add_option("SHADER", given->shaders, "Each a .wgsl file or a name from --list; they run in order");
  options->add_flag("--list", given->list, "List the shaders that wgx ships");
  options->add_option("-i,--input", given->input, "Raw frames, y4m, a PNG or a JPEG (default: stdin)");
  options->add_option("-o,--output", given->output, "The same kind of file (default: stdout)");
  options->add_option("--size", given->size, "WxH of raw frames (default: 1920x1080)");
  options->add_option("--format", given->format,
                      "Of raw frames: bgra (default), rgba, rgb24, gray, yuv420p, nv12 and more");
  options->add_option("--out-size", given->out_size, "WxH of the output (default: the input's)");
  options
      ->add_option("--matrix", given->matrix,
                   "Of YUV (default: the header's; else bt709 for HD in limited range, else bt601)")
      ->check(CLI::IsMember({"bt601", "bt709"}));
  options->add_option("--range", given->range, "Of YUV (default: the header's, else limited)")
      ->check(CLI::IsMember({"full", "limited"}));
  options->add_option("--fps", given->fps, "For frame.time (default: the header's, else 25)");
  options->add_option("--second", given->second, "A stream or a picture for the texture `second`");
  add_bounds(options, given->bounds);
  add_repeated(options, "--set", given->values,
               "NAME=VALUE for each shader that has it, or 2.NAME=VALUE for the second");
  return {options, Needs::webgpu, [=] { cli::run_filter(*given); }};
}

Command tune(CLI::App* options) {
  const auto given = std::make_shared<cli::TuneArguments>();
  options->add_flag("--json", given->json, "As JSON");
  options->add_option("--only", given->only, "Just these routines, separated by commas")->delimiter(',');
  return {options, Needs::any_device, [=] { cli::run_tune(*given); }};
}

Command check(CLI::App* options) {
  const auto seconds = std::make_shared<double>(60);
  options->add_option("--seconds", *seconds, "Start no test after this long (default: 60)")
      ->check(CLI::Range(0.0, 1e6));
  return {options, Needs::webgpu, [=] { cli::run_check(*seconds); }};
}

Command bench(CLI::App* options) {
  const auto given = std::make_shared<cli::BenchArguments>();
  options->add_flag("--json", given->json, "As JSON");
  options->add_flag("--near", given->with_near_shapes, "Also time shapes near each workload's");
  options->add_option("--only", given->only, "Just these workloads, separated by commas")->delimiter(',');
  return {options, Needs::any_device, [=] { cli::run_bench(*given); }};
}

int parse_and_run(int argc, char** argv) {
  CLI::App app("Array math on any GPU.", "wgx");
  app.set_version_flag("--version", std::string("wgx ").append(wgx::version()));
  app.require_subcommand(1);
  Common common;
  const auto add_common = [&](CLI::App* options) {
    options->add_option("--device", common.device, "auto, gpu, gpu:N or cpu (default: WGX_DEVICE, else auto)");
    options->add_flag("--stats", common.stats, "End stderr with the device's counters, as a line of JSON");
    options->add_flag("--profile", common.profile, "Print each kernel's time to stderr");
    options->add_option("--trace", common.trace, "Save each launch's time to this file, which Perfetto opens");
    options->add_flag("--explain", common.explain, "Print the kernels that ran to stderr");
    return options;
  };
  add_common(&app);
  const auto add = [&](const char* name, const char* help) { return add_common(app.add_subcommand(name, help)); };
  const std::vector<Command> commands{
      describe(add("info", "List the devices, with their limits and features"), cli::print_info),
      describe(add("ops", "List the functions and the named operations, with their parameters"), cli::print_ops),
      compute(add("eval", "Compute a formula"), "FORMULA", "In Python's syntax, such as 'sum(tanh(x * k), axis=0)'",
              cli::run_eval),
      compute(add("run", "Run a named operation"), "OP", "One of those that `wgx ops` lists last", cli::run_operation),
      kernel(add("kernel", "Run a WGSL compute shader, bound by its variables' names")),
      filter(add("filter", "Run shaders over video frames, from stdin to stdout")),
      check(add("check", "Test this GPU and its driver, and print a report")),
      tune(add("tune", "Find and keep the fastest settings for this device")),
      bench(add("bench", "Time the standard workloads"))};

  try {
    app.parse(prepare_arguments(argc, argv));
  } catch (const CLI::ParseError& error) {
    return app.exit(error) == 0 ? 0 : 2;
  }
  wgx::set_log_callback([](wgx::LogLevel level, std::string_view message) {
    if (level != wgx::LogLevel::debug) std::cerr << "wgx: " << message << '\n';
  });
  // stdout is for results.
  wgx::set_print_callback([](std::string_view lines) { std::cerr << lines; });
  Command command = *std::ranges::find(commands, app.get_subcommands().front(), &Command::options);
  const CLI::Option* list = command.options->get_option_no_throw("--list");
  if (list != nullptr && list->count() > 0) command.needs = Needs::nothing;
  return run(common, command);
}

}  // namespace

int main(int argc, char** argv) {
  wgx::platform::prepare_standard_streams();
  try {
    return parse_and_run(argc, argv);
  } catch (const std::exception& error) {
    std::cerr << "wgx: " << error.what() << '\n';
    return 1;
  }
}
