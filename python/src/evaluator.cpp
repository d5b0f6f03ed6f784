#include "evaluator.hpp"

#include "interruption.hpp"
#include "search/search_settings.hpp"

namespace druse::python {

Evaluator::Evaluator(const Keywords& keywords) {
  int threads = 0;
  std::string device;
  Settings settings;
  declare_engine(settings, setting_);
  declare_threads(settings, threads);
  declare_device(settings, device);
  keywords.assign_to(settings);
  host_ = interruptible_host(threads, device, silence_);
}

std::pair<EvaluationArrays, std::string> Evaluator::evaluate(const StructureArrays& arrays) {
  const Structure structure = structure_in(arrays);
  // No thread waits for the mutex while it holds the GIL, so the two cannot deadlock.
  const py::gil_scoped_release no_gil;
  const std::scoped_lock lock(mutex_);
  const Evaluation& evaluation = run_engine(structure);
  const py::gil_scoped_acquire gil;
  return {arrays_of(evaluation), evaluation.details.empty() ? "" : text_of(evaluation.details)};
}

const Evaluation& Evaluator::run_engine(const Structure& structure) {
  try {
    if (!engine_ || structure.elements != atoms_) prepare_for(structure);
    const Evaluation& evaluation = engine_->evaluate(structure, {});
    if (!evaluation.breakdown.empty()) fail("{}; check the structure", evaluation.breakdown);
    return evaluation;
  } catch (const std::exception&) {
    engine_.reset();  // it may have been left halfway
    throw;
  }
}

void Evaluator::prepare_for(const Structure& structure) {
  const Composition composition = structure.composition();
  if (engine_ && composition.elements() == reusable_for_) {
    engine_->check(composition);
    engine_->reset();
  } else {
    const LoadedEngine loaded = runnable_engine(setting_, {composition, 0, &structure});
    engine_ = loaded.prototype->clone();
    engine_->attach(host_);
    reusable_for_ = engine_->is_cheap() && !loaded.needs.is_outside ? composition.elements() : std::vector<Element>();
  }
  atoms_ = structure.elements;
}

}  // namespace druse::python
