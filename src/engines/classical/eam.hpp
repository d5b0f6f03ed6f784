#pragma once

#include <memory>
#include <vector>

#include "engines/classical/force_field.hpp"
#include "engines/classical/pair_batch.hpp"

namespace druse {

/// The tables of an embedded-atom potential, on even grids from zero:
///   E = sum_i F_i(rho_i) + sum_{i<j} phi_ij(r),  rho_i = sum_j f_ij(r).
struct EamTables {
  using Values = std::vector<double>;

  std::vector<Element> elements;
  double density_step = 0;
  double distance_step = 0;
  double cutoff = 0;
  double largest_density = 0;        ///< F continues in a straight line beyond this
  std::vector<Values> embedding;     ///< F, for each element
  std::vector<Values> density;       ///< f at an atom of type a from one of type b: [a * elements + b]
  std::vector<Values> r_times_pair;  ///< r phi, likewise
};

class EamEngine final : public ForceField {
 public:
  /// Cubics in the position t within each interval, c[0] + c[1] t + ..., for several functions at once.
  using Cubics = std::array<Quad<double>, 4>;

  struct Splines {
    int types;
    double cutoff;
    double per_distance;
    double per_density;
    double largest_density;
    std::vector<std::vector<Cubics>> pair;  ///< [a * types + b]: x is f at a, y is f at b, z is r phi
    std::vector<double> core_radii;         ///< [a * types + b]
    std::vector<std::vector<std::array<double, 4>>> embedding;
  };

  struct Scratch {
    PairBatch<double> batch;
    std::vector<double> densities;         ///< weighted, for each atom
    std::vector<double> embedding_slopes;  ///< F' for each atom
    AlignedVector<Quad<double>> vectors;   ///< for each entry of the list
    std::array<AlignedVector<double>, 3>
        slopes;  ///< likewise: f' at the centre, f' at the neighbour and phi', times weight / r
  };

  explicit EamEngine(const EamTables& tables);

  void reset() override { list_.reset(); }
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<EamEngine>(*this); }

 private:
  void add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) override;
  void embed(const Symmetry* symmetry, ForceSums& sums, Evaluation& result);

  std::shared_ptr<const Splines> splines_;
  NeighbourList list_{NeighbourList::Listing::each_pair_once, 0.5};
  Scratch scratch_;
};

}  // namespace druse
