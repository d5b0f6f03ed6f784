#include "api/dynamics/molecular_input.hpp"

#include "base/threads.hpp"
#include "base/units.hpp"

namespace druse {
namespace {

constexpr float farthest_rounding = 0.01F;  // nm, of a virtual site from its place

std::string hash_of(const Points& points) {
  return content_hash({reinterpret_cast<const char*>(points.data()), points.size() * sizeof(Point)});
}

void check_names(const GroFile& gro, const molecular::Topology& topology, const Path& file) {
  if (std::ssize(gro.labels) != topology.atoms) {
    fail("{} has {} atoms, but the topology has {}; check its [ molecules ]", file.string(), gro.labels.size(),
         topology.atoms);
  }
  // Programs name atoms in many ways, but agree on which are hydrogens.
  const auto is_hydrogen = [](std::string_view name) {
    const std::size_t letter = name.find_first_not_of("0123456789");
    return letter != std::string_view::npos && (name[letter] == 'H' || name[letter] == 'h');
  };
  topology.for_each_molecule([&](const molecular::Molecule& molecule, int first) {
    for (int atom = 0; atom < std::ssize(molecule.atoms); ++atom) {
      const std::string_view name = gro.atom_name(first + atom);
      if (is_hydrogen(name) == is_hydrogen(molecule.atoms[atom].name)) continue;
      fail("{} has {} where the topology has {}; [ molecules ] must be in the order of the atoms", file.string(),
           excerpt(name), topology.describe_atom(first + atom));
    }
  });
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
  check_names(gro, model.topology, gro_file);
  model.reference = {model.start.box, model.start.positions};
  if (!files.restraints.empty()) {
    GroFile reference = read_gro(files.restraints);
    check_names(reference, model.topology, files.restraints);
    model.reference = std::move(reference.configuration);
  }
  try {
    molecular::WholeMolecules(model.topology).join(model.start);
  } catch (const Error& error) {
    fail("{}: {}", gro_file.string(), error.what());
  }
  const auto numbers = model.start.box.reshaped();
  identity = {
      {"topology", model.topology.identity},
      {".mdp file", run.identity},
      {"start",
       {hash_of(model.start.positions), hash_of(model.start.velocities), std::vector(numbers.begin(), numbers.end())}},
      {"reference for its restraints", hash_of(model.reference.positions)},
      {"index file", files.index.empty() ? "" : content_hash(read_text(files.index))}};
}

std::vector<std::pair<std::string, double>> terms_of(const molecular::MolecularField& field) {
  std::vector<std::pair<std::string, double>> terms;
  for (const molecular::Term term : field.terms())
    terms.emplace_back(molecular::term_names[static_cast<int>(term)], field.tally().energies[term]);
  terms.emplace_back("Potential", field.potential_energy());
  return terms;
}

MolecularEnergy molecular_energy(const MolecularInput& input, int threads) {
  Team team(thread_count(threads));
  molecular::MolecularField field(input.model, team);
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
