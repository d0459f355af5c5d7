#include "transform/replay.hpp"

#include <algorithm>

#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"

namespace wgx::transform {

using backend::Storage;
using backend::Tickets;
using schedule::Node;

class Replay::Call {
 public:
  Call(Replay& replay, std::span<NodePtr* const> inputs, std::span<NodePtr* const> outputs)
      : replay_(replay),
        tape_(replay.tape_),
        backend_(*replay.backend_),
        outputs_(outputs),
        live_(tape_.buffers.size()),
        given_(inputs.size()) {
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      if (tape_.inputs[i].is_written) *inputs[i] = schedule::writable(*inputs[i], true);
    }
    const std::scoped_lock lock(backend_.runtime().mutex);
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Node& node = **inputs[i];
      if (tape_.inputs[i].is_scalar) {
        given_[i] = static_cast<std::int64_t>(node.bits);
      } else {
        live_[i] = node.storage;
        given_[i] = (node.layout.offset - tape_.inputs[i].offset) * static_cast<std::int64_t>(itemsize(node.dtype));
      }
      if (!node.tickets.is_empty()) set(i + 1) = node.tickets;
      if (tape_.inputs[i].role == Role::given) inputs[i]->reset();
    }
  }

  void run(std::size_t number) {
    Tape::Step& step = tape_.steps[number];
    if (std::holds_alternative<Tape::Wait>(step.action)) wait(step.tickets);
    schedule::with_device(backend_, [&] {
      for (const std::size_t buffer : step.allocates)
        live_[buffer] = step.inherits ? live_[*step.inherits] : backend_.allocate(tape_.buffers[buffer].bytes());
      if (!std::holds_alternative<Tape::Wait>(step.action)) launch(step, replay_.launches_[number]);
      for (const std::size_t output : step.commits) commit(output);
      // A GPU would be idle while a whole batch is queued, and have one still to do at the end.
      if ((number == 12 || number % 56 == 40) && tape_.steps.size() > number + 24) backend_.runtime().flush();
    });
    for (const std::size_t buffer : step.frees) live_[buffer].reset();
  }

 private:
  // Most calls have no tickets, and make no room for them.
  Tickets& set(std::size_t number) {
    tickets_.resize(tape_.ticket_sets.size());
    return tickets_[number];
  }

  // The gathers before it have been launched.
  Tickets tickets(std::size_t number) {
    if (tickets_.empty()) return {};
    for (; joined_ <= number; ++joined_) {
      for (const std::size_t part : tape_.ticket_sets[joined_]) tickets_[joined_].add(tickets_[part]);
    }
    return tickets_[number];
  }

  void wait(std::size_t number) {
    if (number == 0 || tickets_.empty()) return;
    Tickets awaited;
    schedule::with_device(backend_, [&] {
      awaited = tickets(number).of_lookups();
      awaited.send();
    });
    awaited.check();
  }

  [[nodiscard]] std::int64_t shift(std::size_t buffer, DType dtype) const {
    return buffer < given_.size() ? given_[buffer] / static_cast<std::int64_t>(itemsize(dtype)) : 0;
  }

  void launch(Tape::Step& step, Launch& known) {
    thread_local std::vector<const Storage*> buffers;
    thread_local std::vector<std::uint64_t> facts;
    buffers.clear();
    facts.clear();
    bool are_distinct = true;
    for (const std::size_t buffer : known.buffers) {
      const Storage* storage = live_[buffer].get();
      if (buffer < given_.size()) {
        are_distinct = are_distinct && std::ranges::count(buffers, storage) == 0;
        facts.push_back(static_cast<std::uint64_t>(given_[buffer]));
      }
      facts.push_back(storage->bytes());  // One that takes over an input's buffer has that one's size.
      buffers.push_back(storage);
    }
    for (Expression* expression : {&step.expression, step.tail()}) {
      for (std::size_t i = 0; expression != nullptr && i < expression->parameters.size(); ++i) {
        const auto [word, words, input] = expression->parameters[i];
        const std::uint64_t bits = facts.emplace_back(given_[input]);
        for (std::size_t k = 0; k < words; ++k)
          expression->scalars[word + k] = static_cast<std::uint32_t>(bits >> (32 * k));
      }
    }
    const bool is_as_before = are_distinct && facts == known.facts;
    if (is_as_before && known.prepared) return known.prepared->launch(buffers);

    known.prepared.reset();
    known.facts = facts;
    for (const auto& [operand, buffer, offset] : known.places) {
      operand->storage = live_[buffer].get();
      operand->layout.offset = offset + shift(buffer, operand->dtype);
    }
    if (step.check) {
      const backend::Slot slot = set(step.tickets).issue(backend_, *step.check);
      step.expression.report = slot.report;
      step.lookups.back()->slot = slot.number;
    }
    // One whose inputs change from call to call would be prepared in vain.
    if (!is_as_before || step.check || !can_be_prepared(step.action)) return launch(step);
    known.prepared = backend_.prepare(buffers, [&] { launch(step); });
  }

  static bool can_be_prepared(const Tape::Action& action) {
    return std::visit(
        []<class Action>(const Action&) {
          return std::same_as<Action, Tape::Map> || std::same_as<Action, ir::Reduce> ||
                 std::same_as<Action, backend::Reductions> || std::same_as<Action, ir::Matmul> ||
                 std::same_as<Action, ir::Conv> || std::same_as<Action, ir::Normalize> ||
                 std::same_as<Action, ir::Attention> || std::same_as<Action, ir::Put>;
        },
        action);
  }

  void launch(const Tape::Step& step) {
    const auto run = [&]<class Action>(const Action& action) {
      if constexpr (std::same_as<Action, Tape::Map>) {
        backend_.map(step.expression, step.outputs);
      } else if constexpr (!std::same_as<Action, Tape::Wait>) {
        backend_.run(action, {step.expression, step.arrays, step.outputs});
      }
    };
    std::visit(run, step.action);
  }

  void commit(std::size_t number) {
    const Tape::Output& output = tape_.outputs[number];
    Layout layout = output.layout;
    layout.offset += shift(output.buffer, output.dtype);
    auto node = std::make_shared<Node>(replay_.backend_, Node::Kind::data, output.dtype, layout);
    node->become_data(live_[output.buffer], layout);
    node->tickets = tickets(output.tickets);
    *outputs_[number] = std::move(node);
  }

  Replay& replay_;
  Tape& tape_;
  backend::Backend& backend_;
  std::span<NodePtr* const> outputs_;
  // By buffer.
  std::vector<std::shared_ptr<Storage>> live_;
  // By input: a scalar's bits, or how many bytes further on it starts than it did on the tape.
  std::vector<std::int64_t> given_;
  // By set. The first `joined_` have those of their parts.
  std::vector<Tickets> tickets_;
  std::size_t joined_ = 0;
};

Replay::Replay(Tape tape, backend::BackendPtr backend)
    : backend_(std::move(backend)), tape_(std::move(tape)), launches_(tape_.steps.size()) {
  for (std::size_t i = 0; i < launches_.size(); ++i) {
    Tape::Step& step = tape_.steps[i];
    Launch& launch = launches_[i];
    for (Operand* operand : step.operands()) {
      // One that is written over is the output's from the start.
      const std::size_t own = Tape::Buffer::of(*operand);
      const std::size_t buffer = own == step.inherits ? step.allocates[0] : own;
      launch.places.push_back({operand, buffer, operand->layout.offset});
      if (std::ranges::count(launch.buffers, buffer) == 0) launch.buffers.push_back(buffer);
    }
  }
}

void Replay::run(std::span<NodePtr* const> inputs, std::span<NodePtr* const> outputs) {
  Call call(*this, inputs, outputs);
  for (std::size_t step = 0; step < tape_.steps.size(); ++step) call.run(step);
}

}  // namespace wgx::transform
