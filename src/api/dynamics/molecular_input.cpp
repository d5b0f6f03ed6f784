#include "api/dynamics/molecular_input.hpp"

#include <numeric>
#include <set>

#include "base/threads.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

constexpr float farthest_rounding = 0.01F;  // nm, of a virtual site from its place

std::string hash_of(const Points& points) {
  return content_hash({reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Point)});
}

/// Programs name atoms in many ways. But they agree on which are hydrogens, and none uses another molecule's names.
void check_names(const GroFile& gro, const molecular::Topology& topology, const Path& file,
                 std::vector<std::string>& notes) {
  if (std::ssize(gro.labels) != topology.atoms) {
    fail("{} has {} atoms, but the topology has {}; check its [ molecules ]", file.string(), gro.labels.size(),
         topology.atoms);
  }
  const auto is_hydrogen = [](std::string_view name) {
    const std::size_t letter = name.find_first_not_of("0123456789");
    return letter != std::string_view::npos && (name[letter] == 'H' || name[letter] == 'h');
  };
  const auto in_columns = [](const molecular::Atom& atom) { return std::string_view(atom.name).substr(0, 5); };
  std::map<std::string_view, std::set<const molecular::Molecule*>> owners;
  for (const molecular::Molecule& molecule : topology.molecules) {
    for (const molecular::Atom& atom : molecule.atoms) owners[in_columns(atom)].insert(&molecule);
  }
  std::vector<int> renamed;
  const auto difference = [&](int atom) {
    return fmt::format("{} has {} where the topology has {}", file.string(), excerpt(gro.atom_name(atom)),
                       topology.describe_atom(atom));
  };
  topology.for_each_molecule([&](const molecular::Molecule& molecule, int first) {
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
      const std::string_view name = gro.atom_name(first + atom);
      const std::string_view wanted = in_columns(molecule.atoms[atom]);
      if (name == wanted) continue;
      const bool is_another_molecules =
          owners.contains(name) && !owners[name].contains(&molecule) && name[0] != wanted[0];
      const bool is_another_ion = molecule.atoms.size() == 1 && owners.contains(name);
      if (is_hydrogen(name) != is_hydrogen(wanted) || is_another_molecules || is_another_ion)
        fail("{}; [ molecules ] must be in the order of the atoms", difference(first + atom));
      renamed.push_back(first + atom);
    }
  });
  if (!renamed.empty())
    notes.push_back(fmt::format("Warning: {} names differ, and the topology's hold. First, {}.", renamed.size(),
                                difference(renamed[0])));
}

}  // namespace

MolecularInput::MolecularInput(const Path& gro_file, const MolecularFiles& files)
    : run(molecular::read_run_parameters(files.mdp)),
      gro(read_gro(gro_file)),
      model{molecular::read_topology(files.top, run.topology),
            run.nonbonded,
            std::move(gro.configuration),
            {},
            run.scaling} {
  check_names(gro, model.topology, gro_file, notes);
  model.reference = {model.start.box, model.start.positions};
  if (!files.restraints.empty()) {
    GroFile reference = read_gro(files.restraints);
    check_names(reference, model.topology, files.restraints, notes);
    model.reference = std::move(reference.configuration);
  }
  try {
    molecular::WholeMolecules(model.topology).join(model.start);
  } catch (const Error& error) {
    fail("{}: {}", gro_file.string(), error.what());
  }
  const auto charges = model.topology.of_each_atom<double>(&molecular::Atom::charge);
  if (const double total = std::accumulate(charges.begin(), charges.end(), 0.0);
      run.nonbonded.uses_mesh && std::abs(total) > 0.01)
    notes.push_back(fmt::format(
        "Warning: the system has a charge of {:.3g} e, which PME offsets by a uniform one; add counter-ions.", total));
  const auto numbers = model.start.box.reshaped();
  identity = {
      {"topology", model.topology.identity},
      {".mdp file", run.identity},
      {"start",
       {hash_of(model.start.positions), hash_of(model.start.velocities), std::vector(numbers.begin(), numbers.end())}},
      {"reference for its restraints", hash_of(model.reference.positions)},
      {"index file", files.index.empty() ? "" : content_hash(read_text(files.index))}};
}

molecular::Placement placement_for(const gpu::DevicePtr& device, std::string_view on_cpu) {
  constexpr std::array<std::string_view, 4> parts = {"nonbonded", "bonded", "pme", "update"};
  if (!device && !on_cpu.empty()) fail("--on-cpu keeps parts off a device, but all is on the CPU; add --device");
  std::array<bool, 4> is_taken{};
  is_taken.fill(device != nullptr);
  for (const std::string_view part : split(on_cpu, ", "))
    is_taken[index_of_choice(Table(part, "--on-cpu"), parts)] = false;
  return {device, is_taken[0], is_taken[1], is_taken[2], is_taken[3]};
}

std::vector<std::pair<std::string, double>> terms_of(const molecular::MolecularField& field) {
  std::vector<std::pair<std::string, double>> terms;
  for (const molecular::Term term : field.terms())
    terms.emplace_back(molecular::term_names[static_cast<int>(term)], field.tally().energies[term]);
  terms.emplace_back("Potential", field.potential_energy());
  return terms;
}

MolecularEnergy molecular_energy(const MolecularInput& input, int threads, const molecular::Placement& placement) {
  Team team(thread_count(threads));
  molecular::MolecularField field(input.model, team, placement);
  Configuration now = input.model.start;
  // As in GROMACS's reruns, virtual sites stay where the file has them, unless that is plainly not their place.
  Points placed = now.positions;
  field.place_sites(placed);
  const auto is_near = [](Point a, Point b) { return dot(a - b, a - b) < square(farthest_rounding); };
  if (!std::ranges::equal(placed, now.positions, is_near)) now.positions = placed;

  const Stopwatch clock;
  field.search(now, input.model.nonbonded.cutoff());
  field.evaluate(now, Detail::energy);
  const Mat3& virial = field.tally().virial;
  const double volume = now.box.determinant() * std::pow(units::nm, 3);
  MolecularEnergy result{terms_of(field),
                         field.potential_energy() * units::kj_per_mol,
                         {},
                         -(virial + virial.transpose()) / 2 * units::kj_per_mol / volume,
                         volume,
                         clock.seconds()};
  for (const Point force : field.forces()) {
    if (!widened(force).allFinite())
      fail("{} has no finite force; move it", field.describe_contact(now, static_cast<int>(result.forces.size())));
    result.forces.emplace_back(widened(force) * units::kj_per_mol / units::nm);
  }
  return result;
}

}  // namespace druse
