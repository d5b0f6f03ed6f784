#pragma once

#include <optional>

#include "engines/molecular/bonded/listed_forces.hpp"
#include "engines/molecular/bonded/restraints.hpp"
#include "engines/molecular/dispersion_correction.hpp"
#include "engines/molecular/gpu/device_field.hpp"
#include "engines/molecular/mesh/mesh.hpp"
#include "engines/molecular/whole_molecules.hpp"

namespace druse::molecular {

/// A molecular system as its files give it.
struct Model {
  Topology topology;
  Nonbonded nonbonded;
  Configuration start;      ///< with whole molecules
  Configuration reference;  ///< of the restraints
  ReferenceScaling scaling = ReferenceScaling::none;
};

/// Which parts of the work a device takes.
struct Placement {
  gpu::DevicePtr device;
  bool pairs = false, bonded = false, mesh = false, update = false;

  [[nodiscard]] bool has_all_forces() const { return pairs && bonded && mesh; }
};

/// The energy and the forces of a molecular system. The model must outlive it. With the same team size and the same
/// calls since the last search, results are the same to the last bit.
class MolecularField {
 public:
  MolecularField(const Model& model, Team& team, Placement placement = {});

  /// Puts the virtual sites where their atoms say.
  void place_sites(Points& positions) const;

  /// Wraps the molecules, and lists the pairs within reach.
  void search(Configuration& configuration, double reach);

  /// From the next evaluation on, only those of them are used that are within this reach then.
  void prune(double reach);

  void evaluate(const Configuration& configuration, Detail detail);

  /// Of the positions that the device has, if it has all the forces. It places the sites too.
  void evaluate_on_device(const Mat3& box, Detail detail);

  [[nodiscard]] const std::optional<DeviceField>& device_field() const { return on_device_; }

  /// The first call after an evaluation may copy them from the device, so it is not for threads.
  [[nodiscard]] const Points& forces() const;
  [[nodiscard]] const Tally& tally() const { return tally_; }
  [[nodiscard]] double potential_energy() const;

  /// Those that this system has.
  [[nodiscard]] const std::vector<Term>& terms() const { return terms_; }
  [[nodiscard]] std::optional<IntVec3> mesh_size() const { return mesh_ ? std::optional(mesh_->size()) : std::nullopt; }

  /// For a message: the atom, and the nearest one that it sees.
  [[nodiscard]] std::string describe_contact(const Configuration& configuration, int atom) const;

 private:
  void check(const Configuration& configuration) const;
  void evaluate_on_host(const Configuration& configuration, Detail detail);
  void add_constant_terms(const Mat3& box);

  const Model& model_;
  Placement placement_;
  Team& team_;
  PairConstants constants_;
  WholeMolecules molecules_;
  PairForces pairs_;
  std::optional<Mesh> mesh_;
  ListedForces listed_;
  Restraints restraints_;
  DispersionCorrection correction_;
  std::vector<VirtualSite> sites_;
  std::vector<Term> terms_;
  double own_energy_ = 0;  ///< of each charge with its own screening
  std::optional<DeviceField> on_device_;
  mutable Points forces_;
  mutable bool are_forces_here_ = true;
  Tally tally_;
};

}  // namespace druse::molecular
