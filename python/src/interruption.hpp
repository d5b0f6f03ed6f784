#pragma once

#include <pybind11/pybind11.h>

#include <atomic>
#include <chrono>
#include <future>

#include "api/one_structure.hpp"

// Ctrl-C while the GIL is released. Python runs its signal handlers only when its main thread asks.
namespace druse::python {

/// Throws what a signal's handler raised.
inline void check_signals() {
  const pybind11::gil_scoped_acquire gil;
  if (PyErr_CheckSignals() != 0) throw pybind11::error_already_set();
}

/// Checks for signals whenever its engine reports.
inline Host interruptible_host(int threads, std::string_view device, Progress& progress) {
  Host host = host_with(threads, device, progress);
  host.report = [show = host.report](std::string_view status) {
    check_signals();
    show(status);
  };
  return host;
}

/// Runs work(is_interrupted) in another thread, while this one checks for signals. After one, the work is left to
/// wind up, and the handler's exception takes the place of its outcome.
template <class Work>
auto run_interruptibly(const Work& work) {
  const pybind11::gil_scoped_release no_gil;
  std::atomic<bool> is_interrupted = false;
  auto outcome = std::async(std::launch::async, [&] { return work(is_interrupted); });
  try {
    while (outcome.wait_for(std::chrono::milliseconds(50)) != std::future_status::ready) check_signals();
  } catch (const pybind11::error_already_set&) {
    is_interrupted = true;
    outcome.wait();
    throw;
  }
  return outcome.get();
}

}  // namespace druse::python
