#include "shader/wgsl/source.hpp"

#include <algorithm>
#include <charconv>

#include "core/fail.hpp"
#include "core/unicode.hpp"

namespace wgx::wgsl {
namespace {

constexpr std::size_t longest_shown = 300;
constexpr std::size_t most_lines_shown = 16;

std::vector<std::string_view> lines_of(std::string_view text) {
  std::vector<std::string_view> lines;
  while (!text.empty()) {
    lines.push_back(text.substr(0, text.find('\n')));
    text.remove_prefix(std::min(text.size(), lines.back().size() + 1));
  }
  return lines;
}

std::size_t leading_number(std::string_view text) {
  std::size_t number = 0;
  std::from_chars(text.begin(), text.end(), number);
  return number;
}

std::string_view trimmed(std::string_view text) {
  return text.substr(std::min(text.size(), text.find_first_not_of(" \t")));
}

std::string shortened(std::string_view line) {
  return line.size() <= longest_shown ? std::string(line) : to_utf8(line.substr(0, longest_shown)) + "...";
}

// "value [3] doesn't match Some([1])" names the compiler's own objects.
std::string without_handles(std::string_view message) {
  std::string plain;
  while (!message.empty()) {
    const std::size_t start = message.starts_with(" Some([") ? 7 : message.starts_with(" [") ? 2 : 0;
    const std::size_t end = message.find_first_not_of("0123456789", start);
    const bool is_handle = start > 0 && end > start && end < message.size() && message[end] == ']';
    if (!is_handle) plain += message[0];
    message.remove_prefix(std::min(message.size(), is_handle ? end + (start > 2 ? 2 : 1) : 1));
  }
  return plain;
}

// The compiler draws a frame, and the lines of long spans, in these.
constexpr std::string_view bar = "│";
constexpr std::string_view corner = "┌─";

// The bytes of a drawn line up to the first of its own text.
std::size_t frame_bytes(std::string_view drawn) {
  std::size_t at = drawn.find(bar);
  while (at < drawn.size() && (drawn[at] == ' ' || drawn.substr(at, 1) == bar.substr(0, 1)))
    at += drawn[at] == ' ' ? 1 : bar.size();
  return std::min(at, drawn.size());
}

// The cause in a complaint that has no excerpt: its innermost lines.
std::string plain_cause(const std::vector<std::string_view>& lines) {
  std::string cause;
  for (const std::string_view whole : lines) {
    const std::string_view line = trimmed(whole);
    if (line.empty() || line == "Validation Error" || line == "Caused by:" || line.starts_with("In wgpu")) continue;
    cause += (cause.empty() ? "" : ": ") + shortened(line);
  }
  return cause;
}

}  // namespace

Source& Source::add(std::string name, std::string_view saved) {
  if (saved.size() > max_source_bytes)
    fail<LimitError>("shader", "{} has {} bytes, and the limit is {}", name, saved.size(), max_source_bytes);
  if (pieces_.empty()) name_ = name;
  const std::size_t before = lines_;
  add_own(to_unix_lines(to_utf8(saved)));
  pieces_.push_back({std::move(name), before + 1, lines_ - before});
  return *this;
}

Source& Source::add_own(std::string_view lines) {
  const std::size_t start = text_.size();
  text_ += lines;
  if (!lines.ends_with('\n')) text_ += '\n';
  lines_ += std::ranges::count(std::string_view(text_).substr(start), '\n');
  return *this;
}

const Source::Piece* Source::piece_of(std::size_t line) const {
  const auto found = std::ranges::find_if(
      pieces_, [&](const Piece& piece) { return line >= piece.first_line && line < piece.first_line + piece.lines; });
  return found == pieces_.end() ? nullptr : &*found;
}

std::string Source::place(std::size_t line, std::size_t column) const {
  if (const Piece* piece = piece_of(line))
    return wgx::text("{}:{}:{}", piece->name, line - piece->first_line + 1, column);
  // What follows a user's text is where a missing bracket or semicolon is noticed.
  const Piece* before = piece_of(line - 1);
  if (before == nullptr) return name();
  return wgx::text("{}:{}:{}", before->name, before->lines, count_characters(lines_of(text_)[line - 2]) + 1);
}

void Source::fail_at(std::size_t at, std::string_view message) const {
  const std::string_view before = std::string_view(text_).substr(0, std::min(at, text_.size() - 1));
  const std::size_t line = std::ranges::count(before, '\n') + 1;
  const std::size_t column = count_characters(before.substr(before.rfind('\n') + 1)) + 1;
  std::string shown = shortened(lines_of(text_)[line - 1]);
  std::ranges::replace(shown, '\t', ' ');
  const std::string caret = column <= longest_shown ? "\n  " + std::string(column - 1, ' ') + "^" : "";
  fail<ShaderError>("shader", "{}: {}{}", place(line, column), message,
                    piece_of(line) != nullptr ? "\n  " + shown + caret : "");
}

// The complaint has a headline, a place after a corner, numbered lines with carets under them, and notes.
void Source::fail_as(std::string_view complaint) const {
  const std::vector<std::string_view> lines = lines_of(complaint);
  const auto header =
      std::ranges::find_if(lines, [](std::string_view line) { return trimmed(line).starts_with(corner); });
  if (header == lines.end() || header == lines.begin())
    fail<ShaderError>("shader", "{}: {}", name(), plain_cause(lines));
  const std::string_view position = header->substr(header->find(':') + 1);
  std::size_t line = leading_number(position);
  std::size_t column = leading_number(position.substr(position.find(':') + 1));

  const std::vector<std::string_view> source = lines_of(text_);
  std::string excerpt;
  std::size_t shown = 0;
  std::size_t number = 0;  // Of the last numbered line.
  std::size_t indent = 0;  // Where its text starts in the drawing.
  bool narrowed = false;
  for (auto drawn = header + 1; drawn != lines.end() && !drawn->empty() && shown < most_lines_shown; ++drawn) {
    std::string row(drawn->substr(0, drawn->find(" naga::")));
    const std::size_t frame = row.find(bar);
    if (const std::size_t numbered = leading_number(trimmed(row)); numbered > 0 && numbered <= source.size()) {
      number = numbered;
      indent = count_characters(drawn->substr(0, frame_bytes(*drawn)));
      if (const Piece* piece = piece_of(number); piece != nullptr && frame < row.size())
        row.replace(0, frame, wgx::text("{:>{}} ", number - piece->first_line + 1, frame - 1));
    } else if (number > 0 && !narrowed && drawn->find("^ naga::ir::Expression") != std::string_view::npos &&
               drawn->find("╰") == std::string_view::npos) {
      // The header gives the whole function, and this the expression in it.
      const std::size_t caret = count_characters(drawn->substr(0, drawn->find('^')));
      line = number;
      column = source[number - 1].size() - trimmed(source[number - 1]).size() + std::max(caret, indent) - indent + 1;
      narrowed = true;
    }
    if (number > 0 && piece_of(number) == nullptr && !trimmed(row).starts_with('=')) continue;
    excerpt.append("\n").append(shortened(trimmed(row).starts_with('=') ? without_handles(row) : row));
    ++shown;
  }
  const std::string_view headline = *(header - 1);
  fail<ShaderError>("shader", "{}: {}{}", place(std::min(line, source.size()), column),
                    shortened(trimmed(headline.substr(headline.find(':') + 1))), excerpt);
}

}  // namespace wgx::wgsl
