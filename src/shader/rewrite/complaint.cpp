// The compiler's complaints, which are about a rewritten text.
#include <algorithm>
#include <charconv>
#include <regex>

#include "core/strings.hpp"
#include "core/unicode.hpp"
#include "shader/rewrite/rewrite.hpp"

namespace wgx::shader {
namespace {

constexpr std::size_t most_details = 6;
constexpr std::size_t longest_detail = 300;

// The compiler draws a frame, and the lines of long spans, in these.
constexpr std::string_view bar = "│";
constexpr std::string_view corner = "┌─";

std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::string_view without_start(std::string_view text, std::string_view letters = " \t") {
  return text.substr(std::min(text.size(), text.find_first_not_of(letters)));
}

// Without the compiler's own objects, as in "value [3] doesn't match Some([1])", and the prefixes of rewritten names.
std::string in_users_words(std::string_view message) {
  static const auto* const noise = new std::regex(R"( Some\(\[\d+\]\)| \[\d+\]|\bu\d+_)");
  return std::regex_replace(to_utf8(message.substr(0, longest_detail)), *noise, "");
}

// What follows the frame in a drawn line.
std::string_view inside_frame(std::string_view drawn) {
  drawn.remove_prefix(std::min(drawn.size(), drawn.find(bar)));
  while (drawn.starts_with(' ') || drawn.starts_with(bar[0]))
    drawn.remove_prefix(std::min(drawn.size(), drawn[0] == ' ' ? 1 : bar.size()));
  return drawn;
}

// The cause in a complaint that has no excerpt: its innermost lines.
std::string plain_cause(const std::vector<std::string_view>& lines) {
  std::vector<std::string> causes;
  for (const std::string_view whole : lines) {
    const std::string_view line = without_start(whole);
    if (!line.empty() && line != "Validation Error" && line != "Caused by:" && !line.starts_with("In wgpu"))
      causes.push_back(in_users_words(line));
  }
  return join(causes, ": ");
}

// Both count from 1.
std::size_t origin_of(const Rewritten& rewritten, std::size_t line, std::size_t column) {
  const std::vector<std::string_view> lines = lines_of(rewritten.text);
  const std::string_view row = lines[std::clamp<std::size_t>(line, 1, lines.size()) - 1];
  std::size_t bytes = 0;
  for (std::size_t seen = 0; bytes < row.size() && (seen += count_characters(row.substr(bytes, 1))) < column;) ++bytes;
  const auto after =
      std::ranges::upper_bound(rewritten.marks, row.data() - rewritten.text.data() + bytes, {}, &Rewritten::Mark::at);
  return after == rewritten.marks.begin() ? 0 : (after - 1)->origin;
}

}  // namespace

// It has a headline, a place after a corner, numbered lines with labels under them, and notes.
void fail_as(const wgsl::Source& source, const Rewritten& rewritten, std::string_view complaint) {
  const std::vector<std::string_view> lines = lines_of(complaint);
  const auto header =
      std::ranges::find_if(lines, [](std::string_view line) { return without_start(line).starts_with(corner); });
  if (header == lines.end() || header == lines.begin())
    fail<ShaderError>("shader", "{}: {}", source.name(), plain_cause(lines));
  const std::string_view position = header->substr(header->find(':') + 1);
  std::size_t line = leading_number(position);
  std::size_t column = leading_number(position.substr(position.find(':') + 1));

  std::vector<std::string> details;
  std::size_t number = 0;  // Of the last numbered line.
  std::size_t indent = 0;  // Where its text starts in the drawing.
  bool narrowed = false;
  for (auto drawn = header + 1; drawn != lines.end() && !drawn->empty(); ++drawn) {
    const std::string_view row = without_start(*drawn);
    if (const std::size_t numbered = leading_number(row); numbered > 0) {
      number = numbered;
      indent = count_characters(drawn->substr(0, drawn->size() - inside_frame(*drawn).size()));
      continue;
    }
    const std::string_view label = without_start(row.starts_with('=') ? row : inside_frame(row), " ^-'=");
    if (!label.empty() && label != "see msg" && !label.starts_with("naga::") && row.find_first_of("=│") == 0 &&
        details.size() < most_details)
      details.push_back(in_users_words(label));
    // The header gives the whole function, and this the expression in it.
    if (!narrowed && label.starts_with("naga::ir::Expression") && row.find("╰") == std::string_view::npos) {
      line = number;
      column = std::max(count_characters(drawn->substr(0, drawn->find('^'))), indent) - indent + 1;
      narrowed = true;
    }
  }
  std::string headline = in_users_words(without_start((header - 1)->substr((header - 1)->find(':') + 1)));
  // "Function 'f' is invalid" says less than the innermost note.
  if (headline.ends_with(" is invalid") && !details.empty()) {
    headline = std::move(details.back());
    details.pop_back();
  }
  details.insert(details.begin(), source.about(origin_of(rewritten, line, column), headline));
  fail<ShaderError>("shader", "{}", join(details, "\n  "));
}

}  // namespace wgx::shader
