#include "shader/wgsl/source.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/unicode.hpp"

namespace wgx::wgsl {
namespace {

constexpr std::size_t longest_shown = 300;

std::string shortened(std::string_view line) {
  return line.size() <= longest_shown ? std::string(line) : to_utf8(line.substr(0, longest_shown)) + "...";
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

std::string Source::about(std::size_t at, std::string_view message) const {
  const std::string_view before = std::string_view(text_).substr(0, std::min(at, text_.size() - 1));
  const std::size_t line = std::ranges::count(before, '\n') + 1;
  const std::size_t column = count_characters(before.substr(before.rfind('\n') + 1)) + 1;
  std::string shown = shortened(lines_of(text_)[line - 1]);
  std::ranges::replace(shown, '\t', ' ');
  const std::string caret = column <= longest_shown ? "\n  " + std::string(column - 1, ' ') + "^" : "";
  return wgx::text("{}: {}{}", place(line, column), message, piece_of(line) != nullptr ? "\n  " + shown + caret : "");
}

void Source::fail_at(std::size_t at, std::string_view message) const {
  fail<ShaderError>("shader", "{}", about(at, message));
}

}  // namespace wgx::wgsl
