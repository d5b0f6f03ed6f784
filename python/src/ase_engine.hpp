#pragma once

#include "arrays.hpp"
#include "engines/catalogue.hpp"

namespace druse::python {

/// The engine that calls a druse._guests.Guest, which must outlive it. It takes the GIL whenever it needs it. Python's
/// exceptions pass through as they are; being no druse::Error, they end a search.
LoadedEngine load_ase_engine(py::handle guest, const Purpose& purpose);

}  // namespace druse::python
