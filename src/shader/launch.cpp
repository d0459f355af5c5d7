#include "shader/launch.hpp"

#include "core/copy.hpp"
#include "core/strings.hpp"
#include "device/device_state.hpp"
#include "schedule/locked.hpp"
#include "schedule/schedule.hpp"
#include "shader/arrays.hpp"
#include "tensor/primitives.hpp"
#include "wgx/make.hpp"

namespace wgx::shader {
namespace {

using detail::Access;
using Kind = Variable::Kind;

// What a storage variable gets.
struct Place {
  const Variable* variable;
  const Bound* bound;
  // On the device. Null for the caller's own tensor, which a second handle would make shared, and for a twin.
  NodePtr own{};
  ir::Shader::Array array{};
};

// Brings the caller's arrays to the device, binds the shader, and gives the results back.
class Launch {
 public:
  Launch(const Arguments& arguments, const Device& home, const Device& device)
      : arguments_(arguments), shader_(arguments.shader), home_(home), device_(device), backend_(open(device)) {}

  // If the call may run again on the CPU, the caller's data must stay as it is until every result has arrived.
  void run(const Grid& grid, const CpuFunction* cpu, bool may_run_again) {
    ir::Primitive primitive = ir::Shader{.code = shader_.shared_from_this(),
                                         .cpu_function = cpu != nullptr ? std::make_shared<CpuFunction>(*cpu) : nullptr,
                                         .overrides = arguments_.overrides,
                                         .threads = grid.threads,
                                         .workgroups = grid.workgroups,
                                         .elements = arguments_.elements};
    auto& launch = std::get<ir::Shader>(primitive);
    launch.uniforms.resize(shader_.variables.size());
    places_.reserve(shader_.slots.size());
    for (const Variable* slot : shader_.slots) {
      if (slot->kind == Kind::storage) places_.push_back({slot, &arguments_[*slot]});
      if (slot->kind == Kind::uniform) launch.uniforms[slot - shader_.variables.data()] = arguments_[*slot].bytes;
    }
    std::vector<schedule::Input> inputs;
    inputs.reserve(places_.size());
    launch.arrays.reserve(places_.size());
    SmallVector<const Place*, 2> written;
    for (Place& place : places_) {
      if (const Place* twin = place.variable->written ? twin_of(place) : nullptr) {
        launch.arrays.push_back(twin->array);
        continue;
      }
      place.array = {inputs.size(), place.bound->size};
      place.own = on_device(place);
      inputs.emplace_back(place.own ? place.own : Access::node(*place.bound->target));
      launch.arrays.push_back(place.array);
      if (!place.variable->written) continue;
      launch.written.push_back(place.array.input);
      written.push_back(&place);
    }
    hand_back(written, wgx::bind(primitive, inputs, backend_), may_run_again);
  }

 private:
  NodePtr on_device(Place& place) const {
    const Bound& bound = *place.bound;
    if (bound.tensor == nullptr)
      return uploaded(bound.host != nullptr ? bound.host->data : bound.bytes.data(), bound.size);
    if (bound.is_new()) {
      if (place.variable->type->is_open && !arguments_.elements)
        shader_.refuse(text("the tensor for {} has no value, and there is no other array to give it a size",
                            quote(place.variable->name)));
      const ArrayForm form = form_for(*place.variable->type, shape_of_largest(), shader_.label);
      place.array.bytes = wgx::element_count(form.shape) * itemsize(form.dtype);
      return prim::fill(backend_, form.dtype, form.shape, 0);
    }
    const NodePtr& node = node_of(*bound.tensor, shader_.label);
    if (node->backend == backend_) return place.variable->written ? nullptr : node;
    if (place.variable->written && is_zeros(*node)) return prim::fill(backend_, node->dtype, node->shape, 0);
    NodePtr moved = node_of(to_device(*bound.tensor, device_), shader_.label);
    if (moved->backend != backend_) moved->backend->runtime().require_open();
    return moved;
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

  [[nodiscard]] NodePtr uploaded(const void* data, std::uint64_t bytes) const {
    const Shape words = ceil_div(bytes, 4);
    check_shape(words, shader_.label);
    NodePtr node = schedule::empty(backend_, {uint32, words});
    if (bytes > 0) backend_->runtime().upload(*node->storage, std::span(static_cast<const std::byte*>(data), bytes));
    return node;
  }

  [[nodiscard]] Device destination(const Place& place) const {
    if (place.bound->host != nullptr) return Device("cpu");
    return place.bound->is_new() ? home_ : place.bound->tensor->device();
  }

  // The data comes with the outcome, in one wait, and after a fault the caller's stays as it was.
  void read_back(const NodePtr& output, const HostArray& host) const {
    schedule::require_value(*output, shader_.label);
    backend_->runtime().await_turn();
    schedule::with_device(*backend_, [&] { output->tickets.send(); });
    const backend::Readback readback = backend_->runtime().start_download(*output->storage, 0, host.bytes());
    output->tickets.check();
    readback({static_cast<std::byte*>(const_cast<void*>(host.data)), host.bytes()});
  }

  void hand_back(std::span<const Place* const> written, const Nodes& outputs, bool may_run_again) const {
    std::vector<std::pair<const Place*, Tensor>> arrived;
    for (std::size_t i = 0; i < written.size(); ++i) {
      const Place& place = *written[i];
      if (!place.own) {
        *place.bound->target = wrap(outputs[i]);
      } else if (const HostArray* host = place.bound->host; host != nullptr && !may_run_again) {
        read_back(outputs[i], *host);
      } else {
        if (host != nullptr) schedule::require_value(*outputs[i], shader_.label);
        arrived.emplace_back(&place, to_device(wrap(outputs[i]), destination(place)));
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

void launch(const Arguments& arguments, const Grid& grid, const Device& device, const CpuFunction& cpu) {
  grid.check(arguments.shader.label);
  if (cpu && is_cpu(device) && !stands_in_for_gpu(device))
    return Launch(arguments, device, device).run(grid, &cpu, false);
  Launch(arguments, device, shader_device(device)).run(grid, nullptr, cpu != nullptr);
}

}  // namespace wgx::shader
