#include "engines/classical/pair_engine.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/error.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

using std::numbers::pi;

/// The least force tolerance, in eV/Å, that the rough sums meet.
constexpr double rough_force_error = 0.02;

/// The integral of the tail over the sphere of the cut-off.
double integral_of(const Tail& tail) {
  const double inner = tail.join * tail.join * tail.join;
  const double outer = tail.cutoff * tail.cutoff * tail.cutoff;
  return 4 * pi *
         (tail.tangent_at_zero() * inner / 3 + tail.tangent_slope() * inner * square(tail.join) / 5 -
          tail.c6 * (1 / inner - 1 / outer) / 3 - tail.shift * (outer - inner) / 3);
}

}  // namespace

PairEngine::PairEngine(std::shared_ptr<PairSplits> splits)
    : ForceField(splits->model().elements), splits_(std::move(splits)) {}

void PairEngine::reset() {
  split_ = nullptr;
  near_.reset();
  far_.reset();
  ewald_.reset();
  mesh_.reset();
}

void PairEngine::check(const Composition& composition) const {
  double net = 0;
  for (const auto& [element, count] : composition.counts) net += count * splits_->model().charges[type_of(element)];
  if (std::abs(net) > 2e-5 * composition.atoms()) {
    fail("the cell {} has a net charge of {:+.6g}; change the formula or the engine's charges so that it is neutral",
         composition.formula(), net);
  }
}

void PairEngine::choose_split(const Structure& structure, int centres, bool is_rough) {
  split_atoms_and_centres_ = {structure.size(), centres};
  split_volume_ = structure.volume();
  // Near pairs cost range^3 for each centre. The direct reciprocal sum costs N / range^3 for each atom, and the mesh
  // 1 / range^3. The factors are measured.
  const double symmetry_gain = (structure.size() + 1.0 * centres) / (2 * centres);
  uses_mesh_ = structure.size() > (is_rough ? 1200 : 250);
  const double spacings = uses_mesh_ ? 0.9 : (is_rough ? 0.37 : 0.4) * std::pow(structure.size(), 1.0 / 6);
  split_ = &splits_->get(is_rough, spacings * structure.mean_spacing() * std::pow(symmetry_gain, 1.0 / 6));
  near_.set_skin(is_rough ? 0.7 : 0.4);  // rough sums serve the first, long steps of a relaxation
}

void PairEngine::add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) {
  const bool is_rough = request.force_tolerance >= rough_force_error;
  const int centres =
      request.symmetry != nullptr ? static_cast<int>(request.symmetry->orbits().size()) : structure.size();
  const double volume = structure.volume();
  const bool still_serves = split_ != nullptr && split_->is_rough == is_rough &&
                            split_atoms_and_centres_ == std::pair(structure.size(), centres) &&
                            volume > split_volume_ / 2 && volume < 2 * split_volume_;
  if (!still_serves) {
    if (!structure.is_finite() || !(volume > 0)) fail("the structure is not a valid crystal");
    choose_split(structure, centres, is_rough);
  }
  result.is_rough = is_rough;
  near_.update(structure, split_->near_range, request.symmetry);
  is_rough ? add_near<float>(sums) : add_near<double>(sums);
  add_tails(structure, request, sums);
  if (splits_->model().has_charges()) add_coulomb(structure, request, sums);
}

template <class T>
void PairEngine::add_near(ForceSums& sums) {
  const auto type = types_in(near_);
  for (int a = 0; a < near_.species_count(); ++a) {
    for (int b = a; b < near_.species_count(); ++b) {
      const int pair = std::min(type[a], type[b]) * types() + std::max(type[a], type[b]);
      for (const PairTable<T>& table : std::get<PairSplit::Tables<T>>(split_->tables)[pair]) {
        const double closest = add_near_pairs(near_, a, b, table, std::get<PairBatch<T>>(batches_), sums);
        sums.is_inside_core = sums.is_inside_core || closest < std::min(splits_->core_radius(pair), 0.99 * table.range);
      }
    }
  }
}

void PairEngine::add_tails(const Structure& structure, const Request& request, ForceSums& sums) {
  const auto type = types_in(near_);
  const int species = near_.species_count();
  tails_.clear();
  for (int pair = 0; pair < species * species; ++pair)
    tails_.push_back(split_->tails[type[pair / species] * types() + type[pair % species]]);
  if (std::ranges::all_of(tails_, &Tail::is_zero)) return;
  for (int a = 0; a < species; ++a) sums.energy -= 0.5 * near_.atoms_of(a) * tails_[a * species + a].tangent_at_zero();
  if (!split_->is_rough) {
    far_.update(structure, splits_->model().cutoff, request.symmetry);
    add_far_pairs(far_, tails_, far_scratch_, sums);
    return;
  }
  // The tail is smooth, so a uniform density stands in for the atoms.
  double energy = 0;
  for (int pair = 0; pair < species * species; ++pair) {
    energy += 0.5 * near_.atoms_of(pair / species) * near_.atoms_of(pair % species) * integral_of(tails_[pair]);
  }
  sums.add_inverse_to_volume(energy / structure.volume());
}

void PairEngine::add_coulomb(const Structure& structure, const Request& request, ForceSums& sums) {
  const auto type = types_in(near_);
  atom_charges_.resize(structure.size());
  double net = 0;
  double squares = 0;
  for (int atom = 0; atom < structure.size(); ++atom) {
    const double charge = std::sqrt(units::coulomb) * splits_->model().charges[type[near_.species_of(atom)]];
    atom_charges_[atom] = charge;
    net += charge;
    squares += charge * charge;
  }
  if (uses_mesh_) {
    mesh_.add(structure, atom_charges_, split_->alpha, split_->mesh_spacing, sums);
  } else {
    ewald_.add(structure, request.symmetry, atom_charges_, split_->alpha, split_->largest_k, split_->is_rough, sums);
  }
  // Each charge's own Gaussian; and, since its neighbours add up to minus itself, what the shift took from it.
  sums.energy -= squares * (split_->alpha * std::numbers::inv_sqrtpi + split_->coulomb_shift / 2);
  // A uniform background cancels what is left of rounded charges.
  sums.add_inverse_to_volume(-pi * net * net / (2 * structure.volume() * square(split_->alpha)));
}

}  // namespace druse
