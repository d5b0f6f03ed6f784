#pragma once

#include "engines/observation.hpp"

namespace druse {

/// An engine as one job sees it. Stand-in elements become atoms with reversed spins, evaluations that are known are
/// not made again, and new ones are told of.
class JobEngine final : public Engine {
 public:
  JobEngine(Engine& engine, Composition unit, std::span<const Observation> known = {},
            std::function<void(const Observation&)> tell = {})
      : engine_(engine), unit_(std::move(unit)), known_(known), tell_(std::move(tell)) {}

  const Evaluation& evaluate(const Structure& structure, const Request& request) override;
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
