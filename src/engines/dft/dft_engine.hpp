#pragma once

#include "engines/dft/scf.hpp"
#include "engines/engine.hpp"

namespace druse {

/// Kohn-Sham density functional theory on plane waves. Each evaluation has the basis of its own cell, and starts from
/// the density and the orbitals of the last one if that was near.
class DftEngine final : public Engine {
 public:
  explicit DftEngine(std::shared_ptr<const Method> method) : method_(std::move(method)) {}

  const Evaluation& evaluate(const Structure& structure, const Request& request) override;
  void reset() override { last_.reset(); }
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

 private:
  /// What an evaluation leaves for the next.
  struct Solution {
    Structure structure;
    Mat3 change;
    std::vector<IntVec3> meshes;  ///< all that have been used, the last one last
    std::optional<PlaneWaves> density_waves;
    Field bonding;  ///< the density less that of free atoms, times the volume
    std::vector<std::unique_ptr<KPoint>> points;
    double error = 0;
    bool needs_dense_mesh = false;
  };

  [[nodiscard]] Solution start_for(const Structure& structure);
  [[nodiscard]] KMesh mesh_for(const Cell& cell, std::span<const Operation> operations, Solution& solution) const;

  /// Brings the solution to this structure, and if it is to be finished, fills in the result. Returns why it failed.
  std::string solve(const Structure& structure, double tolerance, bool is_finished, Solution& solution,
                    WorkClock& clock);
  void refuse_if_too_large(const Cell& cell, std::span<const KMesh::Point> mesh) const;

  std::shared_ptr<const Method> method_;
  Host host_;
  std::unique_ptr<Team> team_;
  std::optional<Solution> last_;
  std::vector<std::uint8_t> reversed_spins_;
  Evaluation result_;
  std::string failure_;
};

}  // namespace druse
