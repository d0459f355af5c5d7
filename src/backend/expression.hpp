// The work that a back end is handed: a Program, and where its operands lie.
#pragma once

#include <algorithm>
#include <atomic>
#include <cstdint>
#include <optional>
#include <vector>

#include "core/layout.hpp"
#include "ir/program.hpp"

namespace wgx::backend {

// One buffer of one opening of a device.
class Storage {
 public:
  explicit Storage(std::uint64_t bytes) : bytes_(bytes) {}
  Storage(const Storage&) = delete;
  Storage& operator=(const Storage&) = delete;
  virtual ~Storage() = default;

  [[nodiscard]] std::uint64_t bytes() const { return bytes_; }

  // Whether the caller has its handle too, and may use it at any time. It is set while nothing shares the storage.
  bool external = false;
  // Tells it from those that were made about the same time.
  const std::uint64_t serial = made_++;

 private:
  static inline std::atomic<std::uint64_t> made_{0};
  std::uint64_t bytes_;
};

// Makes an operand a table, for a load. The operand's layout then says where each element lies for an index of 0.
struct Lookup {
  // How many entries there are, and how far apart.
  std::int64_t size = 0;
  std::int64_t stride = 0;
  // Whether negative indices count from the end.
  bool wraps = false;
  // The word of the expression's report that takes the largest bad index, as a uint32. In its place 0 is used.
  std::optional<std::uint32_t> slot{};
};

struct Operand {
  enum class Source : std::uint8_t {
    memory,    // The element of `storage` at the layout's position.
    position,  // That position itself, wrapped to 32 bits: what generators are made of.
    product,   // The result of the matmul or convolution whose tail this is.
  };

  const Storage* storage = nullptr;
  DType dtype = uint32;
  Layout layout;
  Source source = Source::memory;
  const Lookup* lookup = nullptr;

  // The lowest and the highest position that may be read.
  [[nodiscard]] std::int64_t lowest() const { return layout.lowest() + std::min<std::int64_t>(0, last_entry()); }
  [[nodiscard]] std::int64_t highest() const { return layout.highest() + std::max<std::int64_t>(0, last_entry()); }
  [[nodiscard]] std::int64_t last_entry() const { return lookup != nullptr ? (lookup->size - 1) * lookup->stride : 0; }

  static Operand dense(const Storage& storage, DType dtype, const Shape& shape) {
    return {&storage, dtype, Layout::dense(shape)};
  }
  static Operand product(DType dtype, const Shape& shape) {
    return {nullptr, dtype, Layout::dense(shape), Source::product};
  }
};

// A scalar that a recording is given anew each time that it is replayed.
struct Parameter {
  std::size_t word;  // Its first, among the expression's scalars.
  std::size_t words;
  std::size_t number;
};

struct Expression {
  ir::Program program;
  Shape shape;
  std::vector<Operand> operands;       // Each of that shape.
  std::vector<std::uint32_t> scalars;  // The words of each, in its lane.
  const Storage* report = nullptr;     // If a lookup has a slot.
  std::vector<Parameter> parameters{};

  // These add a step, and what it reads.
  ir::Value read(const Operand& operand);
  ir::Value load(const Operand& table, ir::Value index);
  ir::Value constant(std::uint64_t bits, DType dtype);

  // One operand as it is.
  static Expression of(const Operand& operand);
  // op(a, b), for two operands of one shape, in `dtype`.
  static Expression of(ir::Op op, DType dtype, const Operand& a, const Operand& b);

  // The outputs of two that have one shape, with the operands of both in turn.
  static Expression joined(const Expression& first, const Expression& second);

  // Whether it is one operand as it is.
  [[nodiscard]] bool is_plain() const { return program.steps().size() == 2 && operands.size() == 1; }
  [[nodiscard]] bool has_loads() const {
    return std::ranges::any_of(operands, [](const Operand& operand) { return operand.lookup != nullptr; });
  }
  // About how many bytes one element reads, with its arithmetic counted as bytes too.
  [[nodiscard]] std::int64_t weight() const { return 4 * std::ssize(operands) + program.cost() / 8; }
  // Under another shape, if strides allow it.
  [[nodiscard]] std::optional<Expression> reshaped(const Shape& to) const;
  // With just what one value, or one output, needs.
  [[nodiscard]] Expression giving(ir::Value value) const;
  [[nodiscard]] Expression output(std::size_t number) const { return giving(program.outputs()[number].arguments[0]); }
  // A matmul's tail that reads the product from dense storage, for when it cannot run in the matmul's kernel.
  [[nodiscard]] Expression reading_product_from(const Storage& storage) const;
};

}  // namespace wgx::backend
