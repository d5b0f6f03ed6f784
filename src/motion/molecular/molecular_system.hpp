#pragma once

#include "engines/molecular/bonded/constraints.hpp"
#include "engines/molecular/gpu/device_update.hpp"
#include "engines/molecular/molecular_field.hpp"
#include "engines/molecular/pairs/list_plan.hpp"
#include "motion/dynamics/system.hpp"

namespace druse::molecular {

/// Atoms in groups. Those of group `count` are in none.
struct Division {
  std::vector<int> of_atoms;
  int count = 0;
};

struct MotionSettings {
  double timestep;  ///< ps
  LincsSettings lincs;
  ListTolerance tolerance;
  std::optional<ListPlan> fixed_lists;
  double bath_temperature = 0;  ///< the highest
  Division baths;
  Division resting;  ///< each group's centre of mass is stopped now and then
  int resting_every = 0;
  Placement placement;
};

/// Molecules under leap-frog, in single precision. Its readings are of the present positions: it looks one step ahead
/// for the constraints' virial, and takes the mean of the kinetic energies half a step before and after.
///
/// With a device, atoms stay there through ordinary steps, and come to the host for anything else.
class MolecularSystem final : public DynamicalSystem {
 public:
  /// It starts with its constraints met. The model must outlive it.
  MolecularSystem(const Model& model, MotionSettings settings, Team& team);

  [[nodiscard]] const Configuration& configuration() const;
  [[nodiscard]] const MolecularField& field() const { return field_; }
  [[nodiscard]] const ListPlan& lists() const { return lists_; }

  /// Also done by itself, as the settings say.
  void stop_centres();

  void update_forces(Detail detail) override;
  void kick(double time) override;
  void drift(double time) override;
  void scale_velocities(int group, double factor) override;
  void mix_velocities(int group, double kept, double thermal_energy, Random& random) override;
  void stretch(const Mat3& by) override;

  [[nodiscard]] double degrees_of_freedom(int group) const override { return freedoms_[group]; }
  [[nodiscard]] double kinetic_energy(int group) const override;
  [[nodiscard]] double volume() const override;
  [[nodiscard]] Readings readings() const override { return readings_; }

  Document checkpoint() override;
  void restore(const Document& checkpoint) override;

 private:
  /// Neighbouring atoms of one group, few enough for one thread.
  struct Run {
    int first, end;
  };
  using Runs = std::vector<Run>;

  static std::vector<Runs> runs_of(const Division& division);
  void take_to_host();
  DeviceUpdate* take_to_device();
  void count_freedoms();
  void search();
  void evaluate(Detail detail);
  void measure();
  [[noreturn]] void blow_up(int atom, int steps_ago = 0) const;

  const Model& model_;
  MotionSettings settings_;
  Team& team_;
  MolecularField field_;
  Constraints constraints_;
  ListPlanner planner_;
  std::vector<float> masses_, inverse_masses_;  ///< both 0 for virtual sites
  std::vector<Runs> baths_, resting_;
  std::vector<double> freedoms_;

  /// Where the positions and the velocities are up to date. The box always is on the host.
  enum class Home : std::uint8_t { host, device, both };

  mutable std::optional<DeviceUpdate> on_device_;
  mutable Home home_ = Home::host;
  mutable Configuration now_;
  Points trial_;
  ListPlan lists_;
  int list_age_ = 1;
  std::int64_t updates_ = 0;
  Readings readings_;
};

}  // namespace druse::molecular
