// Shows Python the built-in functions that some work calls on this thread.
//
// sys.setprofile could not pass events on to a native profiler, nor put one back.
#include "casts.hpp"

namespace native {
namespace {

class Observing {
 public:
  explicit Observing(nb::handle observer)
      : observer_(observer),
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
    if (event != PyTrace_C_CALL) return 0;
    const nb::object result = nb::steal(PyObject_CallFunctionObjArgs(current->observer_.ptr(), callee, frame, nullptr));
    return result.is_valid() ? 0 : -1;
  }

  static inline thread_local Observing* current = nullptr;

  nb::handle observer_;
  Py_tracefunc profiler_;
  nb::object profiler_state_;
};

}  // namespace

void bind_observing(nb::module_& module) {
  module.def("call_observed", [](nb::handle work, nb::handle observer) {
    const Observing observing(observer);
    const nb::object result = work();
    return nb::make_tuple(result, Observing::has_seen_all());
  });
}

}  // namespace native
