#include "gpu/kernels/map/tables.hpp"

#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {
namespace {

using ir::Op;

// A table that does not fit gives half of a binding to its entries, and half to what lies within one.
std::int64_t entries_that_fit(const Operand& table, const DeviceLimits& limits) {
  if (fits(table, limits)) return table.lookup->size;
  const auto bytes = std::max<std::uint64_t>(1, std::abs(table.lookup->stride) * itemsize(table.dtype));
  return 1 + static_cast<std::int64_t>(limits.max_binding_bytes / 2 / bytes);
}

// Each pass writes the elements whose index lies in its window, and leaves the others as they are.
void load_by_windows(Backend& backend, const Expression& indices, const Operand& table, const Operand& out) {
  const std::int64_t entries = entries_that_fit(table, backend.limits());
  backend::Lookup numbering = *table.lookup;
  numbering.stride = 1;
  const Operand numbers{nullptr, uint32, Layout().broadcast(indices.shape), Operand::Source::position, &numbering};
  for (std::int64_t first = 0; first < table.lookup->size; first += entries) {
    const backend::Lookup part{std::min(entries, table.lookup->size - first), table.lookup->stride};
    Operand window = table;
    window.layout.offset += first * part.stride;
    window.lookup = &part;
    Expression pass = indices;
    ir::Program& program = pass.program;
    const ir::Value checked = pass.load(numbers, program.reopen());
    const ir::Value index = program.apply(Op::subtract, uint32, {checked, pass.constant(first, uint32)});
    const ir::Value is_here = program.apply(Op::less, bool_, {index, pass.constant(part.size, uint32)});
    program.output(program.apply(Op::where, table.dtype, {is_here, pass.load(window, index), pass.read(out)}));
    backend.map(pass, out);
  }
}

}  // namespace

bool map_with_large_table(Backend& backend, const Expression& expression, std::span<const Operand> outputs) {
  const std::vector<ir::Step>& steps = expression.program.steps();
  for (std::size_t i = 0; i < steps.size(); ++i) {
    if (steps[i].kind != ir::Step::Kind::load) continue;
    const Operand& table = expression.operands[steps[i].number];
    if (entries_that_fit(table, backend.limits()) >= table.lookup->size) continue;
    const Expression indices = expression.giving(steps[i].arguments[0]);
    if (outputs.size() == 1 && steps.back().arguments[0] == i && outputs[0].dtype == table.dtype) {
      load_by_windows(backend, indices, table, outputs[0]);
      return true;
    }
    const auto scratch = backend.allocate(element_count(expression.shape) * itemsize(table.dtype));
    Expression rest = expression;
    rest.operands[steps[i].number] = Operand::dense(*scratch, table.dtype, expression.shape);
    rest.program.forget_index(static_cast<ir::Value>(i));
    load_by_windows(backend, indices, table, rest.operands[steps[i].number]);
    backend.map(rest, outputs);
    return true;
  }
  return false;
}

}  // namespace wgx::gpu
