// A user's shader as text: made of pieces that users wrote and pieces that wgx adds, with errors shown in the former.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace wgx::wgsl {

// The most bytes in one piece.
inline constexpr std::size_t max_source_bytes = std::size_t{1} << 20;

class Source {
 public:
  // Appends a user's text, as any editor saved it. `name` is what errors call it.
  Source& add(std::string name, std::string_view saved);
  // Appends lines that errors do not show.
  Source& add_own(std::string_view lines);

  // UTF-8, with LF alone.
  [[nodiscard]] const std::string& text() const { return text_; }
  // By default the first piece's.
  [[nodiscard]] const std::string& name() const { return name_; }
  void rename(std::string name) { name_ = std::move(name); }

  // The place of byte `at`, the message, and that line with a caret.
  [[nodiscard]] std::string about(std::size_t at, std::string_view message) const;
  // Raises ShaderError with that.
  [[noreturn]] void fail_at(std::size_t at, std::string_view message) const;

 private:
  struct Piece {
    std::string name;
    std::size_t first_line;  // From 1.
    std::size_t lines;
  };

  // Null for a line that no user wrote.
  [[nodiscard]] const Piece* piece_of(std::size_t line) const;
  [[nodiscard]] std::string place(std::size_t line, std::size_t column) const;

  std::string name_;
  std::string text_;
  std::size_t lines_ = 0;
  std::vector<Piece> pieces_;
};

}  // namespace wgx::wgsl
