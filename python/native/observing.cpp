// Shows Python the built-in functions that some work calls on this thread, and the code that it enters.
//
// sys.setprofile could not pass events on to a native profiler, nor put one back.
#include <unordered_map>

#include "casts.hpp"

namespace native {
namespace {

class Observing {
 public:
  Observing(nb::handle on_builtin, nb::handle on_code)
      : on_builtin_(on_builtin),
        on_code_(on_code),
        profiler_(PyThreadState_Get()->c_profilefunc),
        profiler_state_(nb::borrow(PyThreadState_Get()->c_profileobj)) {
    if (current != nullptr) throw wgx::ArgumentError("[compile] a thread traces one function at a time");
    current = this;
    PyEval_SetProfile(on_event, profiler_state_.ptr());
  }
  Observing(const Observing&) = delete;
  Observing& operator=(const Observing&) = delete;
  ~Observing() {
    current = nullptr;
    if (is_in_place()) PyEval_SetProfile(profiler_, profiler_state_.ptr());
  }

  // Python sends no events at a debugger's prompt.
  static bool has_seen_all() { return is_in_place() && PyThreadState_Get()->tracing == 0; }

 private:
  // The work may have started a profiler of its own.
  static bool is_in_place() { return PyThreadState_Get()->c_profilefunc == on_event; }

  static int on_event(PyObject* state, PyFrameObject* frame, int event, PyObject* callee) {
    if (current == nullptr) return 0;
    if (current->profiler_ != nullptr && current->profiler_(state, frame, event, callee) != 0) return -1;
    if (event == PyTrace_CALL) return current->enter(frame);
    if (event != PyTrace_C_CALL) return 0;
    const nb::object result =
        nb::steal(PyObject_CallFunctionObjArgs(current->on_builtin_.ptr(), callee, frame, nullptr));
    return result.is_valid() ? 0 : -1;
  }

  // Code is shown again until the answer is True.
  int enter(PyFrameObject* frame) {
    const nb::object code = nb::steal(reinterpret_cast<PyObject*>(PyFrame_GetCode(frame)));
    if (shown_.contains(code.ptr())) return 0;
    const nb::object answer = nb::steal(PyObject_CallFunctionObjArgs(on_code_.ptr(), frame, nullptr));
    if (answer.ptr() == Py_True) shown_.emplace(code.ptr(), code);
    return answer.is_valid() ? 0 : -1;
  }

  static inline thread_local Observing* current = nullptr;

  nb::handle on_builtin_;
  nb::handle on_code_;
  std::unordered_map<PyObject*, nb::object> shown_;
  Py_tracefunc profiler_;
  nb::object profiler_state_;
};

}  // namespace

void bind_observing(nb::module_& module) {
  module.def("call_observed", [](nb::handle work, nb::handle on_builtin, nb::handle on_code) {
    const Observing observing(on_builtin, on_code);
    const nb::object result = work();
    return nb::make_tuple(result, Observing::has_seen_all());
  });
}

}  // namespace native
