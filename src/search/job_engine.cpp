#include "search/job_engine.hpp"

#include <algorithm>

#include "search/spin_orders.hpp"

namespace druse {

const Evaluation& JobEngine::evaluate(const Structure& structure, const Request& request) {
  const SpinOrder real = SpinOrder::in(structure, unit_);
  const auto same = std::ranges::find_if(known_, [&](const Observation& seen) {
    return seen.structure.lattice == structure.lattice && seen.structure.fractional == structure.fractional &&
           seen.structure.elements == real.structure.elements && (!seen.is_rough || request.force_tolerance > 0);
  });
  if (same != known_.end()) return recalled_ = same->as_evaluation();
  Request own = request;
  own.reversed_spins = real.reversed;
  const Evaluation& result = engine_.evaluate(real.structure, own);
  if (tell_) tell_(Observation::of(real.structure, result));
  return result;
}

Descent JobEngine::descend(const Structure& structure, const Goal& goal) {
  const Structure* start = &structure;
  int steps = 0;
  for (; !known_.empty(); known_ = known_.subspan(1), ++steps) {
    const Observation& seen = known_.front();
    if (seen.is_rough) {
      start = &seen.structure;
      continue;
    }
    known_ = known_.subspan(1);
    return {seen.structure, seen.as_evaluation(), std::max(steps, 1)};
  }
  Goal told = goal;
  told.passed = [&](const Structure& reached, const Evaluation& evaluation) {
    Observation step = Observation::of(reached, evaluation);
    step.is_rough = true;
    if (tell_) tell_(step);
  };
  Descent end = engine_.descend(*start, told);
  end.evaluations += steps;
  if (tell_) tell_(Observation::of(end.structure, end.evaluation));
  return end;
}

}  // namespace druse
