// The browser's WebGPU objects behind webgpu.h's handles.
#pragma once

#include <emscripten/val.h>

#include <functional>
#include <memory>
#include <vector>

#include "gpu/runtime/handle.hpp"

namespace wgx::webgpu::browser {

using emscripten::val;

struct Object {
  explicit Object(val js) : js(std::move(js)) {}
  Object(const Object&) = delete;
  Object& operator=(const Object&) = delete;
  virtual ~Object() = default;

  val js;
  int references = 1;
};

template <class Kind = Object>
Kind& object_of(auto handle) {
  return static_cast<Kind&>(*reinterpret_cast<Object*>(handle));
}

template <class Raw>
Raw handle_of(Object* object) {
  return reinterpret_cast<Raw>(object);
}

template <class Raw>
void add_reference(Raw handle) {
  ++object_of(handle).references;
}

template <class Raw>
void release(Raw handle) {
  if (--object_of(handle).references == 0) delete &object_of(handle);
}

template <class Raw>
std::shared_ptr<void> reference_to(Raw handle) {
  add_reference(handle);
  return {handle, release<Raw>};
}

struct Device final : Object {
  using Object::Object;

  WGPUDeviceLostCallbackInfo on_loss{};
  WGPUUncapturedErrorCallbackInfo on_error{};
};

// A queue or a buffer.
struct Part : Object {
  Part(val js, WGPUDevice device) : Object(std::move(js)), device(reference_to(device)) {}

  std::shared_ptr<void> device;
};

// A field of a descriptor.
struct Field {
  Field(const char* name, val value) : name(name), value(std::move(value)) {}
  Field(const char* name, const char* text) : Field(name, val(text)) {}
  Field(const char* name, std::integral auto number) : Field(name, val(static_cast<double>(number))) {}

  const char* name;
  val value;
};
val record(std::initializer_list<Field> fields);

// The functions of script.cpp.
const val& script();

// Once the promise has settled, poll() tells `answer` whether it was kept and no earlier command was refused.
void answer_later(const Part& part, const val& promise, std::function<void(bool)> answer);

// Fills the table, as far as wgx uses it in a browser.
void bind_objects(Api& api);
// Waits for the error of a call that makes an object, and reports it before it returns, as the other runtimes do.
val checked_call(WGPUDevice device, const char* method, const val& descriptor);

}  // namespace wgx::webgpu::browser
