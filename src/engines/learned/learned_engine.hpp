#pragma once

#include "engines/learned/nep_engine.hpp"

namespace druse {

/// A learned potential on top of a given one, if any, with springs that keep the volume near those it was fitted at.
class LearnedEngine final : public Engine {
 public:
  struct Parts {
    std::shared_ptr<const Engine> given;  ///< either may be missing
    std::shared_ptr<const NepEngine> learned;
    double least_volume = 0;  ///< for each atom
    double most_volume = std::numeric_limits<double>::infinity();
  };

  explicit LearnedEngine(Parts parts);

  const Evaluation& evaluate(const Structure& structure, const Request& request) override;
  void reset() override;
  [[nodiscard]] std::unique_ptr<Engine> clone() const override { return std::make_unique<LearnedEngine>(parts_); }
  [[nodiscard]] bool is_cheap() const override { return true; }
  [[nodiscard]] Resolution resolution() const override { return {0.01, 0.05, 1e-3}; }
  void check(const Composition& composition) const override;

  [[nodiscard]] const Parts& parts() const { return parts_; }

 private:
  Parts parts_;
  std::vector<std::unique_ptr<Engine>> engines_;
  Evaluation result_;
};

}  // namespace druse
