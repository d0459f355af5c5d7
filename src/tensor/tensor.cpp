// A tensor's properties, and moving its data.
#include "wgx/tensor.hpp"

#include "core/host_data.hpp"
#include "schedule/schedule.hpp"
#include "tensor/rules.hpp"
#include "wgx/make.hpp"

namespace wgx {
namespace {

// Host memory that is about to be overwritten.
std::unique_ptr<std::byte[]> host_bytes(std::uint64_t bytes, std::string_view function) {  // NOLINT(*-c-arrays)
  try {
    return std::make_unique_for_overwrite<std::byte[]>(bytes);  // NOLINT(*-c-arrays)
  } catch (const std::bad_alloc&) {
    fail<OutOfMemoryError>(function, "the host has no room for {} bytes", bytes);
  }
}

}  // namespace

void refuse_tensor(std::string_view function) {
  fail<ArgumentError>(function, "the tensor has no value: it was never assigned, or was moved from");
}

Shape Tensor::shape() const { return node_of(*this, "shape")->shape; }
std::int64_t Tensor::shape(int axis) const { return shape()[resolve_axis(axis, shape().size(), "shape")]; }
int Tensor::ndim() const { return static_cast<int>(node_of(*this, "ndim")->shape.size()); }
std::int64_t Tensor::size() const { return element_count(node_of(*this, "size")->shape); }
DType Tensor::dtype() const { return node_of(*this, "dtype")->dtype; }
Device Tensor::device() const { return device_of(*node_of(*this, "device")->backend); }

void detail::to_host(const Tensor& x, void* destination, std::size_t count, DType type, const char* function) {
  const NodePtr& node = node_of(x, function);
  if (static_cast<std::int64_t>(count) != x.size()) {
    fail<ShapeError>(function, "a tensor of shape {} has {} elements, and there is room for {}", node->shape, x.size(),
                     count);
  }
  if (type == node->dtype) return schedule::read(node, destination);
  const auto raw = host_bytes(node->bytes(), function);
  schedule::read(node, raw.get());
  export_values(raw.get(), node->dtype, destination, type, count, function);
}

Tensor detail::from_host(const void* data, std::size_t count, DType type, const Shape& shape,
                         const MakeOptions& options) {
  const Shape resolved = resolve_shape(shape, static_cast<std::int64_t>(count), "asarray");
  const DType dtype = options.dtype.value_or(type);
  const NodePtr node = schedule::empty(open(options.device), {dtype, resolved});
  if (count == 0) return wrap(node);
  // A file's bool may be any byte.
  const bool as_it_is = type == dtype && dtype != bool_;
  const auto converted = as_it_is ? nullptr : host_bytes(node->bytes(), "asarray");
  if (converted) import_values(data, type, converted.get(), dtype, count, "asarray");
  node->backend->runtime().upload(
      *node->storage, std::span(converted ? converted.get() : static_cast<const std::byte*>(data), node->bytes()));
  return wrap(node);
}

void compute(const Tensor& x) { prim::compute(node_of(x, "compute")); }

void compute(const std::vector<Tensor>& tensors) {
  std::vector<schedule::Input> inputs;
  for (std::size_t i = 0; i < tensors.size(); ++i) {
    const BackendPtr& backend = inputs.emplace_back(node_of(tensors[i], "compute"))->backend;
    if (i + 1 < tensors.size() && node_of(tensors[i + 1], "compute")->backend == backend) continue;
    wgx::bind(ir::Compute{}, inputs);
    inputs.clear();
  }
}

Tensor contiguous(const Tensor& x) { return wrap(prim::dense(node_of(x, "contiguous"))); }

Tensor to_device(const Tensor& x, const Device& device) {
  const NodePtr& node = node_of(x, "to_device");
  node->backend->runtime().require_open();
  if (x.device() == device) return x;
  if (!is_cpu(device) && !is_cpu(x.device())) return to_device(to_device(x, "cpu"), device);
  return wrap(wgx::bind(ir::Transfer{}, {node}, open(device))[0]);
}

}  // namespace wgx
