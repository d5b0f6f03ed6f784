#pragma once

#include "waves/cpu/projection.hpp"

namespace druse {

/// The projectors of all species at one k-point.
template <class T>
class Projectors {
 public:
  Projectors(const PlaneWaves& waves, std::span<const ProjectorSet> sets, Team& team);

  void set(std::span<const ProjectorSet> sets);

  [[nodiscard]] BlockPtr project(const LaneBlock<T>& psi) const;
  [[nodiscard]] std::unique_ptr<LaneBlock<T>> times_strengths(const LaneBlock<T>& projections) const;
  void expand(const LaneBlock<T>& amplitudes, LaneBlock<T>& psi) const;

  /// Column p of `pulls` is the conjugate of weight_n strength_p <beta_p|psi_n>.
  [[nodiscard]] std::vector<ProjectorSlopes> slopes(const LaneBlock<T>& psi, const BandMatrix& pulls) const;

 private:
  void add_slopes(const ProjectorTable<T>& table, int first_atom, const LaneBlock<T>& pulled,
                  ProjectorSlopes& slopes) const;

  const PlaneWaves& waves_;
  Team& team_;
  std::vector<ProjectorTable<T>> tables_;
  std::vector<T> strengths_;
};

}  // namespace druse
