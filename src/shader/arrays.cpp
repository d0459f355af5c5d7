#include "shader/arrays.hpp"

#include <cstring>

#include "core/host_data.hpp"
#include "core/scalar.hpp"
#include "core/strings.hpp"
#include "shader/rewrite/rewrite.hpp"

namespace wgx::shader {
namespace {

// The array that a type is or ends in, and where it starts. Null if there is none.
std::pair<const Type*, std::uint64_t> array_in(const Type& type) {
  if (type.kind == Type::Kind::array) return {&type, 0};
  if (type.members.empty() || type.members.back().type->kind != Type::Kind::array) return {nullptr, 0};
  return {type.members.back().type.get(), type.members.back().offset};
}

// Where its last number ends.
std::uint64_t used_bytes(const Type& type) {
  if (!type.members.empty()) return type.members.back().offset + used_bytes(*type.members.back().type);
  return type.element ? (std::max<std::uint64_t>(type.count, 1) - 1) * type.stride + used_bytes(*type.element)
                      : type.size;
}

// Whether numbers of this type can stand in the variable. Narrow ones may be packed into u32, as WGSL unpacks them.
bool can_hold(const Type& type, DType given) {
  if (is_complex(given)) return type.dtype() == real_dtype(given);
  if (itemsize(given) < 4 && (type.dtype() == uint32 || !type.dtype())) return true;
  return type.holds(given);
}

// Whether the rows of a shape, or some of its last axes together, take `stride` bytes.
bool has_rows_of(const Shape& shape, std::uint64_t item_bytes, std::uint64_t stride) {
  for (std::size_t axis = shape.size(); axis-- > 0;) {
    item_bytes *= shape[axis];
    if (item_bytes == stride) return true;
  }
  return false;
}

}  // namespace

std::optional<std::uint64_t> element_count(const Type& type, std::uint64_t bytes) {
  const auto [array, start] = array_in(type);
  if (array == nullptr) return {};
  return array->is_open ? (std::max(bytes, start) - start) / array->stride : array->count;
}

bool fits_fixed(const Type& type, std::uint64_t bytes) {
  return bytes >= used_bytes(type) && round_up(bytes, 16) == round_up(type.size, 16) &&
         (bytes <= type.size || type.kind == Type::Kind::structure);
}

std::string layout_of(const Type& type) {
  std::vector<std::string> places;
  places.reserve(type.members.size());
  for (const Type::Member& member : type.members) places.push_back(text("{} at byte {}", member.name, member.offset));
  return places.empty() ? "" : text("; {} has {}", type.name, join(places));
}

std::optional<DType> dtype_for_reading(const Type& type, DType given) {
  const DType wanted = type.dtype().value_or(dtype_of(kind_of(given), 4));
  const bool converts = is_floating(wanted) ? !is_complex(given) : is_integer(wanted) && !is_inexact(given);
  return converts && type.holds(wanted) && !can_hold(type, given) ? std::optional(wanted) : std::nullopt;
}

std::uint64_t checked_bytes(const Shader& shader, const Variable& variable, const Tensor* tensor,
                            const HostArray* host) {
  const Type& type = *variable.type;
  const std::optional<DType> given = tensor != nullptr ? tensor->dtype() : host->type;
  const std::uint64_t item_bytes = tensor != nullptr ? itemsize(tensor->dtype()) : host->item_bytes;
  const Shape shape = tensor != nullptr ? tensor->shape() : shape_of(Input(*host), shader.label);
  const std::uint64_t bytes = wgx::element_count(shape) * item_bytes;
  const auto mismatch = [&] {
    return text("{} is {}, and was given {}", quote(variable.name), type.name,
                describe(tensor != nullptr ? Input(*tensor) : Input(*host)));
  };
  if (given && !can_hold(type, *given))
    shader.refuse<DTypeError>(mismatch() +
                              (variable.written ? "; an array that is written must have the shader's own type" : ""));

  if (const auto [array, start] = array_in(type); array != nullptr && (array->is_open || start == 0)) {
    const Type& element = *array->element;
    const bool padded = element.numbers * itemsize(element.dtype().value_or(float32)) < array->stride;
    // Where rows or structs were meant as the elements, a size that happens to divide is not enough.
    const bool meant = start == 0 && (given ? padded && shape.size() > 1 : element.kind != Type::Kind::scalar);
    const bool whole = !type.is_open || (bytes >= start && (bytes - start) % array->stride == 0);
    if (!whole ||
        (meant && !(given ? has_rows_of(shape, item_bytes, array->stride) : item_bytes % array->stride == 0))) {
      shader.refuse<ShapeError>(text("{}: its elements have a {}-byte stride{}{}{}", mismatch(), array->stride,
                                     padded ? ", with padding" : "", start > 0 ? text(", from byte {}", start) : "",
                                     layout_of(element)));
    }
  }
  if (!type.is_open && !fits_fixed(type, bytes))
    shader.refuse<ShapeError>(text("{}: it takes {} bytes, not {}{}", mismatch(), type.size, bytes, layout_of(type)));
  return bytes;
}

void check_size(const Shader& shader, const Variable& variable, std::uint64_t bytes) {
  if (bytes == 0)
    shader.refuse<ShapeError>(text("{} is empty, and WebGPU cannot bind an empty array", quote(variable.name)));
  if (variable.type->is_open && bytes < variable.type->size)
    shader.refuse<ShapeError>(
        text("{} takes at least {} bytes, and has {}", quote(variable.name), variable.type->size, bytes));
}

void check_binding(const gpu::Backend& backend, const Shader& shader, const Variable& variable, std::uint64_t bytes) {
  check_size(shader, variable, bytes);
  const bool is_marked = std::ranges::find(shader.slots, &variable) - shader.slots.begin() < most_padded_buffers;
  if (variable.type->is_open && (variable.measured || !is_marked) && bytes % 4 != 0) {
    shader.refuse<ShapeError>(
        text("{} has {} bytes, and WebGPU binds whole words, so arrayLength would be one too many",
             quote(variable.name), bytes));
  }
  if (bytes > backend.limits().max_binding_bytes) {
    fail<TooLargeError>(shader.label, "{} has {} bytes, and this device's limit on one binding is {}",
                        quote(variable.name), bytes, backend.limits().max_binding_bytes);
  }
}

void encode(const Shader& shader, const Target& target, std::span<const Scalar> numbers, std::byte* out) {
  const Scalar* next = numbers.data();
  const auto write = [&](DType dtype, std::uint64_t offset) {
    const Scalar number = *next++;
    const bool is_held = number.kind() != Scalar::Kind::complex && fits_in(dtype, number) &&
                         (is_floating(dtype) || cast_to(dtype, number).value() == number.value());
    if (!is_held)
      shader.refuse<DTypeError>(
          text("{} is {}, and cannot hold {}", quote(target.path), target.type->name, to_string(number)));
    write_number(number, out + offset, dtype == bool_ ? uint32 : dtype, shader.label);
  };
  const Type& type = *target.type;
  if (!type.is_open) return type.for_each_number(0, std::ref(write));
  for (std::uint64_t i = 0; i < numbers.size() / type.numbers; ++i)
    type.element->for_each_number(i * type.stride, std::ref(write));
}

ArrayForm form_for(const Type& type, const Shape& elements, std::string_view function) {
  check_shape(elements, function);
  const DType dtype = type.dtype().value_or(uint32);
  const auto numbers = [&](std::uint64_t bytes) { return static_cast<std::int64_t>(bytes / itemsize(dtype)); };
  const auto [array, start] = array_in(type);
  Shape shape;
  if (array == nullptr || (start > 0 && !array->is_open)) {
    if (type.kind != Type::Kind::scalar) shape = numbers(type.size);
  } else if (start > 0) {
    shape = numbers(start + wgx::element_count(elements) * array->stride);
  } else {
    shape = array->is_open ? elements : Shape(array->count);
    if (array->element->kind != Type::Kind::scalar) shape.push_back(numbers(array->stride));
  }
  check_shape(shape, function);
  return {dtype, shape};
}

}  // namespace wgx::shader
