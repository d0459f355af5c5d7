// The compiler's complaints, which are about a rewritten text.
#include <algorithm>
#include <regex>

#include "core/strings.hpp"
#include "core/unicode.hpp"
#include "shader/rewrite/rewrite.hpp"

namespace wgx::shader {
namespace {

std::string without_prefixes(const std::string& message) {
  static const auto* const prefix = new std::regex(R"(\bu\d+_)");
  return std::regex_replace(message, *prefix, "");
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

void fail_as(const wgsl::Source& source, const Rewritten& rewritten, const webgpu::Complaint& complaint) {
  const std::string headline = without_prefixes(complaint.headline);
  if (complaint.line == 0) fail<ShaderError>("shader", "{}: {}", source.name(), headline);
  std::string message = source.about(origin_of(rewritten, complaint.line, complaint.column), headline);
  for (const std::string& detail : complaint.details) message += "\n  " + without_prefixes(detail);
  fail<ShaderError>("shader", "{}", message);
}

}  // namespace wgx::shader
