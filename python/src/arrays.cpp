#include "arrays.hpp"

#include <array>

#include "formats/sites.hpp"

namespace druse::python {
namespace {

constexpr std::array<std::array<int, 2>, 6> voigt_pairs = {{{0, 0}, {1, 1}, {2, 2}, {1, 2}, {0, 2}, {0, 1}}};

template <class VectorAt>
Array<double> rows_from(py::ssize_t count, const VectorAt& vector_at) {
  Array<double> rows({count, py::ssize_t{3}});
  double* const data = rows.mutable_data();
  for (int i = 0; i < count; ++i) Vec3::Map(data + 3 * i) = vector_at(i);
  return rows;
}

}  // namespace

Structure structure_in(const StructureArrays& arrays) {
  const auto& [numbers, positions, cell] = arrays;
  const py::ssize_t atoms = numbers.size();
  if (atoms == 0 || atoms > most_atoms) fail("there are {} atoms; the limits are 1 and {}", atoms, most_atoms);
  if (positions.size() != 3 * atoms || cell.size() != 9) fail("the positions or the cell have the wrong shape");
  Structure structure{Mat3::Map(cell.data()), std::vector<Element>(atoms), std::vector<Vec3>(atoms)};
  check_lattice(structure.lattice);
  std::transform(numbers.data(), numbers.data() + atoms, structure.elements.begin(), [](std::int64_t number) {
    if (number < 1 || number > Element::heaviest) fail("the atomic number {} is not of any element", number);
    return Element(static_cast<int>(number));
  });
  auto fractional = Eigen::Matrix3Xd::Map(structure.fractional[0].data(), 3, atoms);
  const Mat3 inverse = structure.lattice.inverse();
  fractional = inverse.lazyProduct(Eigen::Matrix3Xd::Map(positions.data(), 3, atoms));
  if (!(fractional.squaredNorm() < 1e12 * static_cast<double>(atoms)))
    fail("a position is not finite, or is over a million cells away");
  return structure;
}

StructureArrays arrays_of(const Structure& structure) {
  Array<std::int64_t> numbers(structure.size());
  std::ranges::transform(structure.elements, numbers.mutable_data(), &Element::number);
  return {numbers, rows_from(structure.size(), [&](int atom) { return structure.position(atom); }),
          rows_from(3, [&](int axis) { return structure.lattice.col(axis); })};
}

Evaluation evaluation_in(const EvaluationArrays& arrays, int atoms) {
  const auto& [energy, forces, stress] = arrays;
  if (forces.size() != 3 * atoms || stress.size() != 6)
    throw py::value_error("the calculator's forces or stress have the wrong shape");
  Evaluation evaluation{.energy = energy, .forces = std::vector<Vec3>(atoms)};
  for (int atom = 0; atom < atoms; ++atom) evaluation.forces[atom] = Vec3::Map(forces.data() + 3 * atom);
  for (const double* component = stress.data(); const auto [row, column] : voigt_pairs)
    evaluation.stress(row, column) = evaluation.stress(column, row) = *component++;
  if (!std::isfinite(energy + Eigen::VectorXd::Map(forces.data(), forces.size()).sum() + evaluation.stress.sum()))
    evaluation.breakdown = "the energy or a force is not finite";
  return evaluation;
}

EvaluationArrays arrays_of(const Evaluation& evaluation) {
  Array<double> stress(6);
  for (double* component = stress.mutable_data(); const auto [row, column] : voigt_pairs)
    *component++ = evaluation.stress(row, column);
  return {evaluation.energy,
          rows_from(std::ssize(evaluation.forces), [&](int atom) { return evaluation.forces[atom]; }), stress};
}

std::string text_of(const Document& document) {
  return document.dump(-1, ' ', false, Document::error_handler_t::replace);
}

}  // namespace druse::python
