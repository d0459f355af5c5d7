#include "shader/launch.hpp"

#include <cstring>

#include "core/parallel.hpp"
#include "core/strings.hpp"
#include "cpu/backend.hpp"
#include "device/device_state.hpp"
#include "schedule/locked.hpp"
#include "shader/arrays.hpp"
#include "wgx/make.hpp"

namespace wgx::shader {
namespace {

using detail::Access;
using Kind = Variable::Kind;

constexpr std::uint64_t binding_alignment = 256;

// Where a storage variable's data lies during the launch.
struct Place {
  const Variable* variable;
  const Bound* bound;
  // What keeps it, unless it is the caller's own tensor, which a second handle would make shared.
  NodePtr own{};
  schedule::Node* node = nullptr;
  std::uint64_t bytes = 0;
};

class Launch {
 public:
  Launch(const Arguments& arguments, const Device& home, const Device& device)
      : arguments_(arguments), shader_(arguments.shader), home_(home), device_(device), backend_(open(device)) {}

  void on_gpu(const Grid& grid, bool may_run_again) {
    gpu::Backend& backend = gpu::Backend::of(*backend_);
    std::shared_ptr<const webgpu::Pipeline> pipeline;
    schedule::with_device(backend, [&] { pipeline = shader_.pipeline(backend, arguments_.overrides); });
    place_all();
    const bool has_work = grid.elements != 0 || !grid.threads.empty() || !grid.workgroups.empty();
    if (has_work) {
      Resources resources = resources_for(backend);
      schedule::with_device(backend, [&] {
        pass_tickets_on();
        dispatch(backend, shader_, pipeline, grid, std::move(resources));
      });
    }
    hand_back(may_run_again);
  }

  void on_cpu(const CpuFunction& function) {
    place_all();
    schedule::with_device(*backend_, [&] { pass_tickets_on(); });
    std::vector<std::vector<std::byte>> small(shader_.variables.size());
    std::vector<std::span<std::byte>> memory(shader_.variables.size());
    for (const Place& place : places_)
      memory[place.variable - shader_.variables.data()] = {host_memory(*place.node), place.bytes};
    wgsl::Constants constants(shader_.module, arguments_.overrides);
    std::map<std::string, CpuCall::Memory> named;
    for (const auto& [name, target] : shader_.targets) {
      const Variable& variable = shader_.variables[target.variable];
      if (!variable.used || !variable.type || target.ambiguous) continue;
      std::vector<std::byte>& bytes = small[target.variable];
      if (variable.kind == Kind::override_) {
        bytes.resize(4);
        encode(shader_, target, constants.evaluate({variable.declaration->name, 1}).parts, bytes.data());
      } else if (bytes.empty()) {
        bytes = arguments_[variable].bytes;
      }
      const std::span<std::byte> whole = variable.kind == Kind::storage ? memory[target.variable] : bytes;
      const std::span<std::byte> rest = whole.subspan(std::min<std::uint64_t>(target.offset, whole.size()));
      const DType dtype = target.type->dtype().value_or(bool_);
      named[name] = {target.type->is_open ? rest : rest.first(std::min<std::uint64_t>(target.type->size, rest.size())),
                     target.type->holds(bool_) ? uint32
                     : dtype == bool_          ? std::nullopt
                                               : std::optional(dtype),
                     variable.written, target.type->kind == Type::Kind::scalar};
    }
    function(CpuCall(std::move(named)));
    hand_back(false);
  }

 private:
  // Readers come first: each holds its data, so a tensor that is also written is copied, and they see the old values.
  void place_all() {
    places_.reserve(shader_.slots.size());
    for (const Variable* slot : shader_.slots) {
      if (slot->kind == Kind::storage) places_.push_back({slot, &arguments_[*slot]});
    }
    for (const bool written : {false, true}) {
      for (Place& place : places_) {
        if (place.variable->written == written) put(place);
      }
    }
  }

  void put(Place& place) {
    const Bound& bound = *place.bound;
    place.bytes = bound.size;
    if (const Place* twin = place.variable->written ? twin_of(place) : nullptr) {
      place.node = twin->node;
      place.bytes = twin->bytes;
      return;
    }
    if (bound.tensor == nullptr) {
      place.own = uploaded(bound.host != nullptr ? bound.host->data : bound.bytes.data(), bound.size);
    } else if (bound.is_new()) {
      if (place.variable->type->is_open && !arguments_.elements)
        shader_.refuse(text("the tensor for {} has no value, and there is no other array to give it a size",
                            quote(place.variable->name)));
      const ArrayForm form = form_for(*place.variable->type, shape_of_largest(), shader_.label);
      place.own = zeroed(form.dtype, form.shape);
      place.bytes = place.own->bytes();
    } else if (place.variable->written && is_zeros(*Access::node(*bound.tensor))) {
      place.own = zeroed(bound.tensor->dtype(), bound.tensor->shape());
    } else if (Access::node(*bound.tensor)->backend != backend_) {
      place.own = node_of(to_device(*bound.tensor, device_), shader_.label);
      if (place.own->backend != backend_) place.own->backend->require_open();
    } else if (place.variable->written) {
      schedule::make_writable(Access::node(*bound.target));
      place.node = Access::node(*bound.target).get();
      return;
    } else {
      place.own = schedule::dense(Access::node(*bound.tensor));
      if (place.own->layout.offset * itemsize(place.own->dtype) % binding_alignment != 0)
        schedule::make_writable(place.own);
    }
    place.node = place.own.get();
  }

  // One that is written and has been placed, with the same data. The two then share memory, as two pointers would.
  const Place* twin_of(const Place& place) const {
    for (const Place& other : std::span(places_.data(), &place)) {
      if (!other.variable->written) continue;
      const HostArray* a = place.bound->host;
      const HostArray* b = other.bound->host;
      if (a == nullptr || b == nullptr) {
        if (place.bound->target != nullptr && place.bound->target == other.bound->target) return &other;
        continue;
      }
      if (a->data == b->data && a->bytes() == b->bytes()) return &other;
      const auto address = [](const HostArray* array) { return reinterpret_cast<std::uintptr_t>(array->data); };
      if (address(a) < address(b) + b->bytes() && address(b) < address(a) + a->bytes())
        shader_.refuse(
            text("{} and {} are both written, and overlap", quote(other.variable->name), quote(place.variable->name)));
    }
    return nullptr;
  }

  [[nodiscard]] Shape shape_of_largest() const {
    const auto count = static_cast<std::int64_t>(arguments_.elements.value_or(0));
    for (const Place& place : places_) {
      const Bound& bound = *place.bound;
      if (bound.tensor != nullptr && !bound.is_new() && bound.tensor->size() == count && count > 1)
        return bound.tensor->shape();
    }
    return count;
  }

  static bool is_zeros(const schedule::Node& node) {
    const std::scoped_lock lock(node.backend->mutex);
    return node.kind == schedule::Node::Kind::scalar && node.bits == 0;
  }

  [[nodiscard]] NodePtr uploaded(const void* data, std::uint64_t bytes) const {
    const Shape words = ceil_div(bytes, 4);
    check_shape(words, shader_.label);
    NodePtr node = schedule::empty(backend_, uint32, words);
    if (bytes > 0) backend_->upload(*node->storage, {static_cast<const std::byte*>(data), bytes});
    return node;
  }

  // It takes no dispatch.
  [[nodiscard]] NodePtr zeroed(DType dtype, const Shape& shape) const {
    NodePtr node = schedule::empty(backend_, dtype, shape);
    if (node->bytes() == 0) return node;
    if (is_cpu(device_)) {
      std::memset(host_memory(*node), 0, node->bytes());
    } else {
      schedule::with_device(*backend_,
                            [&] { gpu::Backend::of(*backend_).clear(webgpu::Binding::whole(*node->storage)); });
    }
    return node;
  }

  [[nodiscard]] Resources resources_for(const gpu::Backend& backend) const {
    Resources resources;
    resources.buffers.reserve(places_.size());
    resources.uniforms.reserve(shader_.slots.size() - places_.size() + 1);
    for (const auto& [variable, bound, own, node, bytes] : places_) {
      check_binding(backend, shader_, *variable, bytes);
      resources.buffers.push_back({&webgpu::Buffer::of(*node->storage), node->layout.offset * itemsize(node->dtype),
                                   round_up(variable->type->is_open ? bytes : variable->type->size, 4)});
    }
    for (const Variable* slot : shader_.slots) {
      if (slot->kind == Kind::uniform) resources.uniforms.emplace_back(arguments_[*slot].bytes);
    }
    return resources;
  }

  // What is written depends on the indices that any array depends on.
  void pass_tickets_on() {
    for (const Place& place : places_) {
      if (!place.variable->written) continue;
      for (const Place& other : places_) place.node->tickets.add(other.node->tickets);
    }
  }

  [[nodiscard]] Device destination(const Place& place) const {
    if (place.bound->host != nullptr) return Device("cpu");
    return place.bound->is_new() ? home_ : place.bound->tensor->device();
  }

  // If the call may run again on the CPU, the caller's data must stay as it is until every result has arrived.
  void hand_back(bool may_run_again) {
    std::vector<std::pair<const Place*, Tensor>> arrived;
    for (const Place& place : places_) {
      if (!place.variable->written || !place.own) continue;
      if (const HostArray* host = place.bound->host; host != nullptr && !may_run_again) {
        schedule::check_indices(place.own);
        backend_->download(*place.own->storage, 0,
                           {static_cast<std::byte*>(const_cast<void*>(host->data)), host->bytes()});
      } else {
        arrived.emplace_back(&place, to_device(wrap(place.own), destination(place)));
      }
    }
    for (auto& [place, result] : arrived) {
      if (const HostArray* host = place->bound->host) {
        parallel_copy(const_cast<void*>(host->data), host_memory(*Access::node(result)), host->bytes());
      } else {
        *place->bound->target = std::move(result);
      }
    }
  }

  const Arguments& arguments_;
  const Shader& shader_;
  const Device& home_;
  const Device& device_;
  BackendPtr backend_;
  std::vector<Place> places_;
};

}  // namespace

void launch(const Arguments& arguments, Grid grid, const Device& device, const CpuFunction& cpu) {
  grid.check(arguments.shader.label);
  if (cpu && is_cpu(device) && !stands_in_for_gpu(device)) return Launch(arguments, device, device).on_cpu(cpu);
  grid.elements = arguments.elements;
  Launch(arguments, device, shader_device(device)).on_gpu(grid, cpu != nullptr);
}

}  // namespace wgx::shader
