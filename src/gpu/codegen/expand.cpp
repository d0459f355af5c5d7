#include <algorithm>
#include <cctype>

#include "core/fail.hpp"
#include "gpu/codegen/text.hpp"

namespace wgx::wgsl {
namespace {

class Expander {
 public:
  Expander(std::string_view source, Settings settings) : settings_(std::move(settings)) {
    while (!source.empty()) {
      const std::size_t length = std::min(source.find('\n'), source.size() - 1) + 1;
      lines_.push_back(source.substr(0, length));
      source.remove_prefix(length);
    }
    block(0, true);
  }

  std::string result;

 private:
  static std::string_view trimmed(std::string_view line) {
    line.remove_prefix(std::min(line.find_first_not_of(' '), line.size()));
    return line.substr(0, line.find('\n'));
  }

  [[nodiscard]] std::string filled(std::string_view line) const {
    std::string out(line);
    for (std::size_t open = out.rfind("${"); open != std::string::npos; open = out.rfind("${", open)) {
      const std::size_t length = out.find('}', open) - open;
      out.replace(open, length + 1, std::to_string(settings_.get(out.substr(open + 2, length - 2))));
    }
    return out;
  }

  [[nodiscard]] std::int64_t number(std::string_view word) const {
    const std::string name = filled(word);
    return std::isdigit(name[0]) != 0 ? std::stoi(name) : settings_.get(name);
  }

  // Goes through lines up to an #else or #end, whose number it gives. It writes them only if `on`.
  std::size_t block(std::size_t at, bool on) {
    for (; at < lines_.size(); ++at) {
      const std::string_view line = trimmed(lines_[at]);
      if (line == "#else" || line == "#end") break;
      if (line.starts_with("#if ")) {
        const bool holds = on && number(line.substr(4)) != 0;
        at = block(at + 1, holds);
        if (trimmed(lines_.at(at)) == "#else") at = block(at + 1, on && !holds);
      } else if (line.starts_with("#for ")) {
        const std::size_t in = line.find(" in ");
        const std::int64_t count = on ? number(line.substr(in + 4)) : 0;
        for (std::int64_t i = 0; i < count; ++i) {
          settings_.set(std::string(line.substr(5, in - 5)), i);
          block(at + 1, true);
        }
        at = block(at + 1, false);
      } else if (on && line.starts_with("#include ")) {
        result += expand(line.substr(9), settings_);
      } else if (on) {
        result += filled(lines_[at]);
      }
    }
    return at;
  }

  Settings settings_;
  std::vector<std::string_view> lines_;
};

}  // namespace

std::int64_t Settings::get(std::string_view name) const {
  const auto found = values_.find(name);
  if (found == values_.end()) fail<ShaderError>("compile", "a built-in kernel's template has no variable {}", name);
  return found->second;
}

std::string expand(std::string_view path, Settings settings) {
  const auto file = std::ranges::find(files(), path, &File::path);
  if (file == files().end()) fail<ShaderError>("compile", "there is no built-in kernel {}", path);
  return Expander(file->text, std::move(settings)).result;
}

}  // namespace wgx::wgsl
