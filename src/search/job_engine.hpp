#pragma once

#include "engines/observation.hpp"

namespace druse {

/// An engine as one job sees it. Stand-in elements become atoms with reversed spins, evaluations that are known are
/// not made again, and new ones are told of. An engine's own relaxation is told of as rough steps and then its end, so
/// one that was cut short goes on from its last step.
class JobEngine final : public Engine {
 public:
  JobEngine(Engine& engine, Composition unit, std::span<const Observation> known = {},
            std::function<void(const Observation&)> tell = {})
      : engine_(engine), unit_(std::move(unit)), known_(known), tell_(std::move(tell)) {}

  const Evaluation& evaluate(const Structure& structure, const Request& request) override;
  [[nodiscard]] bool relaxes_itself(double pressure) const override { return engine_.relaxes_itself(pressure); }
  Descent descend(const Structure& structure, const Goal& goal) override;
  void reset() override { engine_.reset(); }
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return engine_.clone(); }
  [[nodiscard]] bool is_cheap() const override { return engine_.is_cheap(); }
  [[nodiscard]] Resolution resolution() const override { return engine_.resolution(); }
  void check(const Composition& composition) const override { engine_.check(composition); }

 private:
  Engine& engine_;
  Composition unit_;
  std::span<const Observation> known_;
  std::function<void(const Observation&)> tell_;
  Evaluation recalled_;
};

}  // namespace druse
