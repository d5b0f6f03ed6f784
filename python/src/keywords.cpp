#include "keywords.hpp"

#include "ase_engine.hpp"

namespace druse::python {

std::string Keywords::add_guest(const py::object& guest) {
  const py::handle handle = owned_.emplace_back(guest);
  return guests_.emplace_back([handle](const Purpose& purpose) { return load_ase_engine(handle, purpose); }).name();
}

}  // namespace druse::python
