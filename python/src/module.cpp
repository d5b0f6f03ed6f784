#include "base/text.hpp"
#include "evaluator.hpp"
#include "operations.hpp"
#include "runs.hpp"

namespace druse::python {
namespace {

/// Raises druse.Error, without the passwords and stray bytes that a message may quote.
void translate_error(std::exception_ptr thrown) {
  const auto raise = [](const py::handle& type, const std::exception& error) {
    py::set_error(type, py::bytes(without_passwords(error.what())).attr("decode")("utf-8", "replace"));
  };
  try {
    if (thrown) std::rethrow_exception(std::move(thrown));
  } catch (const Error& error) {
    raise(py::module_::import("druse._error").attr("Error"), error);
  } catch (const std::filesystem::filesystem_error& error) {
    raise(PyExc_OSError, error);
  }
}

}  // namespace

PYBIND11_MODULE(_core, module) {
  module.attr("version") = DRUSE_VERSION;
  py::register_local_exception_translator(translate_error);
  py::class_<Keywords>(module, "Keywords")
      .def(py::init())
      .def("add_guest", &Keywords::add_guest)
      .def("set", &Keywords::set);
  py::class_<Evaluator>(module, "Evaluator")
      .def(py::init<const Keywords&>(), py::keep_alive<1, 2>())
      .def("evaluate", &Evaluator::evaluate);
  module.def("search", run_a_search);
  module.def("relax", relax_atoms);
  module.def("generate", generate_atoms);
  module.def("read_ranking", read_ranking);
  module.def("read_candidates", read_candidates);
  module.def("read_transitions", read_transitions);
}

}  // namespace druse::python
