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

}  // namespace druse
