// Making a Tape.
#include <map>

#include "schedule/basics.hpp"
#include "schedule/schedule.hpp"
#include "tensor/bind.hpp"
#include "transform/tape.hpp"

namespace wgx::transform {
namespace {

using backend::Storage;
using backend::Work;
using ir::Variable;

[[noreturn]] void refuse() { throw std::logic_error("[compile] a tape cannot hold work that needs the host"); }

// Rules hold and count its buffers as they do real ones.
class PaperRuntime final : public backend::Runtime {
 public:
  PaperRuntime(Tape& tape, const backend::Runtime& real) : tape_(tape), max_buffer_bytes_(real.max_buffer_bytes()) {}

  std::shared_ptr<Storage> allocate(std::uint64_t bytes) override { return add_buffer(bytes, bytes); }
  std::shared_ptr<Storage> add_buffer(std::uint64_t bytes, std::uint64_t counted) {
    live_bytes_ += counted;
    tape_.peak_bytes = std::max(tape_.peak_bytes, live_bytes_);
    return {&tape_.buffers.emplace_back(bytes, tape_.buffers.size()),
            [this, counted](Storage*) { live_bytes_ -= counted; }};
  }
  std::unique_ptr<backend::Report> new_report() override { return std::make_unique<Report>(); }
  [[nodiscard]] std::uint64_t max_buffer_bytes() const override { return max_buffer_bytes_; }
  [[nodiscard]] DeviceStatus status() const override { return DeviceStatus::open; }
  void require_open() const override {}
  void throttle() override {}

  void fill_with_zeros(const Storage& /*storage*/) override { refuse(); }
  void upload(const Storage& /*storage*/, std::span<const std::byte> /*bytes*/) override { refuse(); }
  void download(const Storage& /*storage*/, std::uint64_t /*offset*/, std::span<std::byte> /*bytes*/) override {
    refuse();
  }
  void synchronize() override { refuse(); }
  void close() override { refuse(); }
  void start_profile() override { refuse(); }
  Profile stop_profile() override { refuse(); }
  void reset_counters() override { refuse(); }
  Counters counters() override { refuse(); }

 private:
  struct Report final : backend::Report {
    [[nodiscard]] const Storage& storage() const override { return nothing; }
    void send(std::size_t /*count*/) override {}
    [[nodiscard]] bool has_arrived() const override { return false; }
    std::span<const Slot> words() override { refuse(); }

    Storage nothing{0};
  };

  Tape& tape_;
  std::uint64_t max_buffer_bytes_;
  std::uint64_t live_bytes_ = 0;
};

class PaperBackend final : public backend::Backend {
 public:
  PaperBackend(Tape& tape, const Backend& real)
      : Backend(std::make_unique<PaperRuntime>(tape, real.runtime())), tape_(tape), real_(real) {
    owner = real.owner;
  }

  using Backend::map;
  using Backend::run;
  void map(const Expression& expression, std::span<const Operand> outputs) override {
    note(Tape::Map(), {expression, {}, outputs});
  }
#define WGX_RUN(Routine) \
  void run(const ir::Routine& routine, const Work& work) override { note(routine, work); }
  WGX_ROUTINES(WGX_RUN)
#undef WGX_RUN
  void run(const backend::Reductions& reductions, const Work& work) override { note(reductions, work); }

  // An operand may turn out to lie in a buffer of any size.
  [[nodiscard]] bool supports(const ir::Normalize& how, const Work& work) const override {
    const Storage largest(real_.runtime().max_buffer_bytes());
    Expression expression = work.expression;
    for (Operand& operand : expression.operands) operand.storage = operand.storage != nullptr ? &largest : nullptr;
    return real_.supports(how, {expression, work.arrays, work.outputs});
  }
  [[nodiscard]] bool supports(const ir::Attention& how, const Work& work) const override {
    const Storage largest(real_.runtime().max_buffer_bytes());
    std::vector<Operand> arrays(work.arrays.begin(), work.arrays.end());
    for (Operand& operand : arrays) operand.storage = &largest;
    return real_.supports(how, {work.expression, arrays, work.outputs});
  }
  [[nodiscard]] bool shares_work_of_outputs() const override { return real_.shares_work_of_outputs(); }
  [[nodiscard]] bool unrolls_thin_products() const override { return real_.unrolls_thin_products(); }
  [[nodiscard]] std::size_t max_operands(std::size_t others) const override { return real_.max_operands(others); }

  backend::Tally count_selected(const Expression& /*masked*/) override { refuse(); }
  void select(const Expression& /*masked*/, const backend::Tally& /*tally*/, std::span<const std::uint32_t> /*totals*/,
              const Operand& /*out*/) override {
    refuse();
  }

 private:
  void note(Tape::Action action, const Work& work) {
    Tape::Step& step = tape_.steps.emplace_back(Tape::Step{std::move(action), work.expression});
    step.arrays.assign(work.arrays.begin(), work.arrays.end());
    step.outputs.assign(work.outputs.begin(), work.outputs.end());
    for (Operand& operand : step.expression.operands) {
      if (operand.lookup != nullptr)
        operand.lookup = step.lookups.emplace_back(std::make_unique<backend::Lookup>(*operand.lookup)).get();
    }
    step.expression.report = nullptr;
  }

  Tape& tape_;
  const Backend& real_;
};

class Recording {
 public:
  Recording(Tape& tape, const Stretch& stretch, const ir::Function& function, bool looks_ahead)
      : tape_(tape),
        function_(function),
        paper_(std::make_shared<PaperBackend>(tape, *stretch.backend)),
        values_(function.types.size()),
        uses_(function.types.size()),
        tickets_(function.types.size()) {
    paper_->looks_ahead = looks_ahead;
    tape.ticket_sets.resize(1);
    for (const ir::Equation& equation : function.equations) {
      for (const Variable input : equation.inputs) ++uses_[input];
    }
    for (const Variable output : function.outputs) ++uses_[output];
  }

  void add_input(Variable variable, const Form& form, Role role) {
    const ir::Type& type = function_.types[variable];
    Layout layout = Layout::dense(type.shape);
    layout.strides = form.strides.value_or(layout.strides);
    if (layout.count() > 0) layout.offset = -layout.lowest();
    const std::uint64_t bytes = layout.count() == 0 ? 0 : (layout.highest() + 1) * itemsize(type.dtype);
    const auto storage =
        static_cast<PaperRuntime&>(paper_->runtime()).add_buffer(bytes, role == Role::borrowed ? 0 : bytes);
    NodePtr node = schedule::scalar(paper_, {type.dtype, type.shape, 0});
    if (form.is_scalar) {
      node->parameter = static_cast<std::uint32_t>(tape_.inputs.size());
    } else {
      node->become_data(storage, layout);
    }
    if (role == Role::borrowed) borrowed_.push_back(node);
    if (uses_[variable] > 0) values_[variable] = std::move(node);
    tape_.inputs.push_back({role, form.is_scalar, layout.offset, !form.strides});
    tickets_[variable] = add_set(0, 0);
  }

  // A value goes with its last use, which frees its memory and lets it be written in place.
  void add(const ir::Equation& equation) {
    std::vector<NodePtr> held;
    held.reserve(equation.inputs.size());
    std::size_t tickets = 0;
    for (const Variable input : equation.inputs) {
      held.push_back(--uses_[input] == 0 ? std::move(values_[input]) : values_[input]);
      tickets = joined(tickets, tickets_[input]);
    }
    Nodes outputs;
    if (ir::is_one_of<ir::Check>(equation.primitive)) {
      if (tickets != 0) tape_.steps.push_back({.action = Tape::Wait(), .tickets = tickets});
      outputs = held[0];
    } else {
      const std::size_t first_step = tape_.steps.size();
      outputs = wgx::bind(equation.primitive, std::vector<schedule::Input>(held.begin(), held.end()), paper_);
      tickets = joined(tickets, note_checks(equation, first_step));
    }
    const bool passes_on = ir::is_one_of<ir::Compute>(equation.primitive);
    for (std::size_t i = 0; i < outputs.size(); ++i) {
      if (outputs[i]->backend != paper_) refuse();
      tickets_[equation.outputs[i]] = passes_on ? tickets_[equation.inputs[i]] : tickets;
      if (uses_[equation.outputs[i]] > 0) values_[equation.outputs[i]] = std::move(outputs[i]);
    }
  }

  void finish(std::span<const std::optional<std::size_t>> replaces) {
    std::vector<schedule::Input> results;
    results.reserve(function_.outputs.size());
    for (const Variable output : function_.outputs) results.emplace_back(values_[output]);
    schedule::compute(results);
    for (std::size_t i = 0; i < results.size(); ++i)
      tape_.outputs.push_back({results[i]->dtype, results[i]->layout, Tape::Buffer::of(results[i]->operand()),
                               tickets_[function_.outputs[i]], replaces[i]});
    for (const Tape::Step& step : tape_.steps) {
      for (const Operand& out : step.outputs) {
        if (const std::size_t buffer = Tape::Buffer::of(out); buffer < tape_.inputs.size())
          tape_.inputs[buffer].is_written = true;
      }
    }
  }

 private:
  std::size_t add_set(std::size_t a, std::size_t b) {
    tape_.ticket_sets.push_back({a, b});
    return tape_.ticket_sets.size() - 1;
  }

  std::size_t joined(std::size_t a, std::size_t b) {
    if (a > b) std::swap(a, b);
    if (a == 0 || a == b) return b;
    const auto [found, is_new] = unions_.try_emplace({a, b});
    return is_new ? found->second = add_set(a, b) : found->second;
  }

  // Gives the set that the steps since `first` issue tickets to. The indices that a lowering makes cannot be bad.
  std::size_t note_checks(const ir::Equation& equation, std::size_t first) {
    const auto* gather = std::get_if<ir::Gather>(&equation.primitive);
    const std::size_t set = gather != nullptr ? add_set(0, 0) : 0;
    for (Tape::Step& step : std::span(tape_.steps).subspan(first)) {
      if (step.lookups.empty() || !step.lookups.back()->slot) continue;
      step.lookups.back()->slot.reset();
      if (gather == nullptr) continue;
      step.check =
          schedule::check_of(*gather, function_.types[equation.inputs[0]], function_.types[equation.inputs[1]]);
      step.tickets = set;
    }
    return set;
  }

  Tape& tape_;
  const ir::Function& function_;
  BackendPtr paper_;
  std::vector<NodePtr> borrowed_;
  // By variable.
  std::vector<NodePtr> values_;
  std::vector<std::size_t> uses_;
  std::vector<std::size_t> tickets_;
  std::map<std::array<std::size_t, 2>, std::size_t> unions_;
};

}  // namespace

std::vector<Operand*> Tape::Step::operands() {
  std::vector<Operand*> found;
  for (std::vector<Operand>* list :
       {&expression.operands, tail() != nullptr ? &tail()->operands : nullptr, &arrays, &outputs}) {
    for (std::size_t i = 0; list != nullptr && i < list->size(); ++i) {
      if ((*list)[i].storage != nullptr) found.push_back(&(*list)[i]);
    }
  }
  return found;
}

Tape record(const Stretch& stretch, const ir::Function& function, std::span<const Form> forms, bool looks_ahead) {
  for (std::vector<Role> roles = stretch.roles;;) {
    Tape tape;
    {
      Recording recording(tape, stretch, function, looks_ahead);
      for (std::size_t i = 0; i < forms.size(); ++i) recording.add_input(function.inputs[i], forms[i], roles[i]);
      for (const ir::Equation& equation : function.equations) recording.add(equation);
      recording.finish(stretch.replaces);
    }
    // If the output has moved out of a buffer that was written, something else may have moved in.
    bool is_safe = true;
    for (const Tape::Output& output : tape.outputs) {
      if (!output.replaces || !tape.inputs[*output.replaces].is_written) continue;
      if (output.buffer == *output.replaces && output.layout.offset == 0 && output.layout.is_dense()) continue;
      roles[*output.replaces] = Role::borrowed;
      is_safe = false;
    }
    if (is_safe) return tape;
  }
}

}  // namespace wgx::transform
