#include "gpu/runtime/guard.hpp"
#include "core/strings.hpp"

#include <algorithm>
#include <cctype>
#include <cstdlib>
#include <map>

namespace wgx::webgpu {
namespace {

constexpr std::uint64_t values_bytes = 1 << 20;
// NaN as a float32 and as two float16, and far too large for an index or a count.
constexpr std::uint32_t guard_value = 0x7fdd7fdd;

struct Array {
  bool is_storage = false;
  // As WGSL, the outermost first.
  std::vector<std::string> lengths;
};
using Arrays = std::map<std::string, Array, std::less<>>;

// Our kernels declare each on a line of its own.
Arrays arrays_in(std::string_view source) {
  Arrays arrays;
  for (std::size_t at = 0; (at = source.find("var<", at + 1)) != std::string_view::npos;) {
    const std::size_t start = source.find("> ", at) + 2;
    const std::size_t colon = source.find(": ", start);
    std::string_view type = source.substr(colon + 2, source.find(';', colon) - colon - 2);
    const std::string name(source.substr(start, colon - start));
    Array array{source.substr(at).starts_with("var<storage")};
    if (!type.starts_with("array<")) continue;
    if (array.is_storage) array.lengths.push_back(text("arrayLength(&{})", name));
    while (!array.is_storage && type.starts_with("array<")) {
      type = type.substr(6, type.size() - 7);
      // The length holds no angle bracket, and the element's type no comma after its last one.
      const std::size_t comma = type.find(',', type.rfind('>') + 1);
      array.lengths.push_back(text("u32({})", type.substr(comma + 1)));
      type = type.substr(0, comma);
    }
    arrays[name] = array;
  }
  return arrays;
}

std::size_t closing_bracket(std::string_view source, std::size_t at) {
  for (int depth = 0;; ++at) {
    depth += source.at(at) == '[' ? 1 : source.at(at) == ']' ? -1 : 0;
    if (depth == 0) return at;
  }
}

// Puts each index of the arrays into a call of guarded(). note(text) gives the number that reports an access.
template <class Note>
std::string with_guarded_indices(std::string_view source, const Arrays& arrays, const Note& note) {
  std::string result;
  for (std::size_t at = 0; at < source.size();) {
    const std::size_t start = at;
    while (at < source.size() && is_word_character(source[at])) ++at;
    at = std::max(at, start + 1);
    result += source.substr(start, at - start);
    const auto found = arrays.find(source.substr(start, at - start));
    if (found == arrays.end()) continue;
    for (const std::string& length : found->second.lengths) {
      if (!source.substr(at).starts_with('[')) break;
      const std::size_t end = closing_bracket(source, at);
      const std::string_view before = source.substr(0, start);
      const std::string_view after = source.substr(end + 1);
      const bool stores = after.starts_with(" = ") || after.starts_with(" += ") ||
                          (before.ends_with("(&") && !before.ends_with("atomicLoad(&"));
      result +=
          text("[guarded(u32({}), {}, {}u)]", with_guarded_indices(source.substr(at + 1, end - at - 1), arrays, note),
               length, stores || !found->second.is_storage ? note(source.substr(start, end + 1 - start)) : 0);
      at = end + 1;
    }
  }
  return result;
}

}  // namespace

bool Guard::is_wanted() {
  const char* value = std::getenv("WGX_DEBUG_KERNELS");
  return value != nullptr && std::string_view(value) == "guarded";
}

Guard::Guard(Context& context)
    : context_(context),
      values_(context.create_buffer(values_bytes, WGPUBufferUsage_CopySrc | WGPUBufferUsage_CopyDst)),
      report_(context, 16) {
  const std::vector<std::uint32_t> words(values_bytes / 4, guard_value);
  context.check("write guard values",
                [&] { context.api().QueueWriteBuffer(context.queue(), values_.get(), 0, words.data(), values_bytes); });
}

std::string Guard::instrument(const std::string& source, const std::string& name, std::size_t binding) {
  const auto note = [&](std::string_view access) {
    const std::scoped_lock lock(mutex_);
    sites_.push_back(text("{} in {}", access, name));
    return sites_.size();
  };
  std::string kernel = with_guarded_indices(source, arrays_in(source), note);
  // A branch at each index would be slow to compile, so a thread reports once, when the kernel's own main() is done.
  const std::size_t start = kernel.find("@compute");
  const std::size_t end = kernel.find(") {", kernel.find("fn main(", start));
  const std::string header = kernel.substr(start, end + 1 - start);
  std::vector<std::string> parameters;
  std::vector<std::string> names;
  for (std::size_t at = 0; (at = header.find("@builtin(", at)) != std::string::npos;) {
    at = header.find(") ", at) + 2;
    parameters.push_back(header.substr(at, header.find_first_of(",)", at) - at));
    names.push_back(header.substr(at, header.find(':', at) - at));
  }
  return kernel.replace(start, header.size(), text("fn guarded_main({})", join(parameters))) + text(R"(
@group(0) @binding({}) var<storage, read_write> guard_report: atomic<u32>;
var<private> guard_site: u32 = 0u;
fn guarded(index: u32, count: u32, site: u32) -> u32 {{
  guard_site = select(guard_site, site, (site != 0u) & (index >= count));
  return min(index, count - 1u);
}}
{} {{
  guarded_main({});
  if (guard_site != 0u) {{ atomicMax(&guard_report, guard_site); }}
}}
)",
                                                                                                    binding, header,
                                                                                                    join(names));
}

std::vector<Binding> Guard::bindings(std::span<const Binding> given, std::uint32_t written) const {
  std::vector<Binding> all(given.begin(), given.end());
  for (std::size_t i = 0; i < all.size(); ++i) {
    Binding& binding = all[i];
    // What is written gets no margin, so that a store there counts as outside.
    const bool has_margin = ((written >> i) & 1U) == 0 &&
                            dynamic_cast<const PooledBuffer*>(binding.buffer) != nullptr &&
                            binding.offset + binding.bytes == binding.buffer->padded_bytes();
    if (has_margin && binding.bytes + margin <= context_.capabilities().limits.maxStorageBufferBindingSize)
      binding.bytes += margin;
  }
  all.push_back(Binding::whole(report_));
  return all;
}

void Guard::fill(const Buffer& buffer, Stream& stream) const {
  const std::uint64_t bytes = buffer.padded_bytes() + margin;
  for (std::uint64_t done = 0; done < bytes; done += values_bytes)
    stream.copy(values_.get(), 0, buffer.handle(), done, std::min(values_bytes, bytes - done));
}

void Guard::check(Transfers& transfers) {
  std::uint32_t site = 0;
  transfers.download(report_.handle(), 0, std::as_writable_bytes(std::span(&site, 1)));
  const std::scoped_lock lock(mutex_);
  if (site != 0) fail<Error>("guard", "an index was out of range: {}", sites_.at(site - 1));
}

}  // namespace wgx::webgpu
