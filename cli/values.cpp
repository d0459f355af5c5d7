#include "values.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <charconv>
#include "platform/numbers.hpp"

namespace cli {
namespace {

template <class T>
std::optional<T> parse_as(std::string_view text) {
  T value{};
  const char* const end = text.data() + text.size();
  std::from_chars_result read{};
  if constexpr (std::same_as<T, double>) {
    read = wgx::platform::read_float(text, value);
  } else {
    read = std::from_chars(text.data(), text.data() + text.size(), value);
  }
  return read.ec == std::errc() && read.ptr == end ? std::optional(value) : std::nullopt;
}

// Unset unless it is numbers with commas between them.
std::optional<std::vector<wgx::Scalar>> parse_list(std::string_view text) {
  std::vector<wgx::Scalar> numbers;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const auto number = parse_number(item);
    if (!number) return {};
    numbers.push_back(*number);
  }
  return numbers;
}

wgx::Tensor load(const std::string& text, const wgx::Device& device) {
  // Both a path and a key may have colons, so the file is the longest start that exists.
  std::error_code error;
  if (std::filesystem::exists(text, error)) return wgx::load(text, {device});
  for (std::size_t colon = text.rfind(':'); colon != std::string::npos && colon > 0;
       colon = text.rfind(':', colon - 1)) {
    if (std::filesystem::exists(text.substr(0, colon), error))
      return wgx::load(text.substr(0, colon), text.substr(colon + 1), {device});
  }
  throw std::runtime_error("'" + text + "' is not a number, a list of numbers, or a file that exists");
}

wgx::Input read_input(const std::string& text, const wgx::Device& device) {
  if (const auto number = parse_number(text)) return *number;
  if (auto list = parse_list(text)) return *std::move(list);
  if (text.starts_with('[') && text.ends_with(']')) return wgx::eval(text, {}, {device});
  return load(text, device);
}

wgx::Argument as_argument(const wgx::Input& input) {
  if (const auto* number = std::get_if<wgx::Scalar>(&input.value())) return *number;
  if (const auto* tensor = std::get_if<wgx::Tensor>(&input.value())) return *tensor;
  const auto& numbers = std::get<std::vector<wgx::Scalar>>(input.value());
  return wgx::detail::from_numbers(numbers, numbers.size(), {}, "asarray");
}

bool is_name(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 128; };
  return !text.empty() && std::ranges::all_of(text, allowed);
}

}  // namespace

std::optional<wgx::Scalar> parse_number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text == "True" || text == "true" || text == "False" || text == "false") return text.size() == 4;
  if (const auto whole = parse_as<std::int64_t>(text)) return *whole;
  if (const auto whole = parse_as<std::uint64_t>(text)) return *whole;
  if (const auto real = parse_as<double>(text)) return *real;
  return {};
}

std::map<std::string, std::string> split_pairs(const Words& words, std::string_view form) {
  std::map<std::string, std::string> texts;
  for (const std::string& word : words) {
    const std::string name = word.substr(0, word.find('='));
    if (!is_name(name) || name.size() + 1 >= word.size()) throw UsageError(fmt::format("'{}' is not {}", word, form));
    if (!texts.emplace(name, word.substr(name.size() + 1)).second) throw UsageError("'" + name + "' is given twice");
  }
  return texts;
}

wgx::Inputs read_inputs(const Words& words, const wgx::Device& device) {
  wgx::Inputs inputs;
  for (const auto& [name, text] : split_pairs(words)) inputs.emplace(name, read_input(text, device));
  return inputs;
}

std::map<std::string, wgx::Argument> read_arguments(const Words& words) {
  std::map<std::string, wgx::Argument> arguments;
  for (const auto& [name, input] : read_inputs(words, wgx::default_device()))
    arguments.emplace(name, as_argument(input));
  return arguments;
}

}  // namespace cli
