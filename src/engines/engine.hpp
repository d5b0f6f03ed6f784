#pragma once

#include <memory>
#include <string_view>
#include <vector>

#include "crystal/symmetry.hpp"

namespace druse {

struct Request {
  /// Operations that the structure has exactly. An engine may use them to evaluate only the asymmetric unit.
  const Symmetry* symmetry = nullptr;

  /// The error in the forces, in eV/Å, that the caller can bear. With 0 the engine gives its full accuracy.
  double force_tolerance = 0;
};

struct Evaluation {
  double energy = 0;
  std::vector<Vec3> forces;
  Mat3 stress = Mat3::Zero();  ///< dE/d(strain) / V, in eV/Å^3: tension is positive

  /// Whether the engine made use of the tolerance. Only results of full accuracy may be ranked.
  bool is_rough = false;

  /// Why the model means nothing for this structure, such as a collapsed potential; empty if it holds.
  std::string_view breakdown;
};

/// Gives the energy, forces and stress of structures. An engine may keep state from one call to the next to go
/// faster, so each thread needs its own.
class Engine {
 public:
  virtual ~Engine() = default;

  /// The result is valid until the next call.
  virtual const Evaluation& evaluate(const Structure& structure, const Request& request) = 0;

  /// Forgets all earlier calls, so that results are the same to the last bit whatever came before.
  virtual void reset() = 0;

  [[nodiscard]] virtual std::unique_ptr<Engine> clone() const = 0;

  /// Whether thousands of evaluations of a doubled cell are affordable.
  [[nodiscard]] virtual bool is_cheap() const = 0;

  /// Throws if the engine cannot treat cells of this composition.
  virtual void check(const Composition& composition) const = 0;
};

}  // namespace druse
