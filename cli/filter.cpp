// wgx filter
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <charconv>
#include <cmath>
#include <iostream>

#include "terminal.hpp"
#include "values.hpp"

namespace cli {
namespace {

void print_filters() {
  for (const auto& [name, summary, parameters] : wgx::filters()) {
    std::cout << fmt::format("{:<12}{}\n", name, summary);
    for (const auto& [parameter, value] : parameters)
      std::cout << fmt::format("{:<14}--set {}={}\n", "", parameter, fmt::join(value, ","));
  }
}

std::optional<wgx::FrameSize> parse_size(const std::string& text) {
  if (text.empty()) return {};
  wgx::FrameSize size{0, 0};
  const char* const end = text.data() + text.size();
  const char* at = std::from_chars(text.data(), end, size.width).ptr;
  if (*at == 'x' || *at == 'X') at = std::from_chars(at + 1, end, size.height).ptr;
  if (at != end || size.width < 1 || size.height < 1)
    throw UsageError("'" + text + "' is no size; write it as 1920x1080");
  return size;
}

std::optional<double> parse_rate(const std::string& text) {
  if (text.empty()) return {};
  const std::size_t slash = text.find_first_of("/:");
  const auto value = [](const std::string& part) { return parse_number(part).value_or(0).value(); };
  const double rate = value(text.substr(0, slash)) / (slash == std::string::npos ? 1 : value(text.substr(slash + 1)));
  if (!std::isfinite(rate) || rate <= 0)
    throw UsageError("'" + text + "' is no frame rate; write it as 25 or 30000/1001");
  return rate;
}

// A shipped shader's name comes before a file's.
wgx::FrameShader find_shader(const std::string& word) {
  const bool is_shipped = std::ranges::count(wgx::filters(), word, &wgx::FilterInfo::name) > 0;
  const bool is_bare = std::ranges::all_of(word, [](unsigned char c) { return std::isalpha(c) != 0 || c == '_'; });
  std::error_code ignored;
  return is_shipped || (is_bare && !std::filesystem::exists(word, ignored)) ? word : wgx::FrameShader::load(word);
}

}  // namespace

void run_filter(const FilterArguments& arguments) {
  if (arguments.list) return print_filters();
  if (arguments.shaders.empty()) throw UsageError("name a shader: a .wgsl file, or one of those that --list shows");
  try {
    if (!arguments.format.empty()) wgx::FrameFormat::named(arguments.format);
  } catch (const wgx::ArgumentError& error) {
    throw UsageError(error.what());
  }
  wgx::StreamOptions options{.input = arguments.input,
                             .output = arguments.output,
                             .second = arguments.second,
                             .size = parse_size(arguments.size),
                             .format = arguments.format,
                             .fps = parse_rate(arguments.fps),
                             .values = read_inputs(arguments.values, "cpu"),
                             .out_size = parse_size(arguments.out_size),
                             .bounds = arguments.bounds};
  if (!arguments.matrix.empty())
    options.matrix = arguments.matrix == "bt709" ? wgx::ColorMatrix::bt709 : wgx::ColorMatrix::bt601;
  if (!arguments.range.empty()) options.full_range = arguments.range == "full";
  std::vector<wgx::FrameShader> shaders;
  std::ranges::transform(arguments.shaders, std::back_inserter(shaders), find_shader);

  StatusLine status;
  std::chrono::steady_clock::time_point start;
  std::uint64_t frames = 0;
  const auto speed = [&] {
    const std::chrono::duration<double> time = std::chrono::steady_clock::now() - start;
    return fmt::format("{} frames, {:.1f} fps", frames, static_cast<double>(frames - 1) / time.count());
  };
  options.progress = [&](std::uint64_t count) {
    frames = count;
    if (count == 1) start = std::chrono::steady_clock::now();
    if (count > 1 && status.is_due()) status.show(speed());
  };
  try {
    if (wgx::filter_stream(shaders, options) > 0) status.keep(speed());
  } catch (const wgx::ArgumentError& error) {
    if (std::string_view(error.what()).find("' has no value") == std::string_view::npos) throw;
    throw std::runtime_error(fmt::format("{}\nGive values with --set NAME=VALUE.", error.what()));
  }
}

}  // namespace cli
