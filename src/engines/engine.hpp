#pragma once

#include <functional>
#include <limits>
#include <memory>
#include <string_view>
#include <vector>

#include "base/error.hpp"
#include "base/luggage.hpp"
#include "crystal/symmetry.hpp"
#include "waves/band_device.hpp"

namespace druse {

struct Request {
  /// Operations that the structure has exactly. An engine may use them to evaluate only the asymmetric unit.
  const Symmetry* symmetry = nullptr;

  /// The error in the forces, in eV/Å, that the caller can bear. With 0 the engine gives its full accuracy.
  double force_tolerance = 0;

  /// For each atom, whether its moment starts reversed. Empty if none does.
  std::span<const std::uint8_t> reversed_spins;

  /// Whether it is one of equal steps along a trajectory.
  bool is_next_step = false;
};

struct Evaluation {
  double energy = 0;
  std::vector<Vec3> forces;
  Mat3 stress = Mat3::Zero();  ///< dE/d(strain) / V, in eV/Å^3: tension is positive

  /// Whether the engine made use of the tolerance. Only results of full accuracy may be ranked.
  bool is_rough = false;
  bool is_magnetic = false;  ///< whether any moments are left

  /// Why the model means nothing for this structure, such as a collapsed potential; empty if it holds.
  std::string_view breakdown;

  /// What else the engine has to tell, as `--json` prints it.
  Document details;
};

/// How closely an engine's minima are worth finding. The defaults suit force fields.
struct Resolution {
  double force = 1e-3;     ///< eV/Å
  double stress = 2e-3;    ///< GPa
  double enthalpy = 1e-4;  ///< eV/atom: how far two relaxations to one structure may differ
  double accuracy = 2e-6;  ///< eV/atom: structures closer than this are tied
};

/// What an engine is wanted for, which its defaults may depend on.
struct Purpose {
  Composition composition;
  double pressure = 0;                   ///< eV/Å^3
  const Structure* structure = nullptr;  ///< unless structures are yet to be found
};

/// What an engine may use of the program around it.
struct Host {
  int threads = 1;
  int engines = 1;  ///< that share the memory

  /// Is told how a long evaluation goes, every so often. It may throw to abandon the evaluation. A text that ends
  /// its line is worth keeping on the screen.
  std::function<void(std::string_view)> report;

  BandDevice device;  ///< only DFT makes use of one
};

/// What an engine that relaxes by itself is to reach. Units are eV and Å.
struct Goal {
  double pressure = 0;
  double force = 0, stress = 0;
  int most_evaluations = 0;
  double finish_below = std::numeric_limits<double>::infinity();  ///< for each atom: far above it, it may stop early

  /// Is told of steps on the way, if the engine is dear.
  std::function<void(const Structure&, const Evaluation&)> passed;
};

/// Where such a relaxation ended. The evaluation is of that structure as if it were new, and is valid until the next
/// call. Its breakdown says if the goal was missed.
struct Descent {
  Structure structure;
  Evaluation evaluation;
  int evaluations = 0;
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

  /// Along a trajectory: an engine that is given this, with the last structure, goes on as this one does from now.
  virtual Document saved_state() {
    // A force field's sums go in the order of its neighbour list, so both must make that anew.
    if (is_cheap()) reset();
    return {};
  }
  virtual void restore_state(const Document& /*state*/, const Structure& /*structure*/) {}

  virtual void attach(const Host& /*host*/) {}

  /// Whether it offers to descend(), with the atoms and the cell free.
  [[nodiscard]] virtual bool relaxes_itself(double /*pressure*/) const { return false; }
  virtual Descent descend(const Structure& /*structure*/, const Goal& /*goal*/) { fail("this engine cannot relax"); }

  /// The output files that the user asked to keep, of the last run since reset().
  [[nodiscard]] virtual NamedFiles kept_files() const { return {}; }

  [[nodiscard]] virtual std::unique_ptr<Engine> clone() const = 0;

  /// Whether thousands of evaluations of a doubled cell are affordable.
  [[nodiscard]] virtual bool is_cheap() const = 0;

  [[nodiscard]] virtual Resolution resolution() const { return {}; }

  /// The structure, with atoms that the engine treats differently, as by their moments, given different elements. No
  /// symmetry may join those.
  [[nodiscard]] virtual Structure as_distinguished(const Structure& structure) const { return structure; }

  /// Those whose atoms start with a moment.
  [[nodiscard]] virtual std::vector<Element> magnetic_elements() const { return {}; }

  /// Roughly what one core needs for such a cell without symmetry, where that is worth telling the user.
  [[nodiscard]] virtual double nominal_seconds(const Composition& /*cell*/, double /*volume_per_atom*/) const {
    return 0;
  }

  /// Throws if the engine cannot treat cells of this composition.
  virtual void check(const Composition& composition) const = 0;
};

}  // namespace druse
