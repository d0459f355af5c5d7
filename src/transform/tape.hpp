// The launches that a function comes to on one device, on buffers that have numbers and no memory.
#pragma once

#include <deque>

#include "core/access.hpp"
#include "ir/function.hpp"
#include "schedule/node.hpp"

namespace wgx::transform {

using backend::Expression;
using backend::Operand;

// What a tape may do with an input.
enum class Role : std::uint8_t {
  borrowed,  // Read it.
  given,     // Write over it, and free it.
  replaced,  // Put an output in its place. Whatever fails, it holds its old values or later ones of its own.
};

// What a tape takes for granted of an input, beside its type.
struct Form {
  // Whether it is one number that the host knows.
  bool is_scalar = false;
  // Unset if it is dense. It can start anywhere.
  std::optional<Shape> strides{};

  friend bool operator==(const Form&, const Form&) = default;
};

struct Tape {
  // Operands point to these, until a replay points them to real ones. The first stand for the inputs.
  struct Buffer final : backend::Storage {
    Buffer(std::uint64_t bytes, std::size_t number) : Storage(bytes), number(number) {}
    static std::size_t of(const Operand& operand) { return static_cast<const Buffer&>(*operand.storage).number; }

    std::size_t number;
  };

  struct Map {};
  // For the tickets of lookups, as ir::Check does.
  struct Wait {};
#define WGX_ALTERNATIVE(Routine) ir::Routine,
  using Action = std::variant<Map, Wait, WGX_ROUTINES(WGX_ALTERNATIVE) backend::Reductions>;
#undef WGX_ALTERNATIVE

  struct Step {
    Action action;
    Expression expression{};
    std::vector<Operand> arrays{};
    std::vector<Operand> outputs{};
    // What the expression's operands point to.
    std::vector<std::unique_ptr<backend::Lookup>> lookups{};
    // A gather's, and the set of tickets that it adds to or that a wait is for.
    std::optional<backend::IndexCheck> check{};
    std::size_t tickets = 0;

    // Before it runs, these buffers are allocated, or its output takes that of an operand.
    std::vector<std::size_t> allocates{};
    std::optional<std::size_t> inherits{};
    // Afterwards these buffers are dropped, and these outputs take their inputs' places.
    std::vector<std::size_t> frees{};
    std::vector<std::size_t> commits{};

    // Null if it has none.
    Expression* tail() {
      auto* reductions = std::get_if<backend::Reductions>(&action);
      return reductions != nullptr && reductions->tail ? &*reductions->tail : nullptr;
    }
    // Those that lie in memory.
    std::vector<Operand*> operands();
  };

  struct Input {
    Role role{};
    bool is_scalar = false;
    std::int64_t offset = 0;  // That it was recorded with.
    bool is_dense = true;
    // It is then made dense, and the caller's alone, before the first step.
    bool is_written = false;
  };

  struct Output {
    DType dtype{};
    Layout layout;
    std::size_t buffer = 0;
    std::size_t tickets = 0;
    std::optional<std::size_t> replaces;
  };

  std::deque<Buffer> buffers;
  std::vector<Input> inputs;
  std::vector<Step> steps;
  std::vector<Output> outputs;
  // Each set of tickets is the union of two earlier ones. Set 0 is empty, and the next are the inputs' own. Those, and
  // a gather's, are of 0 and 0.
  std::vector<std::array<std::size_t, 2>> ticket_sets;
  // The most that its buffers take at once, with the inputs that are not borrowed.
  std::uint64_t peak_bytes = 0;
};

// A function whose equations all run on one device and need nothing of the host.
struct Stretch {
  ir::Function function;
  backend::BackendPtr backend;
  std::vector<Role> roles;
  // By output.
  std::vector<std::optional<std::size_t>> replaces;
};

// Binds the equations on a back end that only takes notes, so they fuse by the rules of any other call. Unless it
// looks ahead, the tape and its peak are those of the plain function.
Tape record(const Stretch& stretch, const ir::Function& function, std::span<const Form> forms, bool looks_ahead);

// Joins reductions of one input, and moves elementwise work on a reduction's result into its kernel.
void join_steps(Tape& tape, const backend::Backend& backend);

// Makes small maps of one shape a kernel with several outputs.
void join_maps(Tape& tape, const backend::Backend& backend);

// Says when each buffer is allocated and dropped, and sets the peak.
void plan_buffers(Tape& tape);

}  // namespace wgx::transform
