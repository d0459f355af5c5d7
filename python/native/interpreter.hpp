// Living with the interpreter: the GIL, callbacks, Ctrl-C, errors and the log.
//
// Every call that may take one of wgx's locks gives the GIL up first, since wgx calls back with some of them held.
#pragma once

#include <nanobind/nanobind.h>

#include <memory>

namespace native {

namespace nb = nanobind;

// Without the GIL, while it lives.
class Unlocked {
 public:
  Unlocked() : state_(PyEval_SaveThread()) {}
  Unlocked(const Unlocked&) = delete;
  Unlocked& operator=(const Unlocked&) = delete;
  ~Unlocked();

 private:
  PyThreadState* state_;
};

using WithoutGil = nb::call_guard<Unlocked>;

template <class Work>
auto unlocked(const Work& work) {
  const Unlocked guard;
  return work();
}

// With it, on any thread.
class Locked {
 public:
  Locked();
  Locked(const Locked&) = delete;
  Locked& operator=(const Locked&) = delete;
  ~Locked() { PyGILState_Release(state_); }

 private:
  PyGILState_STATE state_ = PyGILState_UNLOCKED;
};

// In a handler: raises what wgx should see of an error in Python.
[[noreturn]] void pass_to_wgx(const nb::python_error& error);

// For a callback from wgx.
template <class Work>
auto locked(const Work& work) {
  const Locked guard;
  try {
    return work();
  } catch (const nb::python_error& error) {
    pass_to_wgx(error);
  }
}

// A reference that any thread may drop.
using Kept = std::shared_ptr<const nb::object>;
Kept keep(nb::handle object);

// Runs Python's signal handlers, and raises what they raise. The caller does not hold the GIL.
void check_signals();

void bind_interpreter(nb::module_& module);

}  // namespace native
