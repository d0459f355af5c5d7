// NAME=VALUE arguments.
#include <algorithm>
#include <cctype>
#include <charconv>

#include "commands.hpp"

namespace cli {
namespace {

template <class T>
std::optional<T> parse_as(std::string_view text) {
  T value{};
  const auto [end, error] = std::from_chars(text.begin(), text.end(), value);
  return error == std::errc() && end == text.end() ? std::optional(value) : std::nullopt;
}

std::optional<wgx::Scalar> parse_number(std::string_view text) {
  while (text.starts_with(' ') || text.starts_with('+')) text.remove_prefix(1);
  while (text.ends_with(' ')) text.remove_suffix(1);
  if (text == "True" || text == "true" || text == "False" || text == "false") return text.size() == 4;
  if (const auto whole = parse_as<std::int64_t>(text)) return *whole;
  if (const auto whole = parse_as<std::uint64_t>(text)) return *whole;
  if (const auto real = parse_as<double>(text)) return *real;
  return {};
}

// Unset unless it is numbers with commas between them.
std::optional<wgx::Tensor> parse_list(std::string_view text) {
  std::vector<double> values;
  auto kind = wgx::Scalar::Kind::boolean;
  while (!text.empty()) {
    const std::string_view item = text.substr(0, text.find(','));
    text.remove_prefix(std::min(item.size() + 1, text.size()));
    const auto number = parse_number(item);
    if (!number) return {};
    values.push_back(number->value());
    kind = std::max(kind, number->kind());
  }
  if (kind == wgx::Scalar::Kind::floating) return wgx::asarray(values);
  if (kind == wgx::Scalar::Kind::boolean) return wgx::asarray(values, {.dtype = wgx::bool_});
  // Through int64, so that one that does not fit in int32 is an error.
  std::vector<std::int64_t> integers(values.size());
  std::ranges::transform(values, integers.begin(),
                         [](double value) { return static_cast<std::int64_t>(std::min(value, 0x1p62)); });
  return wgx::asarray(integers);
}

wgx::Tensor load(const std::string& text) {
  // Both a path and a key may have colons, so the file is the longest start that exists.
  std::error_code error;
  if (std::filesystem::exists(text, error)) return wgx::load(text);
  for (std::size_t colon = text.rfind(':'); colon != std::string::npos && colon > 0;
       colon = text.rfind(':', colon - 1)) {
    if (std::filesystem::exists(text.substr(0, colon), error))
      return wgx::load(text.substr(0, colon), text.substr(colon + 1));
  }
  throw std::runtime_error("'" + text + "' is not a number, a list of numbers, or a file that exists");
}

wgx::Argument read_value(const std::string& text) {
  if (const auto number = parse_number(text)) return *number;
  if (auto list = parse_list(text)) return *std::move(list);
  if (text.starts_with('[') && text.ends_with(']')) return wgx::eval(text);
  return load(text);
}

bool is_name(std::string_view text) {
  const auto allowed = [](unsigned char c) { return std::isalnum(c) != 0 || c == '_'; };
  return !text.empty() && std::isdigit(static_cast<unsigned char>(text[0])) == 0 && std::ranges::all_of(text, allowed);
}

}  // namespace

std::map<std::string, wgx::Argument> read_values(const std::vector<std::string>& arguments) {
  std::map<std::string, std::string> texts;
  for (const std::string& argument : arguments) {
    const std::string name = argument.substr(0, argument.find('='));
    if (!is_name(name) || name.size() + 1 >= argument.size()) throw UsageError("'" + argument + "' is not NAME=VALUE");
    if (!texts.emplace(name, argument.substr(name.size() + 1)).second)
      throw UsageError("'" + name + "' is given twice");
  }
  std::map<std::string, wgx::Argument> values;
  for (const auto& [name, text] : texts) values.emplace(name, read_value(text));
  return values;
}

}  // namespace cli
