// Operations by name, pipes, batches and tuning.
#include "casts.hpp"

namespace native {
namespace {

using Names = std::vector<std::string>;
using Tensors = std::vector<wgx::Tensor>;
using wgx::Operation;
using wgx::RunOptions;

std::map<std::string, wgx::Scalar> to_defaults(const nb::dict& given) {
  std::map<std::string, wgx::Scalar> defaults;
  for (const auto [name, value] : given) defaults.emplace(nb::cast<std::string>(name), to_scalar(value));
  return defaults;
}

Operation from_function(nb::handle function, const Names& inputs, const Names& outputs, const nb::dict& defaults,
                        const std::string& summary) {
  const wgx::TensorFunction run = [kept = keep(function)](const Tensors& x) {
    return locked([&] { return nb::cast<Tensors>((*kept)(x)); });
  };
  return {inputs, run, {outputs, to_defaults(defaults), summary}};
}

Operation from_declaration(const Names& inputs, const Names& outputs, const Names& uniforms, wgx::DType dtype,
                           std::optional<std::uint32_t> workgroup_size, const std::string& body,
                           const std::string& helpers, nb::handle cpu, const nb::dict& defaults,
                           const std::string& summary, const std::string& bounds) {
  return wgx::Declaration{
      inputs,  outputs, uniforms, dtype, workgroup_size, body, helpers, to_cpu_function(cpu), to_defaults(defaults),
      summary, bounds};
}

RunOptions run_options(std::optional<wgx::DType> dtype, const std::optional<Sizes>& shape, const Sizes& threads,
                       const Sizes& workgroups, const MaybeDevice& device, nb::handle cpu) {
  RunOptions options{dtype, {}, threads, workgroups, device, to_cpu_function(cpu)};
  if (shape) options.shape.emplace(*shape);
  return options;
}

nb::list list_operations() {
  nb::list all;
  for (const wgx::OperationInfo& info : unlocked(wgx::operations)) {
    nb::dict described =
        fields(WGX_FIELD(info, name), WGX_FIELD(info, form), WGX_FIELD(info, outputs), WGX_FIELD(info, summary));
    nb::list parameters;
    for (const wgx::ParameterInfo& parameter : info.parameters) parameters.append(parameter.name);
    described["parameters"] = parameters;
    all.append(described);
  }
  return all;
}

// `report(done, total)` gives whether to stop. Work that never waits for long sees Ctrl-C here.
wgx::Progress to_progress(nb::handle report, const std::stop_source& given) {
  return [report, source = given](std::size_t done, std::size_t total) mutable {
    check_signals();
    if (locked([&] { return nb::cast<bool>(report(done, total)); })) source.request_stop();
  };
}

template <class Run>
std::vector<wgx::Outcome> batch(nb::handle report, const RunOptions& options, Run run) {
  std::stop_source source;
  if (nb::cast<bool>(report(0, 0))) source.request_stop();
  return unlocked([&] {
    return run(wgx::BatchOptions{to_progress(report, source), source.get_token(), options.dtype, options.device});
  });
}

std::vector<wgx::Outcome> run_many(const nb::list& pairs, const RunOptions& options, nb::handle report) {
  std::vector<wgx::Job> jobs;
  jobs.reserve(pairs.size());
  for (const nb::handle pair : pairs)
    jobs.push_back({nb::cast<Operation>(pair[0]), to_inputs(nb::cast<nb::dict>(pair[1])), options});
  return batch(report, options, [&](const wgx::BatchOptions& all) { return wgx::run_many(jobs, all); });
}

std::vector<wgx::Outcome> run_pipe_batch(const wgx::Pipe& pipe, const nb::list& given, const RunOptions& options,
                                         nb::handle report) {
  std::vector<wgx::Input> items;
  items.reserve(given.size());
  for (const nb::handle item : given) items.push_back(to_input(item));
  return batch(report, options, [&](const wgx::BatchOptions& all) { return wgx::run_batch(pipe, items, all); });
}

nb::tuple describe(const wgx::TuneResult& result) {
  nb::dict seconds;
  for (const wgx::Trial& trial : result.trials) seconds[nb::int_(trial.value)] = trial.seconds;
  return nb::make_tuple(result.name, seconds, result.best);
}

nb::tuple autotune(const Operation& operation, const nb::dict& given, const std::vector<int>& sizes, int runs,
                   const RunOptions& options, nb::handle report) {
  const wgx::Inputs inputs = to_inputs(given);
  return describe(unlocked([&] {
    return wgx::autotune(operation, inputs, {sizes, runs, options.shape, options.device, to_progress(report, {})});
  }));
}

nb::list tune(const Names& routines, int runs, const MaybeDevice& device, nb::handle report) {
  nb::list all;
  for (const wgx::TuneResult& result :
       unlocked([&] { return wgx::tune({routines, runs, device, to_progress(report, {})}); }))
    all.append(describe(result));
  return all;
}

void bind_pipes(nb::module_& module) {
  using wgx::Pipe;
  nb::class_<Pipe>(module, "Pipe")
      .def(nb::init())
      .def("then",
           [](const Pipe& pipe, const Operation& operation, const nb::dict& given, const RunOptions& options) {
             return unlocked([&, inputs = to_inputs(given)] { return pipe.then(operation, inputs, options); });
           })
      .def(
          "run", [](const Pipe& pipe, const RunOptions& options) { return pipe.run(options).tensors(); }, WithoutGil())
      .def("run_on",
           [](const Pipe& pipe, nb::handle given, const RunOptions& options) {
             return unlocked([&, data = to_input(given)] { return pipe(data, options).tensors(); });
           })
      .def("run_batch", run_pipe_batch);
  nb::class_<wgx::Outcome>(module, "Outcome")
      .def("ok", &wgx::Outcome::ok)
      .def("results", [](const wgx::Outcome& outcome) { return outcome.results().tensors(); });
  module.def("run_many", run_many);
}

}  // namespace

void bind_operations(nb::module_& module) {
  const auto one = nb::arg();
  const auto any = nb::arg().none();
  const nb::class_<Operation> operation_class(module, "Operation");
  const nb::class_<RunOptions> options_class(module, "RunOptions");
  module.def("named_operation", [](const std::string& name) { return Operation(name); });
  module.def("kernel_operation", [](const wgx::Kernel& kernel) { return Operation(kernel); });
  module.def("function_operation", from_function);
  module.def("formula_operation", [](const std::string& formula, const Names& outputs, const nb::dict& defaults,
                                     const std::string& summary) {
    return Operation::formula(formula, {outputs, to_defaults(defaults), summary});
  });
  module.def("declared_operation", from_declaration, one, one, one, one, any, one, one, any, one, one, one);
  module.def("run_options", run_options, any, any, one, one, any, any);
  module.def(
      "define", [](const std::string& name, const Operation& operation) { wgx::define(name, operation); },
      WithoutGil());
  module.def("undefine", wgx::undefine, WithoutGil());
  module.def("operations", list_operations);
  module.def("run", [](const Operation& operation, const nb::dict& given, const RunOptions& options) {
    return unlocked([&, inputs = to_inputs(given)] { return wgx::run(operation, inputs, options).tensors(); });
  });
  module.def("autotune", autotune);
  module.def("tune", tune, one, one, any, one);
  bind_pipes(module);
}

}  // namespace native
