// A tensor's properties, and moving its data.
#include "wgx/tensor.hpp"

#include "core/host_data.hpp"
#include "cpu/backend.hpp"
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

Shape Tensor::shape() const { return node_of(*this, "shape")->shape; }
std::int64_t Tensor::shape(int axis) const { return shape()[resolve_axis(axis, shape().size(), "shape")]; }
int Tensor::ndim() const { return static_cast<int>(node_of(*this, "ndim")->shape.size()); }
std::int64_t Tensor::size() const { return element_count(node_of(*this, "size")->shape); }
DType Tensor::dtype() const { return node_of(*this, "dtype")->dtype; }
Device Tensor::device() const { return device_of(*node_of(*this, "device")->backend); }

void detail::to_host(const Tensor& x, void* destination, std::size_t count, HostType type, const char* function) {
  const NodePtr& node = node_of(x, function);
  if (static_cast<std::int64_t>(count) != x.size()) {
    fail<ShapeError>(function, "a tensor of shape {} has {} elements, and there is room for {}", node->shape, x.size(),
                     count);
  }
  if (type == host_type(node->dtype)) return schedule::read(node, destination);
  const auto raw = host_bytes(node->bytes(), function);
  schedule::read(node, raw.get());
  export_values(raw.get(), node->dtype, destination, type, count, function);
}

Tensor detail::from_host(const void* data, std::size_t count, HostType type, const Shape& shape,
                         const MakeOptions& options) {
  const Shape resolved = resolve_shape(shape, static_cast<std::int64_t>(count), "asarray");
  const DType dtype = options.dtype.value_or(natural_dtype(type));
  const NodePtr node = schedule::empty(open(options.device), dtype, resolved);
  if (count == 0) return wrap(node);
  // A file's bool may be any byte.
  const bool as_it_is = type == host_type(dtype) && dtype != bool_;
  const auto converted = as_it_is ? nullptr : host_bytes(node->bytes(), "asarray");
  if (converted) import_values(data, type, converted.get(), dtype, count, "asarray");
  node->backend->upload(*node->storage,
                        {converted ? converted.get() : static_cast<const std::byte*>(data), node->bytes()});
  return wrap(node);
}

std::byte* host_memory(const schedule::Node& node) {
  return cpu::memory_of(*node.storage) + node.layout.offset * itemsize(node.dtype);
}

void compute(const Tensor& x) { schedule::compute(node_of(x, "compute")); }

void compute(const std::vector<Tensor>& tensors) {
  for (const Tensor& x : tensors) compute(x);
}

Tensor contiguous(const Tensor& x) { return wrap(schedule::dense(node_of(x, "contiguous"))); }

Tensor to_device(const Tensor& x, const Device& device) {
  const NodePtr& node = node_of(x, "to_device");
  node->backend->require_open();
  if (x.device() == device) return x;
  // The CPU back end's memory is the host's, so it needs no copy between.
  if (is_cpu(device)) {
    const NodePtr result = schedule::empty(open(device), node->dtype, node->shape);
    schedule::read(node, host_memory(*result));
    return wrap(result);
  }
  const NodePtr data = schedule::dense(node_of(is_cpu(x.device()) ? x : to_device(x, "cpu"), "to_device"));
  schedule::check_indices(data);
  return detail::from_host(host_memory(*data), x.size(), host_type(node->dtype), node->shape, {.device = device});
}

}  // namespace wgx
