#pragma once

#include <array>

#include "crystal/neighbours.hpp"
#include "engines/classical/force_sums.hpp"
#include "engines/engine.hpp"

namespace druse {

/// What all built-in force fields share: they sum weighted site energies over the asymmetric unit, and the group
/// average of that gradient is the whole cell's.
class ForceField : public Engine {
 public:
  const Evaluation& evaluate(const Structure& structure, const Request& request) final;
  [[nodiscard]] bool is_cheap() const final { return true; }
  void check(const Composition& composition) const override;

 protected:
  /// The elements that the parameters are for. A type is an index into them.
  explicit ForceField(std::vector<Element> elements);

  /// Adds to the sums, and may set `is_rough` and `breakdown` of the result.
  virtual void add_terms(const Structure& structure, const Request& request, ForceSums& sums, Evaluation& result) = 0;

  [[nodiscard]] int types() const { return static_cast<int>(elements_.size()); }
  [[nodiscard]] int type_of(Element element) const;

  /// The type of each species of a list.
  std::span<const int> types_in(const NeighbourList& list);

 private:
  std::vector<Element> elements_;
  std::vector<int> types_in_list_;
  ForceSums sums_;
  Evaluation result_;
};

}  // namespace druse
