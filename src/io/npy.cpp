// NumPy's .npy format, versions 1 to 3.
#include <algorithm>
#include <bit>
#include <charconv>
#include <numeric>
#include <optional>

#include "core/layout.hpp"
#include "core/strings.hpp"
#include "io/formats.hpp"

namespace wgx::io {
namespace {

static_assert(std::endian::native == std::endian::little);

constexpr std::uint64_t max_header_bytes = 1 << 20;
constexpr std::string_view magic = "\x93NUMPY";

// The header is a Python dict: {'descr': '<f4', 'fortran_order': False, 'shape': (2, 3), }
class Header {
 public:
  explicit Header(std::string_view source) : rest_(source) {
    expect("{");
    unsigned seen = 0;
    while (!accept("}")) {
      const std::string_view key = string();
      expect(":");
      if (key == "descr") {
        seen |= 1U;
        parse_type();
      } else if (key == "fortran_order") {
        seen |= 2U;
        fortran_order = accept("True");
        if (!fortran_order) expect("False");
      } else if (key == "shape") {
        seen |= 4U;
        parse_shape();
      } else {
        refuse("its header has the unknown key {}", quote(key));
      }
      accept(",");
    }
    if (seen != 7) refuse("its header lacks one of 'descr', 'fortran_order' and 'shape'");
  }

  DType type{};
  bool big_endian = false;
  bool fortran_order = false;
  Shape shape;

 private:
  bool accept(std::string_view token) {
    rest_.remove_prefix(std::min(rest_.find_first_not_of(" \t\r\n"), rest_.size()));
    if (!rest_.starts_with(token)) return false;
    rest_.remove_prefix(token.size());
    return true;
  }

  [[noreturn]] void damaged() const { refuse("its header is damaged at {}", quote(rest_.substr(0, 20))); }

  void expect(std::string_view token) {
    if (!accept(token)) damaged();
  }

  std::string_view string() {
    const std::string_view mark = accept("\"") ? "\"" : "'";
    if (mark == "'") expect(mark);
    const std::string_view value = rest_.substr(0, rest_.find(mark));
    rest_.remove_prefix(value.size());
    expect(mark);
    return value;
  }

  void parse_type() {
    if (accept("[")) refuse("it holds a structured array; save each field as an array of its own");
    const std::string_view descr = string();
    big_endian = descr.starts_with('>');
    const std::string_view code = descr.substr(std::min(descr.find_first_not_of("<>|="), descr.size()));
    const auto found = dtype_with(&detail::DTypeInfo::npy_code, code == "?" ? "b1" : code);
    if (!found)
      refuse("its dtype is {}, and wgx reads only bool, integers, floats of up to 64 bits and complex numbers of those",
             quote(descr));
    type = *found;
  }

  void parse_shape() {
    shape = {};
    expect("(");
    while (!accept(")")) {
      std::int64_t size = 0;
      const auto [end, error] = std::from_chars(rest_.data(), rest_.data() + rest_.size(), size);
      if (error != std::errc()) damaged();
      rest_.remove_prefix(end - rest_.data());
      accept("L");  // Python 2 wrote this.
      shape.push_back(size);
      if (!accept(",") && !rest_.starts_with(')')) damaged();
    }
  }

  std::string_view rest_;
};

// With its size in the file.
std::pair<Header, std::uint64_t> read_header(const ReadNext& read) {
  const Bytes start = read(magic.size() + 2, "the header");
  if (!as_text(start).starts_with(magic)) refuse("it is not a .npy array");
  const auto version = std::to_integer<int>(start[magic.size()]);
  if (version < 1 || version > 3) refuse("it has .npy version {}, and wgx reads 1 to 3", version);
  const std::size_t width = version == 1 ? 2 : 4;
  const std::uint64_t length = little_endian(read(width, "the header"), 0, width);
  if (length > max_header_bytes) refuse("its header claims {} bytes, and the limit is {}", length, max_header_bytes);
  return {Header(as_text(read(length, "the header"))), start.size() + width + length};
}

}  // namespace

Array read_npy(const ReadNext& read, std::uint64_t size) {
  const auto [header, header_bytes] = read_header(read);
  const std::uint64_t bytes = checked_bytes(header.shape, header.type);
  const std::uint64_t left = size - header_bytes;
  if (bytes > left)
    refuse("it is cut off or damaged: {} of shape {} needs {} bytes, and {} are there", name(header.type), header.shape,
           bytes, left);
  // Calling numpy.save again on an open file appends a second array. Anything else here means a wrong shape.
  Array array{header.type, header.shape, read(bytes, "the data")};
  if (left > bytes) {
    if (left - bytes < magic.size() || as_text(read(magic.size(), "the data")) != magic) {
      refuse("it is damaged: {} bytes follow the {} of shape {}", left - bytes, name(header.type), header.shape);
    }
    log_message(LogLevel::warning, "a .npy file holds several arrays, and only the first is read");
  }
  const auto item = static_cast<std::ptrdiff_t>(itemsize(real_dtype(header.type)));
  for (auto at = array.bytes.begin(); header.big_endian && at != array.bytes.end(); at += item)
    std::reverse(at, at + item);
  if (header.fortran_order) {
    std::ranges::reverse(array.shape);
    array.order.resize(array.shape.size());
    std::iota(array.order.rbegin(), array.order.rend(), 0);
  }
  return array;
}

bool has_more_arrays(const InputFile& file) {
  const auto [header, header_bytes] = read_header(in_order(file));
  return header_bytes + checked_bytes(header.shape, header.type) < file.size();
}

ReadNext in_order(const InputFile& file) {
  return [&file, at = std::uint64_t{0}](std::uint64_t bytes, std::string_view what) mutable {
    return file.read(std::exchange(at, at + bytes), bytes, what);
  };
}

std::string npy_header(const Entry& entry) {
  if (detail::info(entry.dtype).npy_code.empty())
    refuse<DTypeError>("NumPy's files cannot hold {}; save to .safetensors, or cast with astype", entry.dtype);
  std::string dict = text("{{'descr': '{}{}', 'fortran_order': False, 'shape': {}, }}",
                          itemsize(entry.dtype) == 1 ? '|' : '<', detail::info(entry.dtype).npy_code, entry.shape);
  // The data starts at a multiple of 64 bytes.
  dict.append(63 - (magic.size() + 4 + dict.size()) % 64, ' ').append("\n");
  std::string header(magic);
  append_little_endian(header, 1, 2);
  append_little_endian(header, dict.size(), 2);
  return header + dict;
}

}  // namespace wgx::io
