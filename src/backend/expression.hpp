// The work that a back end is handed: a Program, and where its operands lie.
#pragma once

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

 private:
  std::uint64_t bytes_;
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

  static Operand dense(const Storage& storage, DType dtype, const Shape& shape) {
    return {&storage, dtype, Layout::dense(shape)};
  }
  static Operand product(DType dtype, const Shape& shape) {
    return {nullptr, dtype, Layout::dense(shape), Source::product};
  }
};

struct Expression {
  ir::Program program;
  Shape shape;
  std::vector<Operand> operands;       // Each of that shape.
  std::vector<std::uint32_t> scalars;  // The bits of each, in its lane.

  // One operand as it is.
  static Expression of(const Operand& operand);
  // op(a, b), for two operands of one shape, in `dtype`.
  static Expression of(ir::Op op, DType dtype, const Operand& a, const Operand& b);

  // Op::paired of two that have one shape, with the operands of both in turn.
  static Expression paired(const Expression& first, const Expression& second);

  // Whether it is one operand as it is.
  [[nodiscard]] bool is_plain() const { return program.steps().size() == 1 && operands.size() == 1; }
  // About how many bytes one element reads, with its arithmetic counted as bytes too.
  [[nodiscard]] std::int64_t weight() const { return 4 * std::ssize(operands) + program.cost() / 8; }
  // Under another shape, if strides allow it.
  [[nodiscard]] std::optional<Expression> reshaped(const Shape& to) const;
  // One argument of its last op.
  [[nodiscard]] Expression argument(std::size_t number) const;
  // A matmul's tail that reads the product from dense storage, for when it cannot run in the matmul's kernel.
  [[nodiscard]] Expression reading_product_from(const Storage& storage) const;
};

enum class Reduction : std::uint8_t { sum, prod, min, max, argmin, argmax };

constexpr bool gives_position(Reduction reduction) { return reduction >= Reduction::argmin; }
std::string_view name(Reduction reduction);

// Bit i stands for axis i.
using AxisSet = std::uint32_t;

constexpr bool has_axis(AxisSet axes, std::size_t axis) { return ((axes >> axis) & 1U) != 0; }

}  // namespace wgx::backend
