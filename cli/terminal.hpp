// Progress on a terminal.
#pragma once

#include <chrono>
#include <string_view>

namespace cli {

// One line on stderr that is written over, and wiped at the end. It shows only on a terminal.
class StatusLine {
 public:
  StatusLine();
  StatusLine(const StatusLine&) = delete;
  StatusLine& operator=(const StatusLine&) = delete;
  ~StatusLine();

  // Whether the next show() is worth its time.
  [[nodiscard]] bool is_due() const;
  void show(std::string_view text);
  void wipe();
  // A last one, which stays.
  void keep(std::string_view text);

 private:
  bool on_terminal_;
  bool shown_ = false;
  std::chrono::steady_clock::time_point last_ = std::chrono::steady_clock::now();
};

}  // namespace cli
