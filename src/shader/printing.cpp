#include "shader/printing.hpp"

#include <algorithm>
#include <atomic>
#include <bit>
#include <iostream>

#include "core/fail.hpp"
#include "core/fork_mutex.hpp"
#include "core/strings.hpp"
#include "wgx/kernel.hpp"

namespace wgx {
namespace shader {
namespace {

using wgsl::Node;
using wgsl::Type;

constexpr std::uint64_t most_numbers = 64;

struct Printer {
  ForkMutex mutex;
  PrintCallback callback;
  std::atomic<int> stdout_users{0};
};

Printer& printer() {
  static auto* const instance = new Printer;
  return *instance;
}

// The text round each {}.
std::vector<std::string> pieces_of(const wgsl::Module& module, const Node& format) {
  std::vector<std::string> pieces(1);
  for (std::string_view rest = format.name().substr(1, format.name().size() - 2); !rest.empty();) {
    const std::string_view pair = rest.substr(0, 2);
    const bool is_special = rest.find_first_of("{}\\") == 0;
    if (pair == "{}") {
      pieces.emplace_back();
    } else if (!is_special || pair == "{{" || pair == "}}") {
      pieces.back() += rest[0];
    } else if (pair == "\\n" || pair == "\\t" || pair == "\\\"" || pair == "\\\\") {
      pieces.back() += pair[1] == 'n' ? '\n' : pair[1] == 't' ? '\t' : pair[1];
    } else {
      module.source.fail_at(rest.data() - module.source.text().data(),
                            R"(a format has {} for a value, {{ and }} for braces, and \n, \t, \" and \\)");
    }
    rest.remove_prefix(is_special ? 2 : 1);
  }
  return pieces;
}

// WGSL for each word of a value.
void add_words(const Type& type, const std::string& value, std::vector<std::string>& words) {
  for (std::uint64_t i = 0; i < type.count; ++i) add_words(*type.element, text("{}[{}]", value, i), words);
  for (const Type::Member& member : type.members) add_words(*member.type, value + "." + member.name, words);
  if (type.kind != Type::Kind::scalar) return;
  const bool is_float = is_floating(type.lane());
  if (type.size < 8)
    return words.push_back(text("{}({}){}", is_float ? "bitcast<u32>(f32" : "u32", value, is_float ? ")" : ""));
  for (const int shift : {0, 32})
    words.push_back(text("u32({}({}) >> {})", is_float ? "bitcast<u64>" : "u64", value, shift));
}

std::string number_text(DType dtype, const std::uint32_t*& next) {
  const std::uint32_t word = *next++;
  if (dtype == bool_) return word != 0 ? "true" : "false";
  if (itemsize(dtype) < 8) {
    if (is_floating(dtype)) return text("{}", std::bit_cast<float>(word));
    return dtype == int32 ? text("{}", static_cast<std::int32_t>(word)) : text("{}", word);
  }
  const std::uint64_t bits = word | (std::uint64_t{*next++} << 32U);
  if (dtype == float64) return text("{}", std::bit_cast<double>(bits));
  return dtype == int64 ? text("{}", static_cast<std::int64_t>(bits)) : text("{}", bits);
}

std::string value_text(const Type& type, const std::uint32_t*& next) {
  if (type.kind == Type::Kind::scalar) return number_text(type.lane(), next);
  std::vector<std::string> parts;
  parts.reserve(type.count + type.members.size());
  for (std::uint64_t i = 0; i < type.count; ++i) parts.push_back(value_text(*type.element, next));
  for (const Type::Member& member : type.members) parts.push_back(member.name + ": " + value_text(*member.type, next));
  if (type.kind == Type::Kind::structure) return text("{{{}}}", join(parts));
  return type.kind == Type::Kind::vector ? text("({})", join(parts)) : text("[{}]", join(parts));
}

}  // namespace

Prints::Prints(const wgsl::Analysis& analysis, std::span<const Node* const> items) {
  for (const Node* item : items) {
    for_each_node(*item, [&](const Node& node) {
      if (node.calls_built_in("print")) add(analysis, node);
    });
  }
}

void Prints::add(const wgsl::Analysis& analysis, const Node& call) {
  const wgsl::Module& module = analysis.module;
  std::span<const Node> values = call.arguments();
  Format format{&call, std::vector<std::string>(values.size() + 1, " "), {}};
  format.pieces.front() = format.pieces.back() = "";
  if (!values.empty() && values[0].kind == Node::Kind::text) {
    format.pieces = pieces_of(module, values[0]);
    values = values.subspan(1);
  }
  if (format.pieces.size() != values.size() + 1)
    module.fail_at(call,
                   text("the format has {} of {{}}, and {} values follow it", format.pieces.size() - 1, values.size()));
  std::uint64_t numbers = 0;
  std::vector<std::string> words;
  for (const Node& value : values) {
    // Without a type it has a mistake, which the compiler names.
    const wgsl::TypePtr& type = format.types.emplace_back(concrete(analysis[value].type));
    if (!type) continue;
    if (type->is_open || type->has_atomic || type->kind == Type::Kind::texture || analysis[value].is_pointer)
      module.fail_at(value, "print takes numbers, and vectors, matrices, structs and arrays of a fixed number of them");
    if (type->is_nameless()) module.fail_at(value, "print takes the members of this result, one by one");
    numbers += type->numbers;
    if (numbers > most_numbers) module.fail_at(value, text("one print takes at most {} numbers", most_numbers));
    add_words(*type, "", words);
  }
  line_words_ = std::max(line_words_, static_cast<std::uint32_t>(4 + words.size()));
  formats_.push_back(std::move(format));
}

std::string Prints::function_for(const Node& call) const {
  const auto format = std::ranges::find(formats_, &call, &Format::call);
  std::vector<std::string> parameters;
  std::vector<std::string> words;
  for (const wgsl::TypePtr& type : format->types) {
    if (!type) fail<ShaderError>("shader", "wgx cannot work out the types in {}", spelling(call.tokens));
    add_words(*type, text("v{}", parameters.size()), words);
    parameters.push_back(text("v{}: {}", parameters.size(), type->code));
  }
  std::string stores;
  for (std::size_t i = 0; i < words.size(); ++i) stores += text("wgx_printed.words[at + {}u] = {};\n", i, words[i]);
  return text("({}) {{\nlet at = wgx_new_line({}u);\nif (at != 0u) {{\n{}}}\n}}", join(parameters),
              format - formats_.begin(), stores);
}

void Prints::show(std::span<const std::uint32_t> buffer, std::string_view label) const {
  const std::uint64_t count = buffer[0] | (std::uint64_t{buffer[1]} << 32U);
  std::vector<const std::uint32_t*> lines;
  while (lines.size() < std::min<std::uint64_t>(count, most_lines))
    lines.push_back(&buffer[2 + lines.size() * line_words_]);
  // A thread's own lines are in order already.
  std::ranges::stable_sort(lines, {}, [](const std::uint32_t* line) { return std::array{line[3], line[2], line[1]}; });
  std::string all;
  for (const std::uint32_t* line : lines) {
    const Format& format = formats_.at(line[0]);
    const std::uint32_t* next = line + 4;
    for (std::size_t i = 0; i < format.types.size(); ++i) all += format.pieces[i] + value_text(*format.types[i], next);
    all += format.pieces.back() + "\n";
  }
  if (count > most_lines)
    all +=
        text("[{}] {} more lines were dropped: one launch prints at most {}\n", label, count - most_lines, most_lines);
  if (all.empty()) return;
  std::unique_lock lock(printer().mutex);
  if (printer().stdout_users > 0) {
    std::cerr << all;
  } else if (const PrintCallback callback = printer().callback) {
    lock.unlock();
    callback(all);
  } else {
    std::cout << all << std::flush;
  }
}

StdoutInUse::StdoutInUse() { ++printer().stdout_users; }
StdoutInUse::~StdoutInUse() { --printer().stdout_users; }

}  // namespace shader

void set_print_callback(PrintCallback callback) {
  const std::scoped_lock lock(shader::printer().mutex);
  std::swap(shader::printer().callback, callback);
}

}  // namespace wgx
