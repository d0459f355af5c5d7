#include "transform/player.hpp"

#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "transform/replay.hpp"
#include "transform/simplify.hpp"

namespace wgx::transform {
namespace {

using schedule::Node;

bool is_scalar(const Node& node) { return node.kind == Node::Kind::scalar && element_count(node.shape) == 1; }

// It computes those that are pending.
std::vector<Form> forms_of(backend::Backend& backend, std::span<NodePtr* const> inputs) {
  std::vector<Form> forms(inputs.size());
  schedule::with_device(backend, [&] {
    std::vector<schedule::Input> pending;
    for (const NodePtr* input : inputs) {
      if ((*input)->kind != Node::Kind::data && !is_scalar(**input)) pending.emplace_back(*input);
    }
    for (std::size_t i = 0; i < pending.size(); ++i)
      schedule::compute_locked(*pending[i], {.wanted = std::span(pending).subspan(i + 1)});
    for (std::size_t i = 0; i < inputs.size(); ++i) {
      const Node& node = **inputs[i];
      forms[i].is_scalar = is_scalar(node);
      if (!node.layout.is_dense()) forms[i].strides = node.layout.strides;
    }
  });
  return forms;
}

// Sharing a result keeps it for longer, and a kernel with several outputs needs room for all at once. So this takes the
// boldest plan that needs no more memory than the plain function, but for a few small results.
Tape best_tape(const Stretch& stretch, std::span<const Form> forms) {
  Tape plain = record(stretch, stretch.function, forms, false);
  const std::uint64_t allowed = plain.peak_bytes + 4096;
  enum Boldness : std::uint8_t { looks_ahead, shares, joins_maps };
  for (const Boldness bold : {joins_maps, shares, looks_ahead}) {
    const ir::Function function =
        without_dead_work(bold >= shares ? without_repeated_work(stretch.function) : stretch.function);
    Tape tape = record(stretch, function, forms, true);
    join_steps(tape, *stretch.backend);
    if (bold == joins_maps) join_maps(tape, *stretch.backend);
    plan_buffers(tape);
    if (tape.peak_bytes <= allowed) return tape;
  }
  plan_buffers(plain);
  return plain;
}

}  // namespace

std::shared_ptr<Replay> Player::replay_for(const std::vector<Form>& forms) const {
  constexpr std::size_t most = 8;
  const std::scoped_lock lock(mutex_);
  for (const auto& [known, replay] : replays_) {
    if (known == forms) return replay;
  }
  if (replays_.size() == most) replays_.erase(replays_.begin());
  return replays_.emplace_back(forms, std::make_shared<Replay>(best_tape(stretch_, forms), stretch_.backend)).second;
}

void Player::run(std::span<NodePtr* const> inputs, std::span<NodePtr* const> outputs) const {
  replay_for(forms_of(*stretch_.backend, inputs))->run(inputs, outputs);
}

}  // namespace wgx::transform
