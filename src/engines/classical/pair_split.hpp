#pragma once

#include <map>
#include <memory>
#include <mutex>
#include <vector>

#include "crystal/element.hpp"
#include "engines/classical/pair_kernels.hpp"

namespace druse {

struct PairModel {
  std::vector<Element> elements;
  std::vector<double> charges;   ///< for each element
  std::vector<PairTerms> terms;  ///< [a * elements + b], symmetric
  double cutoff = 0;             ///< of the terms; the Coulomb sum has none
  bool shift = false;            ///< whether the terms are shifted to zero at the cut-off

  [[nodiscard]] bool has_charges() const;

  /// q_a q_b e^2 / (4 pi eps0)
  [[nodiscard]] double charge_product(int pair) const;
};

/// One way to divide a model into near pairs, far pairs and reciprocal space. Single precision goes with rough sums.
struct PairSplit {
  template <class T>
  using Tables = std::vector<std::vector<PairTable<T>>>;  ///< for each pair a <= b, one or two functions to add

  bool is_rough;
  double near_range;
  double alpha;  ///< Ewald's splitting parameter
  double largest_k;
  double mesh_spacing;
  double coulomb_shift;  ///< erfc(alpha r) / r where it is cut
  std::vector<Tail> tails;
  std::tuple<Tables<float>, Tables<double>> tables;
};

/// Makes the splits of a model when first needed, and shares them among threads.
class PairSplits {
 public:
  explicit PairSplits(PairModel model);

  [[nodiscard]] const PairModel& model() const { return model_; }

  /// The top of a pair's repulsive wall, inside which the potential falls again: Buckingham's catastrophe.
  [[nodiscard]] double core_radius(int pair) const { return core_radii_[pair]; }

  /// `screening_length` is the 1 / alpha that would cost least; the split has the nearest that it can.
  const PairSplit& get(bool is_rough, double screening_length);

 private:
  PairModel model_;
  std::vector<double> core_radii_;
  std::array<double, 2> steep_ranges_;  ///< full and rough
  std::mutex mutex_;
  std::map<std::pair<bool, int>, PairSplit> splits_;
};

}  // namespace druse
