// The WGSL that reads and writes the operands of a Box. Every kernel with a fused expression is built on it.
//
// An element is named by `o` and `i`, its row-major numbers in the outer and the inner group. A thread works on a
// quad: the elements i, i + gap, i + 2 gap and i + 3 gap. For operand N the text defines
//   LaneN          the type of its values
//   atN(o, i)      its position
//   readN(at)      one element, unless it is read in vectors
// and for the whole
//   element(...)             the Program
//   evaluate(o, i)           the Program for a quad; in a tail it takes the product's quad as well
//   evaluateN(o, i)          in its place, each output of a Program that has several, unless they come together
//   store(o, i, end, quad)   writes those elements of a quad that lie before `end`
//   write(at, value)         writes one element, unless the output is written in vectors
//   report_bad_indices()     for a Program with loads, after the last evaluate(); it needs the parameter `count`
// Only writes are guarded: what is read past the end is never used.
#pragma once

#include <string>

#include "backend/box.hpp"
#include "gpu/codegen/parameters.hpp"

namespace wgx::wgsl {

class Walk {
 public:
  struct Options {
    // Whether i is a multiple of 4 and the gap is 1. Only then can vectors be used.
    bool aligned = true;
    std::uint32_t gap = 1;
    // How many of the box's last operands store() writes. With none, the output has only its atN.
    std::size_t stores = 1;
    // Whether one evaluate() gives all the outputs, as it does where they are all stored.
    bool together = false;
    // Whether a quad's elements take turns in one copy of the Program. Launch decides that.
    bool rolled = false;
  };

  // The program's operands are the first of the box. Both must outlive this.
  Walk(const backend::Box& box, const backend::Expression& expression, Options options);

  // Whether a quad of the output would be one store.
  static bool can_store_vectors(const backend::Box& box, std::size_t outputs = 1);

  // Binding 0 is the last output. Operands for which this holds follow in their order, and then the report, if any.
  [[nodiscard]] bool has_binding(std::size_t operand) const;

  [[nodiscard]] bool is_stored(std::size_t operand) const { return operand + options_.stores >= box_.operands.size(); }

  void add_parameters(Parameters& parameters) const;
  // Adds bytes that are equal where source() is.
  void add_key(std::string& key) const;
  [[nodiscard]] std::string source() const;

 private:
  enum class Access : std::uint8_t {
    linear,     // One vector, at a position that needs no coordinates.
    vector,     // One vector.
    splat,      // One element for the whole quad.
    stepped,    // Four elements of one row.
    scattered,  // Four elements, each with its own coordinates.
  };

  static Access classify(const backend::Box& box, const backend::Operand& operand, bool aligned);
  [[nodiscard]] Access access(std::size_t operand) const;
  [[nodiscard]] bool in_vectors(std::size_t operand) const { return access(operand) <= Access::vector; }
  // Whether it is read from the output's binding: one buffer cannot be bound for reading and for writing.
  [[nodiscard]] bool is_output(std::size_t operand) const;
  [[nodiscard]] bool is_atomic(std::size_t operand) const;
  [[nodiscard]] std::string array_name(std::size_t operand) const;
  [[nodiscard]] std::size_t output() const { return box_.operands.size() - 1; }

  [[nodiscard]] std::string coordinates_text(std::string_view group, std::size_t first, std::size_t last) const;
  [[nodiscard]] std::string position_text(std::size_t operand) const;
  [[nodiscard]] std::string array_type(std::size_t operand) const;
  [[nodiscard]] std::string lane_position(std::size_t operand, std::uint32_t lane) const;
  [[nodiscard]] std::string load_text(std::size_t operand) const;
  [[nodiscard]] std::string resolve_text(std::size_t operand) const;
  [[nodiscard]] std::string report_text() const;
  [[nodiscard]] std::string evaluate_text(std::string_view suffix, std::span<const ir::Value> results) const;
  [[nodiscard]] std::string outputs_text() const;
  [[nodiscard]] std::string store_text(std::size_t operand, std::string_view suffix) const;
  [[nodiscard]] std::string stores_text() const;

  const backend::Box& box_;
  const backend::Expression& expression_;
  Options options_;
};

}  // namespace wgx::wgsl
