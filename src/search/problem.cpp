#include "search/problem.hpp"

#include <algorithm>
#include <bit>

namespace druse {

std::vector<Likeness> Problem::likenesses() const {
  constexpr double dear_distance_per_enthalpy = 0.1;
  std::vector<Likeness> all;
  for (const auto& engine : workshop.stages) {
    // A dear engine's minima are less sharp, and move with its mesh and basis.
    const double enthalpy = engine->resolution().enthalpy;
    all.push_back(
        {std::max(settings.duplicate_distance, engine->is_cheap() ? 0 : dear_distance_per_enthalpy * enthalpy),
         enthalpy});
  }
  return all;
}

Job Problem::job_on(const Record& parent, Order order) const {
  order.seed =
      Random(settings.seed).stream(std::bit_cast<std::uint64_t>(parent.enthalpy)).stream(order.doubling).bits();
  order.units = units_of(parent.structure) * (order.doubling > 0 ? 2 : 1);
  Job job(std::move(order), {&parent});
  job.record.job = fmt::format("{} {} {}", job.record.origin, parent.id, job.order.doubling);
  return job;
}

int Problem::first_dear_stage() const {
  const auto dear = std::ranges::find_if_not(workshop.stages, &Engine::is_cheap);
  if (is_guided) return 1;
  return dear == workshop.stages.end() ? 0 : static_cast<int>(dear - workshop.stages.begin()) + 1;
}

}  // namespace druse
