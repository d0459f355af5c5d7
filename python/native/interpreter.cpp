#include "interpreter.hpp"

#include <chrono>
#include <thread>

#include <wgx/error.hpp>
#include <wgx/kernel.hpp>
#include <wgx/log.hpp>
#include <wgx/stop.hpp>

namespace native {
namespace {

// Such as KeyboardInterrupt. It is no std::exception, so a batch does not take it for one item's failure.
struct Interruption {
  std::exception_ptr error;
};

// Never released: threads may outlast the module.
nb::handle errors;

// An interpreter that has ended unwinds a daemon thread that asks for the GIL, which would abort in a destructor.
template <class Acquire>
void acquire_or_sleep(Acquire acquire) {
  try {
    acquire();
  } catch (...) {
    for (;;) std::this_thread::sleep_for(std::chrono::hours(1));
  }
}

nb::str as_text(std::string_view bytes) {
  return nb::steal<nb::str>(PyUnicode_DecodeUTF8(bytes.data(), static_cast<Py_ssize_t>(bytes.size()), "replace"));
}

template <class Kind>
bool is(const wgx::Error& error) {
  return dynamic_cast<const Kind*>(&error) != nullptr;
}

const char* class_name(const wgx::Error& error) {
#define WGX_KIND(name) \
  if (is<wgx::name>(error)) return #name;
  WGX_KIND(ArgumentError)
  WGX_KIND(AxisError)
  WGX_KIND(ShapeError)
  WGX_KIND(DTypeError)
  WGX_KIND(IndexError)
  WGX_KIND(LinAlgError)
  WGX_KIND(AssertionError)
  WGX_KIND(ShaderError)
  WGX_KIND(FileError)
  WGX_KIND(LimitError)
  WGX_KIND(OutOfMemoryError)
  WGX_KIND(NoDeviceError)
  WGX_KIND(DeviceLostError)
  WGX_KIND(CancelledError)
#undef WGX_KIND
  return "Error";
}

void translate(const std::exception_ptr& raised, void* /*payload*/) {
  try {
    std::rethrow_exception(raised);
  } catch (const Interruption& interruption) {
    translate(interruption.error, nullptr);
  } catch (nb::python_error& error) {
    error.restore();
  } catch (const wgx::Error& error) {
    PyErr_SetObject(errors.attr(class_name(error)).ptr(), as_text(error.what()).ptr());
  }
}

void forward_log(const Kept& log) {
  wgx::set_log_callback([log](wgx::LogLevel level, std::string_view message) {
    // Debug messages come with a device's mutex held, which a thread that forks takes while it has the GIL.
    if (level != wgx::LogLevel::debug) locked([&] { (*log)(level == wgx::LogLevel::warning, as_text(message)); });
  });
}

}  // namespace

Unlocked::~Unlocked() {
  acquire_or_sleep([&] { PyEval_RestoreThread(state_); });
}

Locked::Locked() {
  acquire_or_sleep([&] { state_ = PyGILState_Ensure(); });
}

void pass_to_wgx(const nb::python_error& error) {
  if (!error.matches(PyExc_Exception)) throw Interruption{std::current_exception()};
  // wgx falls back after these two.
  const auto message = [&] { return nb::str(error.value()); };
  if (error.matches(errors.attr("OutOfMemoryError"))) throw wgx::OutOfMemoryError(message().c_str());
  if (error.matches(errors.attr("DeviceLostError"))) throw wgx::DeviceLostError(message().c_str());
  throw;
}

Kept keep(nb::handle object) {
  return {new nb::object(nb::borrow(object)), [](const nb::object* kept) {
            const Locked guard;
            delete kept;
          }};
}

void check_signals() {
  const Locked guard;
  if (PyErr_CheckSignals() != 0) throw Interruption{std::make_exception_ptr(nb::python_error())};
}

void bind_interpreter(nb::module_& module) {
  nb::set_leak_warnings(false);  // The registry keeps operations, and what they refer to, to the end.
  module.def("set_errors", [](nb::object classes) { errors = classes.release(); });
  nb::register_exception_translator(translate);
  wgx::detail::set_wait_hook(check_signals);
  module.def("forward_log", [](nb::handle log) { forward_log(keep(log)); });
  wgx::set_print_callback([](std::string_view lines) { locked([&] { nb::print(as_text(lines), nb::str("")); }); });
  module.def(
      "shut_down",
      [] {
        wgx::detail::set_wait_hook(nullptr);
        wgx::set_log_callback({});
        wgx::set_print_callback({});
      },
      WithoutGil());
}

}  // namespace native
