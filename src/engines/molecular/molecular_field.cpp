#include "engines/molecular/molecular_field.hpp"

#include <numeric>
#include <set>

#include "base/error.hpp"
#include "base/host_formulas.hpp"
#include "crystal/lattice.hpp"

namespace druse::molecular {
namespace {

#include "engines/molecular/bonded/site_formulas.hpp"

constexpr double highest_atom_density = 2000;  // 1/nm^3: diamond has 176

std::vector<Term> terms_of(const Model& model) {
  std::set<Term> terms = {Term::lennard_jones, Term::coulomb};
  for (const Molecule& molecule : model.topology.molecules) {
    for (const Interaction& interaction : molecule.interactions) terms.insert(interaction.term);
    if (!molecule.restraints.empty()) terms.insert(Term::restraint);
  }
  if (terms.contains(Term::lennard_jones_14)) terms.insert(Term::coulomb_14);
  if (model.nonbonded.corrects_energy) terms.insert(Term::dispersion_correction);
  if (model.nonbonded.uses_mesh) terms.insert(Term::reciprocal);
  return {terms.begin(), terms.end()};
}

}  // namespace

MolecularField::MolecularField(const Model& model, Team& team, Placement placement)
    : model_(model),
      placement_(std::move(placement)),
      team_(team),
      constants_(model.nonbonded),
      molecules_(model.topology),
      pairs_(model.topology, constants_, team),
      listed_(model.topology, constants_.coulomb_factor, team.size()),
      restraints_(model.topology, model.start, model.reference, model.scaling),
      correction_(model.topology, model.nonbonded),
      terms_(terms_of(model)),
      forces_(model.topology.atoms) {
  double total_charge = 0;
  model.topology.for_each_molecule([&](const Molecule& molecule, int first) {
    for (const Atom& atom : molecule.atoms) {
      total_charge += atom.charge;
      own_energy_ -= constants_.coulomb_factor * constants_.screening_at_zero * square(atom.charge) / 2;
    }
    for (const auto& [site, i, j, k, a, b, c] : molecule.sites)
      sites_.push_back({first + site, first + i, first + j, first + k, a, b, c});
  });
  if (model.nonbonded.uses_mesh) mesh_.emplace(model.nonbonded, model.start.box, total_charge, team);
  const gpu::DevicePtr& device = placement_.device;
  if (!device) return;
  DeviceField& field = on_device_.emplace(device, model.topology.atoms, sites_);
  if (placement_.pairs) field.pairs.emplace(device, model.topology, constants_, pairs_.exclusions());
  if (placement_.bonded) field.bonded.emplace(device, model.topology, restraints_, constants_.coulomb_factor);
  if (placement_.mesh && mesh_) field.mesh.emplace(device, model.topology, *mesh_);
}

void MolecularField::place_sites(Points& positions) const {
  for (const VirtualSite& site : sites_) positions[site.site] = position_of(site, positions.data());
}

void MolecularField::check(const Configuration& configuration) const {
  const Mat3& box = configuration.box;
  const double cutoff = model_.nonbonded.cutoff();
  const double narrowest =
      std::min((box * reducing_change(box)).colwise().norm().minCoeff() / 2, box.diagonal().minCoeff());
  if (!(cutoff < narrowest))
    fail("the cut-off of {:g} nm is over the {:.4g} nm that this box allows; use a larger box", cutoff, narrowest);
  if (std::max({std::abs(box(0, 1)) / box(0, 0), std::abs(box(0, 2)) / box(0, 0), std::abs(box(1, 2)) / box(1, 1)}) >
      0.75)
    fail("the box is too skewed; its vectors may lean by about half of those before them");
  if (model_.topology.atoms > highest_atom_density * box.determinant())
    fail("the box holds over {:g} atoms in each nm³", highest_atom_density);
  if (!mesh_) return;
  // The mesh takes in every pair, and only the list takes the excluded ones out again.
  model_.topology.for_each_molecule([&](const Molecule& molecule, int first) {
    const Point* const positions = &configuration.positions[first];
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
      for (const int other : molecule.exclusions[atom]) {
        const Point d = positions[atom] - positions[other];
        if (dot(d, d) < constants_.coulomb_reach || molecule.atoms[atom].charge * molecule.atoms[other].charge == 0)
          continue;
        fail("{} and {} exclude each other, but are {:.3g} nm apart, which is beyond rcoulomb",
             model_.topology.describe_atom(first + atom), model_.topology.describe_atom(first + other),
             std::sqrt(dot(d, d)));
      }
    }
  });
}

void MolecularField::search(Configuration& configuration, double reach) {
  check(configuration);
  molecules_.wrap(configuration);
  if (!placement_.has_all_forces())
    pairs_.search(configuration.positions, configuration.box, static_cast<float>(reach));
  if (on_device_) on_device_->search(configuration, static_cast<float>(reach), team_);
  prune(reach);
}

void MolecularField::prune(double reach) {
  pairs_.prune(static_cast<float>(reach));
  if (on_device_ && on_device_->pairs) on_device_->pairs->prune(static_cast<float>(reach));
}

void MolecularField::evaluate(const Configuration& configuration, Detail detail) {
  add_constant_terms(configuration.box);
  const bool host_has_some = !placement_.has_all_forces();
  if (host_has_some) evaluate_on_host(configuration, detail);
  are_forces_here_ = !on_device_;
  if (!on_device_) return;
  on_device_->positions.upload(configuration.positions);
  on_device_->evaluate(configuration.box, host_has_some ? &forces_ : nullptr,
                       detail == Detail::forces ? nullptr : &tally_);
}

void MolecularField::evaluate_on_device(const Mat3& box, Detail detail) {
  if (!on_device_) fail("there is no device");
  DeviceField& field = *on_device_;
  add_constant_terms(box);
  field.place_sites();
  field.evaluate(box, nullptr, detail == Detail::forces ? nullptr : &tally_);
  are_forces_here_ = false;
}

void MolecularField::add_constant_terms(const Mat3& box) {
  tally_ = {};
  tally_.energies[Term::coulomb] = own_energy_;
  correction_.add(box.determinant(), tally_);
  if (!mesh_) return;
  mesh_->set_box(box);
  mesh_->add_background(tally_);
}

void MolecularField::evaluate_on_host(const Configuration& configuration, Detail detail) {
  const int pieces = team_.size();
  Mesh* const mesh = mesh_ && !placement_.mesh ? &*mesh_ : nullptr;
  std::vector<Tally> parts(pieces);
  team_.for_each(pieces, [&](int piece) { pairs_.place(piece, configuration.positions, configuration.box); });
  team_.for_each(pieces, [&](int piece) {
    Tally own;
    if (!placement_.pairs) pairs_.add_forces(piece, detail, own);
    if (!placement_.bonded) listed_.evaluate(piece, configuration.positions, detail, own);
    if (mesh != nullptr) mesh->spread(piece, pairs_.clusters_of(piece));
    parts[piece] = own;
  });
  if (mesh != nullptr) mesh->solve(detail, tally_);
  team_.for_each(pieces, [&](int piece) {
    if (mesh != nullptr) mesh->add_forces(pairs_.clusters_of(piece), pairs_.forces_of(piece));
    pairs_.deliver(piece, forces_);
  });
  if (!placement_.bonded) {
    listed_.deliver(forces_, team_);
    restraints_.add_forces(configuration, forces_, tally_);
  }
  OuterProducts virial;
  for (const VirtualSite& site : sites_) {
    pass_on_force(site, configuration.positions.data(), std::exchange(forces_[site.site], Point{}), virial,
                  [&](int atom, Point force) { forces_[atom] += force; });
  }
  for (const Tally& part : parts) tally_.add(part);
  tally_.virial += virial.sum();
}

const Points& MolecularField::forces() const {
  if (on_device_ && !std::exchange(are_forces_here_, true)) on_device_->forces.download(forces_);
  return forces_;
}

double MolecularField::potential_energy() const {
  return std::accumulate(tally_.energies.values.begin(), tally_.energies.values.end(), 0.0);
}

std::string MolecularField::describe_contact(const Configuration& configuration, int atom) const {
  const Box box(configuration.box);
  const auto excluded = pairs_.exclusions().of(atom);
  std::pair nearest(std::numeric_limits<float>::infinity(), atom);
  for (int other = 0; other < model_.topology.atoms; ++other) {
    Point d = configuration.positions[other] - configuration.positions[atom];
    d += box.vector(box.turns_to_origin(d));
    if (other != atom && !std::ranges::binary_search(excluded, other)) nearest = std::min(nearest, {dot(d, d), other});
  }
  if (nearest.second == atom) return model_.topology.describe_atom(atom);
  return fmt::format("{}, which is {:.3f} nm from {},", model_.topology.describe_atom(atom), std::sqrt(nearest.first),
                     model_.topology.describe_atom(nearest.second));
}

}  // namespace druse::molecular
