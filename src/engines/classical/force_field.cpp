#include "engines/classical/force_field.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

#include "base/error.hpp"

namespace druse {

ForceField::ForceField(std::vector<Element> elements) : elements_(std::move(elements)) {}

const Evaluation& ForceField::evaluate(const Structure& structure, const Request& request) {
  sums_.clear(structure.size());
  result_.is_rough = false;
  result_.breakdown = {};
  add_terms(structure, request, sums_, result_);

  result_.energy = sums_.energy;
  result_.forces.resize(structure.size());
  double checksum = result_.energy;
  for (int atom = 0; atom < structure.size(); ++atom) {
    const Quad<double>& precise = sums_.forces<double>()[atom];
    const Quad<float>& single = sums_.forces<float>()[atom];
    result_.forces[atom] = {precise.x + single.x, precise.y + single.y, precise.z + single.z};
    checksum += result_.forces[atom].sum();
  }
  const auto& [xx, yy, zz, yz, xz, xy] = sums_.strain_derivative;
  result_.stress << xx, xy, xz, xy, yy, yz, xz, yz, zz;
  result_.stress /= structure.volume();
  if (request.symmetry != nullptr) {
    request.symmetry->symmetrise(structure.lattice, result_.forces);
    result_.stress = request.symmetry->symmetrised(structure.lattice, result_.stress);
  }
  if (!std::isfinite(checksum + result_.stress.sum())) result_.breakdown = "the energy or a force is not finite";
  if (sums_.is_inside_core) result_.breakdown = "two atoms are so close that the potential collapses";
  return result_;
}

void ForceField::check(const Composition& composition) const {
  for (const Element element : composition.elements()) std::ignore = type_of(element);
}

int ForceField::type_of(Element element) const {
  const auto found = std::ranges::find(elements_, element);
  if (found == elements_.end()) fail("the engine has no parameters for {}", element.symbol());
  return static_cast<int>(found - elements_.begin());
}

std::span<const int> ForceField::types_in(const NeighbourList& list) {
  types_in_list_.clear();
  for (const Element element : list.species()) types_in_list_.push_back(type_of(element));
  return types_in_list_;
}

}  // namespace druse
