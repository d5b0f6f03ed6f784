#pragma once

#include <pybind11/numpy.h>
#include <pybind11/stl.h>

#include <cstdint>
#include <tuple>

#include "engines/engine.hpp"

// Structures and evaluations as NumPy's arrays, in ASE's conventions. All of it needs the GIL.
namespace druse::python {

namespace py = pybind11;

template <class T>
using Array = py::array_t<T, py::array::c_style | py::array::forcecast>;

/// Atomic numbers, Cartesian positions, and the cell with its vectors as rows.
using StructureArrays = std::tuple<Array<std::int64_t>, Array<double>, Array<double>>;

/// Energy, forces, and the stress in Voigt's order.
using EvaluationArrays = std::tuple<double, Array<double>, Array<double>>;

/// Refuses what is no crystal.
Structure structure_in(const StructureArrays& arrays);
StructureArrays arrays_of(const Structure& structure);

Evaluation evaluation_in(const EvaluationArrays& arrays, int atoms);
EvaluationArrays arrays_of(const Evaluation& evaluation);

/// JSON, which is how settings and descriptions cross. Bytes that are not UTF-8 are replaced.
std::string text_of(const Document& document);

}  // namespace druse::python
