#include "search/force_tasks.hpp"

#include <atomic>

#include "search/job_engine.hpp"
#include "store/record.hpp"

namespace druse {
namespace {

/// Far from those of jobs, which may have run on the same executor.
std::int64_t first_of_fresh_ids(std::int64_t count) {
  static std::atomic<std::int64_t> next = std::int64_t{1} << 40;
  return next.fetch_add(count);
}

Observation observation_in(const Document& output, int atoms) {
  if (output.contains("note"))
    fail("the forces for the phonons could not be found: {}", output.at("note").get<std::string>());
  Observation seen{.energy = output.at("energy")};
  seen.structure.elements.resize(atoms);
  unpack_derivatives(output.at("derivatives").get_binary(), seen);
  return seen;
}

}  // namespace

ForceTasks::Results ForceTasks::run(Executor& executor, const phonons::Supercell& supercell,
                                    std::span<const phonons::Displacement> displacements,
                                    const std::function<void(int)>& watch) const {
  const Structure& cell = supercell.crystal().cell;
  const int count = static_cast<int>(displacements.size());
  const std::int64_t first_id = first_of_fresh_ids(count + 1);
  const auto submit = [&](int index, const IntMat3& multiple, int atom, const Vec3& move) {
    Document input;
    input["stage"] = stage;
    input["unit"] = unit.formula();
    input["cell"] = Document::binary(packed(cell));
    input["multiple"] = std::span(multiple.data(), 9);
    input["atom"] = atom;
    input["move"] = std::span(move.data(), 3);
    executor.submit({first_id + index, std::string(kind), std::move(input), size, is_short});
  };
  Results results{.forces = std::vector<std::vector<Vec3>>(count)};
  try {
    submit(count, IntMat3::Identity(), 0, Vec3::Zero());
    for (int i = 0; i < count; ++i)
      submit(i, supercell.multiple(), supercell.at_home(displacements[i].atom), displacements[i].vector);
    for (int done = 0; done <= count; ++done) {
      const auto gives_up = [&] { return watch(done), false; };
      const std::optional<TaskResult> result = gives_up() ? std::nullopt : executor.next(gives_up);
      if (!result) fail("the phonons were interrupted");
      if (const std::int64_t index = result->id - first_id; index < count) {
        results.forces.at(index) = observation_in(result->output, supercell.size()).forces;
      } else {
        results.at_rest = observation_in(result->output, cell.size());
      }
    }
  } catch (...) {
    executor.cancel();
    throw;
  }
  return results;
}

Document ForceTasks::carry_out(const Task& task, Engine& engine) {
  const Document& input = task.input;
  const std::vector<int> multiple = input.at("multiple");
  const std::vector<double> move = input.at("move");
  Structure structure = supercell(unpacked_structure(input.at("cell").get_binary()), IntMat3(multiple.data()));
  structure.fractional.at(input.at("atom")) += structure.lattice.inverse() * Vec3(move.data());
  Document output;
  try {
    engine.reset();
    JobEngine with_spins(engine, Composition::parse(input.at("unit").get<std::string>()));
    const Observation seen = Observation::of(structure, with_spins.evaluate(structure, {}));
    if (!seen.breakdown.empty()) fail("{}", seen.breakdown);
    if (!std::ranges::all_of(seen.forces, &Vec3::allFinite)) fail("a force is not finite");
    output["energy"] = seen.energy;
    output["derivatives"] = Document::binary(packed_derivatives(seen));
  } catch (const Error& error) {
    output["note"] = error.what();
    if (const auto* fault = dynamic_cast<const Fault*>(&error)) mark_fault(output, fault->hope());
  }
  return output;
}

}  // namespace druse
