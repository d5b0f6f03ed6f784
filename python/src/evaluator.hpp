#pragma once

#include <mutex>

#include "keywords.hpp"
#include "report/progress.hpp"

namespace druse::python {

/// The engine behind a druse.Calculator. It is kept from call to call, with its neighbour lists or orbitals.
class Evaluator {
 public:
  explicit Evaluator(const Keywords& keywords);

  /// With the engine's details as JSON, or an empty text.
  std::pair<EvaluationArrays, std::string> evaluate(const StructureArrays& arrays);

 private:
  const Evaluation& run_engine(const Structure& structure);
  void prepare_for(const Structure& structure);

  Table setting_;
  Progress silence_{nullptr};
  Host host_;

  std::mutex mutex_;
  std::unique_ptr<Engine> engine_;
  std::vector<Element> atoms_;
  std::vector<Element> reusable_for_;  ///< a force field serves any cell of these elements
};

}  // namespace druse::python
