#pragma once

#include "engines/dft/scf.hpp"
#include "engines/dft/solution.hpp"
#include "engines/engine.hpp"

namespace druse {

/// Kohn-Sham density functional theory on plane waves. Each evaluation has the basis of its own cell, and starts from
/// the density and the orbitals of the last one if that was near. Along a trajectory, it extrapolates them.
class DftEngine final : public Engine {
 public:
  explicit DftEngine(std::shared_ptr<const Method> method) : method_(std::move(method)) {}

  const Evaluation& evaluate(const Structure& structure, const Request& request) override;
  void reset() override;
  Document saved_state() override;
  void restore_state(const Document& state, const Structure& structure) override;
  void attach(const Host& host) override;
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<DftEngine>(method_); }
  [[nodiscard]] bool is_cheap() const override { return false; }
  [[nodiscard]] Resolution resolution() const override { return method_->resolution; }
  [[nodiscard]] Structure as_distinguished(const Structure& structure) const override {
    return labelled_by_moment(structure, method_->moments_by_atom);
  }
  [[nodiscard]] std::vector<Element> magnetic_elements() const override;
  [[nodiscard]] double nominal_seconds(const Composition& cell, double volume_per_atom) const override;
  void check(const Composition& composition) const override;

  [[nodiscard]] const Method& method() const { return *method_; }

 private:
  [[nodiscard]] Team& team();
  [[nodiscard]] std::unique_ptr<BandEngine> band_engine() { return band_engine_on(host_.device, team()); }
  [[nodiscard]] Solution start_for(const Structure& structure, bool is_next_step);
  [[nodiscard]] KMesh mesh_for(const Cell& cell, std::span<const Operation> operations, Solution& solution) const;

  /// Brings the solution to this structure, and if it is to be finished, fills in the result. Returns why it failed.
  std::string solve(const Structure& structure, double tolerance, bool is_finished, Solution& solution,
                    WorkClock& clock);
  void refuse_if_too_large(const Cell& cell, std::span<const KMesh::Point> mesh) const;

  std::shared_ptr<const Method> method_;
  Host host_;
  std::unique_ptr<Team> team_;
  std::optional<Solution> last_;
  SolutionHistory history_;  ///< in its place, along a trajectory
  std::vector<std::uint8_t> reversed_spins_;
  Evaluation result_;
  std::string failure_;
};

}  // namespace druse
