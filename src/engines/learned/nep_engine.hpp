#pragma once

#include <memory>

#include "base/team.hpp"
#include "engines/classical/force_field.hpp"
#include "engines/learned/nep_kernels.hpp"

namespace druse {

/// Where a caller allows for errors in the forces, it works in single precision.
class NepEngine final : public ForceField {
 public:
  explicit NepEngine(NepModel model) : NepEngine(std::make_shared<const NepTables>(std::move(model))) {}
  explicit NepEngine(std::shared_ptr<const NepTables> tables);

  void reset() override { list_.reset(); }
  void attach(const Host& host) override;
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<NepEngine>(tables_); }

  [[nodiscard]] const NepModel& model() const { return tables_->model; }

 private:
  /// A share of the centres. Their number does not depend on the threads, so neither do the sums.
  struct Piece {
    ForceSums sums;
    Surroundings<float> in_single;
    Surroundings<double> in_double;
  };

  void add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) override;

  std::shared_ptr<const NepTables> tables_;
  double reach_;
  NeighbourList list_{NeighbourList::Listing::all_around_each_centre, 0.5};
  std::vector<Piece> pieces_;
  std::unique_ptr<Team> team_ = std::make_unique<Team>(1);
};

}  // namespace druse
