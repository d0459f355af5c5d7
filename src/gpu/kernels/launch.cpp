#include "gpu/kernels/launch.hpp"

#include "gpu/kernels/windows.hpp"

namespace wgx::gpu {

namespace {

// Four copies of much 64-bit work would only take long to compile.
bool should_roll(const Backend& backend, const ir::Program& program) {
  int cost = 0;
  for (const ir::Step& step : program.steps()) {
    if (step.kind == ir::Step::Kind::op && is_long(step.argument_lane))
      cost += ir::info(step.op).cost * (backend.is_emulated(step.argument_lane) ? 12 : 1);
  }
  return cost > 40;
}

}  // namespace

Launch::Launch(Backend& backend, std::string_view path, std::string_view name)
    : backend_(backend), path_(path), name_(name) {
  constexpr std::size_t usual = 8;
  settings_.reserve(usual);
  bindings_.reserve(usual);
  bindings_.emplace_back();
}

Launch::Launch(Backend& backend, std::string_view path, std::string_view name, backend::Box& box,
               const Expression& expression, wgsl::Walk::Options options)
    : Launch(backend, path, name) {
  expression_ = &expression;
  options.rolled = should_roll(backend, expression.program);
  const wgsl::Walk& walk = walk_.emplace(box, expression, options);
  const backend::Storage* out = options.stores > 0 ? box.operands.back().storage : nullptr;
  if (out != nullptr) bindings_[0] = bind_together(box.operands, box.operands.back(), backend.limits());
  for (std::size_t i = 0; i < box.operands.size(); ++i) {
    if (box.operands[i].storage == nullptr || box.operands[i].storage == out) continue;
    const webgpu::Binding binding = bind(box.operands[i], backend.limits());
    if (i + 1 == box.operands.size()) bindings_[0] = binding;
    if (walk.has_binding(i)) walk.is_stored(i) ? add_output(binding) : add_input(binding);
  }
  if (expression.report != nullptr) add_output(webgpu::Binding::whole(*expression.report));
  walk.add_parameters(parameters_);
}

Launch& Launch::set(const char* name, std::int64_t value, int index) {
  settings_.push_back({name, index, value});
  return *this;
}

Launch& Launch::set_value(Lane lane) {
  return set("FLOAT", is_float(lane)).set("SIGNED", is_signed(lane)).set("LONG", is_long(lane));
}

Launch& Launch::set_total(ir::Reduction reduction, Lane lane) {
  using ir::Reduction;
  return set_value(lane)
      .set("PRODUCT", reduction == Reduction::prod)
      .set("TOTAL_WORDS", total_words(reduction, lane))
      .set("WIDE", total_words(reduction, lane) > words_in(lane))
      .set("EXTREME", reduction >= Reduction::min)
      .set("SMALLEST_WINS", reduction == Reduction::min || reduction == Reduction::argmin)
      .set("POSITION", gives_position(reduction));
}

std::int64_t Launch::add_input(const webgpu::Binding& binding) {
  bindings_.push_back(binding);
  return std::ssize(bindings_) - 1;
}

std::int64_t Launch::add_output(const webgpu::Binding& binding) {
  written_ |= 1U << bindings_.size();
  return add_input(binding);
}

Launch& Launch::set_output(const webgpu::Binding& binding) {
  bindings_[0] = binding;
  return *this;
}

std::shared_ptr<const webgpu::Pipeline> Launch::pipeline() {
  thread_local std::string key;
  key.assign(path_).append(name_).append(1, static_cast<char>(settings_.size()));
  for (const Setting& setting : settings_)
    key.append(reinterpret_cast<const char*>(&setting.value), sizeof(setting.value));
  if (walk_) walk_->add_key(key);
  if (auto found = backend_.runtime().pipelines().find(key)) return found;

  wgsl::Settings settings;
  for (const auto& [name, index, value] : settings_)
    settings.set(name + (index < 0 ? "" : std::to_string(index)), value);
  return backend_.runtime().pipelines().compile(
      key, walk_ ? expression_->program.title(name_) : std::string(name_),
      wgsl::without_aliases(
          wgsl::link(wgsl::expand(path_, settings) + "\n" + (walk_ ? walk_->source() : ""), backend_.arithmetic)) +
          "\n" + parameters_.declaration(),
      bindings_.size(), parameters_.words().size(), written_);
}

void Launch::run(std::int64_t workgroups, std::int64_t weight) {
  backend_.runtime().dispatch({.pipeline = pipeline(),
                               .bindings = bindings_,
                               .parameters = parameters_.words(),
                               .workgroups = static_cast<std::uint64_t>(workgroups),
                               .weight = static_cast<std::uint64_t>(weight)});
}

}  // namespace wgx::gpu
