// What is simpler in JavaScript: promises, and error scopes.
#include <emscripten/em_js.h>

#include "gpu/runtime/browser/objects.hpp"

// clang-format off
EM_JS_DEPS(wgx_script_needs, "$Emval");
EM_JS(emscripten::EM_VAL, wgx_script, (), {
  const filters = ["validation", "out-of-memory", "internal"];
  const push = (device) => filters.forEach((filter) => device.pushErrorScope(filter));
  const pop = (device) => Promise.all(filters.map(() => device.popErrorScope())).then((errors) => errors.find(Boolean), (error) => error);
  const adapter = async () => globalThis.navigator?.gpu?.requestAdapter({powerPreference : "high-performance"});
  let wake = () => {};
  let settled = 0;
  return Emval.toHandle({
    adapter : () => adapter().catch(() => null),

    // An adapter gives only one device. A scope is always open on it, so that no error goes unseen.
    async open(descriptor) {
      try {
        const device = await (await adapter()).requestDevice(descriptor);
        device.lost.then((info) => { device.fault ||= info.message; });
        push(device);
        return device;
      } catch (error) {
        return String(error);
      }
    },

    async make(device, method, descriptor) {
      push(device);
      const object = device[method](descriptor);
      const error = await pop(device);
      return {object, error : error?.message, isFull : error instanceof GPUOutOfMemoryError};
    },

    // The browser skips a submit that it refuses, and would go on to map what the buffers held before.
    submit(device, commands) {
      device.queue.submit(commands);
      device.checked = Promise.all([ pop(device), device.checked ]).then(([ error ]) => { device.fault ||= error?.message; });
      push(device);
    },

    watch(device, promise) {
      const outcome = {};
      Promise.all([ promise, device.checked ]).then(() => true, () => false).then((isKept) => {
        outcome.isKept = isKept;
        ++settled;
        wake();
      });
      return outcome;
    },

    // Until an outcome that has not been waited for, or for a while.
    wait : () => new Promise((resolve) => {
      const timer = setTimeout(resolve, 50);
      wake = () => {
        clearTimeout(timer);
        resolve();
      };
      if (settled > 0) wake();
    }).then(() => { settled = 0; }),
  });
});
// clang-format on

namespace wgx::webgpu::browser {

const val& script() {
  static const auto* const functions = new val(val::take_ownership(wgx_script()));
  return *functions;
}

}  // namespace wgx::webgpu::browser
