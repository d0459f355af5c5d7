// Users' shaders.
#include <nanobind/stl/filesystem.h>
#include <nanobind/stl/map.h>

#include <cstring>
#include <list>

#include "casts.hpp"

namespace native {
namespace {

wgx::KernelArgument::Name to_name(nb::handle key) {
  if (key.is_none()) return {};
  if (nb::isinstance<nb::tuple>(key)) return {nb::cast<std::uint32_t>(key[0]), nb::cast<std::uint32_t>(key[1])};
  return nb::cast<std::string>(key);
}

// A shader gets a copy of a view. If it writes that, the view's elements follow.
struct StandIn {
  Window window;
  wgx::Tensor* base;
  wgx::Tensor before;
  wgx::Tensor after = before;
};

bool has_view_among(const Cell& base, const nb::list& pairs) {
  for (const nb::handle pair : pairs) {
    if (Cell* cell = cell_of(pair[1]); cell != nullptr && cell->owner && &cell->base() == &base) return true;
  }
  return false;
}

// `kernel` is a Kernel or text, and `pairs` are (name, value). `refuse_overlap` gets each two written views of one
// base.
void launch(nb::handle kernel, const nb::list& pairs, const Sizes& threads, const Sizes& workgroups,
            const std::string& entry, const MaybeDevice& device, nb::handle cpu, const std::string& bounds,
            nb::handle refuse_overlap) {
  const wgx::LaunchOptions options{threads, workgroups, entry, device, to_cpu_function(cpu), {}, bounds};
  wgx::KernelArguments arguments;
  std::vector<Cell*> bases;
  std::vector<const wgx::Tensor*> tensors;
  std::list<StandIn> stand_ins;
  for (const nb::handle pair : pairs) {
    Cell* cell = cell_of(pair[1]);
    if (cell == nullptr || cell->is_read_only) {
      arguments.emplace_back(to_name(pair[0]), to_input(pair[1]));
      continue;
    }
    bases.push_back(&cell->base());
    auto stand_in = stand_ins.end();
    if (cell->owner || has_view_among(*cell, pairs)) {
      StandIn wanted{cell->window(), &cell->base().own(), cell->read()};
      stand_in = std::ranges::find_if(
          stand_ins, [&](const StandIn& each) { return each.base == wanted.base && each.window == wanted.window; });
      if (stand_in == stand_ins.end()) stand_in = stand_ins.insert(stand_in, std::move(wanted));
    }
    wgx::Tensor& tensor = stand_in != stand_ins.end() ? stand_in->after : cell->own();
    arguments.emplace_back(to_name(pair[0]), tensor);
    tensors.push_back(&tensor);
  }
  const auto compiled = nb::isinstance<nb::str>(kernel) ? std::nullopt : std::optional(nb::cast<wgx::Kernel>(kernel));
  const std::string source = compiled ? "" : nb::cast<std::string>(kernel);
  const Writing writing(bases);
  const Unlocked guard;
  // A bad index must not cost a written tensor its values.
  for (const wgx::Tensor* tensor : tensors) wgx::detail::check_indices(*tensor);
  compiled ? (*compiled)(arguments, options) : wgx::run_kernel(source, arguments, options);
  stand_ins.remove_if([](const StandIn& each) { return wgx::detail::is_same_tensor(each.before, each.after); });
  for (auto each = stand_ins.begin(); each != stand_ins.end(); ++each) {
    each->before = {};
    for (auto other = stand_ins.begin(); other != each; ++other) {
      if (other->base == each->base)
        locked([&] { refuse_overlap(each->base->size(), place_of(other->window), place_of(each->window)); });
    }
  }
  for (const StandIn& each : stand_ins) wgx::detail::set_item(*each.base, each.window, wgx::ellipsis, each.after);
}

// `source` is text or a path.
wgx::Kernel compile(nb::handle source, const std::string& entry, const std::map<std::string, double>& constants,
                    const MaybeDevice& device, nb::handle cpu, const std::string& name, const std::string& bounds) {
  const wgx::KernelOptions options{entry, constants, device, to_cpu_function(cpu), name, bounds};
  if (nb::isinstance<nb::str>(source))
    return unlocked([&, text = nb::cast<std::string>(source)] { return wgx::Kernel(text, options); });
  return unlocked([&, path = nb::cast<std::filesystem::path>(source)] { return wgx::Kernel::load(path, options); });
}

nb::list variables(const wgx::Kernel& kernel) {
  nb::list all;
  for (const wgx::VariableInfo& v : kernel.variables())
    all.append(fields(WGX_FIELD(v, name), WGX_FIELD(v, kind), WGX_FIELD(v, type), WGX_FIELD(v, group),
                      WGX_FIELD(v, binding), WGX_FIELD(v, used), WGX_FIELD(v, written)));
  return all;
}

}  // namespace

// It works on copies, since Python could keep a view after the memory has gone.
wgx::CpuFunction to_cpu_function(nb::handle function) {
  if (function.is_none()) return {};
  return [kept = keep(function)](const wgx::CpuCall& call) {
    locked([&] {
      nb::dict given;
      std::vector<std::pair<nb::bytearray, std::span<std::byte>>> written;
      for (const auto& [name, memory] : call.variables()) {
        const nb::bytearray copy(memory.bytes.data(), memory.bytes.size());
        given[name.c_str()] = nb::make_tuple(copy, memory.dtype, memory.writable, memory.is_scalar);
        if (memory.writable) written.emplace_back(copy, memory.bytes);
      }
      (*kept)(given);
      for (const auto& [copy, bytes] : written)
        std::copy_n(static_cast<const std::byte*>(copy.data()), std::min(copy.size(), bytes.size()), bytes.data());
    });
  };
}

void bind_kernels(nb::module_& module) {
  const auto one = nb::arg();
  const auto any = nb::arg().none();
  nb::class_<wgx::Kernel>(module, "Kernel").def("variables", variables).def("zeros", &wgx::Kernel::zeros, WithoutGil());
  module.def("compile", compile, one, one, one, any, any, one, one);
  module.def("launch", launch, one, one, one, one, one, any, any, one, one);
}

}  // namespace native
