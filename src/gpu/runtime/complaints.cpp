#include "gpu/runtime/complaints.hpp"

#include <algorithm>
#include <charconv>
#include <regex>

#include "core/strings.hpp"
#include "core/unicode.hpp"
#include "gpu/runtime/adapter.hpp"

namespace wgx::webgpu {
namespace {

constexpr std::size_t most_details = 6;
constexpr std::size_t longest_detail = 300;

// Naga draws a frame, and the lines of long spans, in these.
constexpr std::string_view bar = "│";
constexpr std::string_view corner = "┌─";

std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  return number;
}

std::string_view without_start(std::string_view text, std::string_view letters = " \t") {
  return text.substr(std::min(text.size(), text.find_first_not_of(letters)));
}

// Without the compiler's own objects, as in "value [3] doesn't match Some([1])".
std::string tidied(std::string_view message) {
  static const auto* const noise = new std::regex(R"( Some\(\[\d+\]\)| \[\d+\])");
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
      causes.push_back(tidied(line));
  }
  return join(causes, ": ");
}

}  // namespace

// It has a headline, a place after a corner, numbered lines with labels under them, and notes.
Complaint naga_complaint(std::string_view error) {
  const std::vector<std::string_view> lines = lines_of(error);
  const auto header =
      std::ranges::find_if(lines, [](std::string_view line) { return without_start(line).starts_with(corner); });
  if (header == lines.end() || header == lines.begin()) return {.headline = plain_cause(lines)};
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
      details.push_back(tidied(label));
    // The header gives the whole function, and this the expression in it.
    if (!narrowed && label.starts_with("naga::ir::Expression") && row.find("╰") == std::string_view::npos) {
      line = number;
      column = std::max(count_characters(drawn->substr(0, drawn->find('^'))), indent) - indent + 1;
      narrowed = true;
    }
  }
  std::string headline = tidied(without_start((header - 1)->substr((header - 1)->find(':') + 1)));
  // "Function 'f' is invalid" says less than the innermost note.
  if (headline.ends_with(" is invalid") && !details.empty()) {
    headline = std::move(details.back());
    details.pop_back();
  }
  return {line, column, headline, details};
}

std::string tint_source(std::string_view source, const Capabilities& capabilities, Trust trust) {
  std::string code = capabilities.subgroups ? "enable subgroups;" : "";
  if (trust != Trust::none && capabilities.matrices.side > 0) {
    code +=
        "enable f16; enable chromium_experimental_subgroup_matrix;"
        "diagnostic(off, chromium.subgroup_matrix_uniformity);";
  }
  return code.append("\n").append(source);
}

// It has ":line:column error: headline", an excerpt, and then notes in that form or a list of overloads.
Complaint tint_complaint(std::string_view error) {
  const std::vector<std::string_view> lines = lines_of(error);
  constexpr std::string_view mark = " error: ";
  const auto header = std::ranges::find_if(lines, [&](std::string_view line) { return line.find(mark) != line.npos; });
  if (header == lines.end()) return {.headline = tidied(lines.empty() ? "" : lines[0])};
  const std::string_view before = header->substr(0, header->find(mark));
  const std::string_view position = without_start(before.substr(before.rfind(' ') + 1), ":");
  Complaint complaint{leading_number(position), leading_number(position.substr(position.find(':') + 1)),
                      tidied(header->substr(before.size() + mark.size()))};
  if (complaint.line > 0) --complaint.line;
  for (auto line = header + 1; line != lines.end() && complaint.details.size() < most_details; ++line) {
    if (const std::size_t note = line->find(" note: "); line->starts_with(':') && note != std::string_view::npos)
      complaint.details.push_back(tidied(line->substr(note + 1)));
  }
  return complaint;
}

}  // namespace wgx::webgpu
