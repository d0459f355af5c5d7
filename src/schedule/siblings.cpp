#include "schedule/siblings.hpp"

#include <algorithm>

#include "wgx/error.hpp"

namespace wgx::schedule {
namespace {

using backend::Operand;

// Each try flattens the whole group.
constexpr int most_tries = 16;
constexpr std::size_t most_wanted = 32;

class Group {
 public:
  Group(Node& first, const Occasion& occasion) : backend_(*first.backend), occasion_(occasion), members_(&first) {}

  void add_wanted(std::span<const Input> wanted) {
    // In a whole function, a launch for a few numbers costs more than anything that they could share.
    const bool is_small = backend_.looks_ahead && element_count(members_[0]->shape) <= 1024;
    for (const Input& node : wanted.first(std::min(wanted.size(), most_wanted))) {
      if (suits(*node)) try_to_add(*node, !is_small);
    }
  }

  void add_recent() {
    const std::vector<const Node*> under = nodes_under(*members_[0]);
    work_.assign(under.begin(), under.end());
    std::ranges::sort(work_);
    // One that nothing is built on was made for its own sake. One that is used once may be a temporary of C++, and the
    // oldest of those are the likeliest to be a loop's variables.
    std::vector<NodePtr> tips;
    std::vector<NodePtr> shared;
    std::vector<NodePtr> used_once;
    for (const std::weak_ptr<void>& entry : backend_.recent) {
      NodePtr node = std::static_pointer_cast<Node>(entry.lock());
      if (!node || node.use_count() <= node->consumers + 1 || !suits(*node)) continue;
      const int uses = node->consumers;
      (uses == 0 ? tips : uses > 1 || backend_.looks_ahead ? shared : used_once).push_back(std::move(node));
    }
    const auto age = [](const NodePtr& node) { return node->born; };
    std::ranges::sort(tips, std::greater(), age);
    std::ranges::sort(shared, std::greater(), age);
    std::ranges::sort(used_once, std::less(), age);
    add_sharers(tips, 1, backend::max_outputs);
    if (!occasion_.cuts_chain && !backend_.looks_ahead) return;
    constexpr std::uint64_t worth_a_write = 8;
    add_sharers(shared, backend_.looks_ahead ? 1 : worth_a_write, backend::max_outputs);
    add_sharers(used_once, worth_a_write, 2);
  }

  bool launch() {
    if (members_.size() == 1) return false;
    std::vector<std::shared_ptr<backend::Storage>> storages;
    std::vector<Operand> outputs;
    try {
      for (const Node* node : members_)
        outputs.push_back(
            Operand::dense(*storages.emplace_back(backend_.allocate(node->bytes())), node->dtype, node->shape));
    } catch (const OutOfMemoryError&) {
      return false;  // The others may never be needed.
    }
    flattens(members_);
    backend_.map(flattener().expression(), outputs);
    flattener().mark_fused();
    for (std::size_t i = 0; i < members_.size(); ++i) members_[i]->become_data(storages[i], outputs[i].layout);
    return true;
  }

 private:
  using Members = SmallVector<Node*, backend::max_outputs>;

  static Flattener& flattener() {
    thread_local Flattener flattener;
    return flattener;
  }

  static bool flattens(const Members& members) {
    return flattener().flatten(members, Flattener::Use::keep, members.size() + 1) == nullptr &&
           flattener().product() == nullptr;
  }

  [[nodiscard]] bool is_full() const {
    return tries_ == most_tries || members_.size() == backend::max_outputs ||
           backend_.max_operands(members_.size() + 1) < 3;
  }

  [[nodiscard]] bool suits(const Node& node) const {
    return node.kind == Node::Kind::op && !is_complex(node.dtype) && node.shape == members_[0]->shape &&
           node.bytes() <= backend_.runtime().max_buffer_bytes() && std::ranges::count(members_, &node) == 0 &&
           std::ranges::count(occasion_.waiting, &node) == 0;
  }

  bool try_to_add(Node& node, bool must_share) {
    if (is_full()) return false;
    ++tries_;
    Members more = members_;
    more.push_back(&node);
    if (!flattens(more) || (must_share && !flattener().last_root_shares())) return false;
    members_ = std::move(more);
    return true;
  }

  // The effort that it would repeat, if it were left for later.
  [[nodiscard]] std::uint64_t shared_effort(const Node& node) const {
    std::uint64_t effort = 0;
    for (const Node* below : nodes_under(node, members_))
      effort += below->does_work() && std::ranges::binary_search(work_, below) ? below->own_effort() : 0;
    return effort;
  }

  void add_sharers(std::span<const NodePtr> nodes, std::uint64_t least_effort, std::size_t most) {
    for (const NodePtr& node : nodes.first(std::min(nodes.size(), most_wanted))) {
      if (most == 0 || is_full()) return;
      if (is_cheap_to_repeat(*node) || shared_effort(*node) < least_effort || !try_to_add(*node, false)) continue;
      unasked_.push_back(node);
      --most;
    }
  }

  backend::Backend& backend_;
  const Occasion& occasion_;
  Members members_;
  // Another thread may drop its tensor at any time.
  std::vector<NodePtr> unasked_;
  // The nodes under the first member, in order of address.
  std::vector<const Node*> work_;
  int tries_ = 0;
};

}  // namespace

void note_as_recent(const NodePtr& node) {
  backend::Backend& backend = *node->backend;
  if (backend.recent.empty()) backend.recent.resize(backend.looks_ahead ? 512 : 64);
  backend.recent[backend.next_recent++ % backend.recent.size()] = node;
}

bool launch_with_siblings(Node& node, const Flattener& flattener, const Occasion& occasion) {
  const bool shares =
      flattener.has_shared_work() || (flattener.has_held_work() && (occasion.cuts_chain || node.backend->looks_ahead));
  if (node.kind != Node::Kind::op || flattener.product() != nullptr || (!shares && occasion.wanted.empty()))
    return false;
  Group group(node, occasion);
  group.add_wanted(occasion.wanted);
  if (shares) group.add_recent();
  return group.launch();
}

}  // namespace wgx::schedule
