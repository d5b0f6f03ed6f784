#pragma once

#include <memory>
#include <vector>

#include "engines/classical/ewald.hpp"
#include "engines/classical/force_field.hpp"
#include "engines/classical/mesh_ewald.hpp"
#include "engines/classical/pair_split.hpp"

namespace druse {

/// Pair potentials with point charges.
class PairEngine final : public ForceField {
 public:
  explicit PairEngine(const PairModel& model) : PairEngine(std::make_shared<PairSplits>(model)) {}
  explicit PairEngine(std::shared_ptr<PairSplits> splits);

  void reset() override;
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<PairEngine>(splits_); }
  void check(const Composition& composition) const override;

 private:
  void add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) override;
  void choose_split(const Structure& structure, int centres, bool is_rough);
  template <class T>
  void add_near(ForceSums& sums);
  void add_tails(const Structure& structure, const Request& request, ForceSums& sums);
  void add_coulomb(const Structure& structure, const Request& request, ForceSums& sums);

  std::shared_ptr<PairSplits> splits_;
  const PairSplit* split_ = nullptr;
  bool uses_mesh_ = false;
  std::pair<int, int> split_atoms_and_centres_;
  double split_volume_ = 0;

  NeighbourList near_{NeighbourList::Listing::each_pair_once, 0};
  NeighbourList far_{NeighbourList::Listing::whole_blocks, 0.4};
  EwaldSum ewald_;
  MeshEwald mesh_;
  std::tuple<PairBatch<float>, PairBatch<double>> batches_;
  std::vector<Tail> tails_;
  AlignedVector<float> far_scratch_;
  std::vector<double> atom_charges_;
};

}  // namespace druse
