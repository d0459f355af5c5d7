// Runs a Program, one op at a time over a run of elements.
#pragma once

#include <vector>

#include "cpu/cursor.hpp"
#include "cpu/simd.hpp"

namespace wgx::cpu {

class Interpreter {
 public:
  // Sets it up for runs along `axis`. The arguments must outlive its use.
  void prepare(const Expression& expression, const backend::Box& box, std::size_t axis);
  // This thread's, prepared. It is good until the thread's next call.
  static Interpreter& prepared(const Expression& expression, const backend::Box& box, std::size_t axis);

  // Works a run out, and gives the values of the last output. They may be in `hint`, if that is not null.
  const Word* run(const Positions& positions, std::size_t count, Word* hint = nullptr);

  // After run(): the values of any output.
  const Word* output(std::size_t number, std::size_t count);

  // Asks for the run that lies one step further along the last of `axes`. The processor does not foresee such jumps.
  void prefetch(const Positions& positions, const Shape& axes, std::size_t count) const;

  // In a tail, the next run of the product.
  const Word* product = nullptr;

 private:
  struct alignas(64) Register {
    std::array<Word, 2 * (longest_run + max_lanes)> words;  // The extra vector keeps registers in different cache sets.
  };

  void assign_registers();
  Run load(const Operand& operand, std::int64_t position, Word* room, std::size_t count) const;
  Run look_up(const Operand& table, std::int64_t position, Run index, Word* room, std::size_t count) const;
  [[nodiscard]] std::int64_t entry(const backend::Lookup& lookup, Word index) const;

  const Simd* simd_ = nullptr;
  const Expression* expression_ = nullptr;
  const backend::Box* box_ = nullptr;
  std::size_t axis_ = 0;
  std::span<const ir::Step> outputs_;
  std::vector<Register> registers_;
  // For each step.
  std::vector<std::size_t> register_of_;
  std::vector<std::size_t> last_use_;
  std::vector<Run> values_;
  std::vector<std::size_t> free_;
};

}  // namespace wgx::cpu
