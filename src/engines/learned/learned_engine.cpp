#include "engines/learned/learned_engine.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace druse {

LearnedEngine::LearnedEngine(Parts parts) : parts_(std::move(parts)) {
  if (parts_.given) engines_.push_back(parts_.given->clone());
  if (parts_.learned) engines_.push_back(parts_.learned->clone());
}

const Evaluation& LearnedEngine::evaluate(const Structure& structure, const Request& request) {
  constexpr double stiffness = 30;  // eV/atom
  const double volume = structure.volume_per_atom();
  const double excess = std::log(volume / std::clamp(volume, parts_.least_volume, parts_.most_volume));
  result_.energy = stiffness * structure.size() * excess * excess;
  result_.stress = Mat3::Identity() * 2 * stiffness * excess / volume;
  result_.forces.assign(structure.size(), Vec3::Zero());
  result_.is_rough = false;
  result_.breakdown = {};
  for (const auto& engine : engines_) {
    const Evaluation& part = engine->evaluate(structure, request);
    result_.energy += part.energy;
    result_.stress += part.stress;
    for (int atom = 0; atom < structure.size(); ++atom) result_.forces[atom] += part.forces[atom];
    result_.is_rough = result_.is_rough || part.is_rough;
    if (!part.breakdown.empty()) result_.breakdown = part.breakdown;
  }
  return result_;
}

void LearnedEngine::reset() {
  for (const auto& engine : engines_) engine->reset();
}

void LearnedEngine::check(const Composition& composition) const {
  for (const auto& engine : engines_) engine->check(composition);
}

}  // namespace druse
