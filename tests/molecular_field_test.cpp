#include <set>

#include "base/units.hpp"
#include "engines/molecular/bonded/constraints.hpp"
#include "molecular_support.hpp"

namespace druse::test {
namespace {

using molecular::Form;
using Molecules = molecular::Model;
using molecular::Term;

TEST(MolecularField, AgreesWithGromacsOnAmberCharmmAndOpls) {
  for (const std::string name : {"md-peptide-amber", "md-peptide-charmm", "md-peptide-opls", "md-water-3k"}) {
    const MolecularInput input = MolecularCase(name).input();
    const Document expected = Document::parse(read_text(reference(name) / "expected.json"));
    on_every_simd_target([&] {
      const MolecularEnergy got = molecular_energy(input, 3);
      EXPECT_EQ(got.terms.size(), expected["terms_kj_per_mol"].size()) << name;
      for (const auto& [term, value] : got.terms) {
        const double wanted = expected["terms_kj_per_mol"].at(term);
        EXPECT_NEAR(value, wanted, 0.02 + 5e-5 * std::abs(wanted)) << name << ", " << term;
      }
      double worst = 0;
      for (int atom = 0; const std::array<double, 3> force : expected["first_forces_kj_per_mol_nm"])
        worst = std::max(worst, (got.forces[atom++] * units::nm / units::kj_per_mol - Vec3(force.data())).norm());
      // In the two small cases bonds cross the box, where the last bit of a float is worth 0.1 kJ/mol/nm.
      EXPECT_LT(worst, got.forces.size() < 1000 ? 0.5 : 0.1) << name;
    });
  }
}

Mat3 random_box(Random& random) {
  const Vec3 edges = Vec3::Constant(1.9) + random.uniform_vector();
  Mat3 box = edges.asDiagonal();
  for (const auto& [row, column] : {std::pair(0, 1), {0, 2}, {1, 2}})
    box(row, column) = edges[row] * random.uniform(-0.5, 0.5);
  return box;
}

/// Bent chains of three charged atoms of three kinds, on a jiggled lattice, and scattered over several boxes.
Molecules random_fluid(Random& random) {
  Molecules model;
  molecular::Molecule chain{.name = "chain", .exclusions = {{1, 2}, {0, 2}, {0, 1}}};
  for (int kind = 0; kind < 3; ++kind) chain.atoms.push_back({"A", "R", random.uniform(-0.6, 0.6), 10, kind});
  const int copies = 1 + random.below(64);
  model.topology = {{chain},
                    {{0, copies}},
                    3 * copies,
                    {{{}, {}, {}}, {{}, {2e-3, 2e-7}, {1e-3, 3e-8}}, {{}, {1e-3, 3e-8}, {4e-3, 1e-7}}}};
  model.start.box = random_box(random);
  for (int copy = 0; copy < copies; ++copy) {
    const Vec3 cell = IntVec3(copy % 4, copy / 4 % 4, copy / 16).cast<double>() / 4 +
                      (3 * random.uniform_vector()).array().floor().matrix();
    for (int atom = 0; atom < 3; ++atom)
      model.start.positions.push_back(
          narrowed(model.start.box * cell + 0.1 * Vec3::Unit(atom) + 0.04 * random.uniform_vector()));
  }
  model.nonbonded = {.lennard_jones_cutoff = 0.7, .coulomb_cutoff = 0.8, .uses_mesh = true};
  return model;
}

struct Sums {
  double energy = 0;
  std::vector<Vec3> forces;
  Mat3 virial = Mat3::Zero();
};

Sums sums_of(const Molecules& model, Configuration now, int threads = 1, Detail detail = Detail::energy) {
  Team team(threads);
  molecular::MolecularField field(model, team);
  field.place_sites(now.positions);
  field.search(now, model.nonbonded.cutoff() + 0.1);
  field.prune(model.nonbonded.cutoff());
  field.evaluate(now, detail);
  Sums sums{field.potential_energy(), {}, field.tally().virial};
  for (const Point force : field.forces()) sums.forces.push_back(widened(force));
  return sums;
}

/// Calls visit(i, j, r_i - r_j) for each pair within reach, once.
template <class Visit>
void for_each_near_pair(const Configuration& now, double reach, const Visit& visit) {
  const Mat3 inverse = now.box.inverse();
  for (int i = 0; i < std::ssize(now.positions); ++i) {
    for (int j = 0; j < i; ++j) {
      const Vec3 direct = widened(now.positions[i]) - widened(now.positions[j]);
      const Vec3 nearly = now.box * centred(Vec3(inverse * direct));
      for (int image = 0; image < 27; ++image) {
        std::array<double, 3> d{};
        for (int axis = 0; axis < 3; ++axis) {
          const double* row = now.box.data() + axis;
          d[axis] = nearly.data()[axis] + row[0] * (image % 3 - 1) + row[3] * (image / 3 % 3 - 1) +
                    row[6] * (image / 9 - 1);  // NOLINT(bugprone-integer-division)
        }
        if (d[0] * d[0] + d[1] * d[1] + d[2] * d[2] < square(reach)) visit(i, j, Vec3(d.data()));
      }
    }
  }
}

/// Ewald's sum, term by term, in double precision.
Sums plain_ewald(const Molecules& model) {
  using std::numbers::pi;
  const auto charges = model.topology.of_each_atom<double>(&molecular::Atom::charge);
  const int atoms = model.topology.atoms;
  const double beta = model.nonbonded.ewald_coefficient();
  const double f = molecular::coulomb_constant;
  const Mat3& box = model.start.box;
  Sums sums{0, std::vector<Vec3>(atoms, Vec3::Zero())};
  for_each_near_pair(model.start, 0.8, [&](int i, int j, const Vec3& d) {
    const double r = d.norm();
    const bool is_excluded = i / 3 == j / 3;
    const double screened = (std::erfc(beta * r) - (is_excluded ? 1 : 0)) / r;
    sums.energy += f * charges[i] * charges[j] * (screened - (is_excluded ? 0 : std::erfc(beta * 0.8) / 0.8));
    double force = f * charges[i] * charges[j] * (screened + 2 * beta / std::sqrt(pi) * std::exp(-square(beta * r)));
    if (const auto [c6, c12] = model.topology.lennard_jones[i % 3][j % 3]; !is_excluded && r < 0.7) {
      sums.energy += c12 * (std::pow(r, -12) - std::pow(0.7, -12)) - c6 * (std::pow(r, -6) - std::pow(0.7, -6));
      force += 12 * c12 * std::pow(r, -12) - 6 * c6 * std::pow(r, -6);
    }
    sums.forces[i] += force / (r * r) * d;
    sums.forces[j] -= force / (r * r) * d;
  });
  const Eigen::ArrayXd q = Eigen::ArrayXd::Map(charges.data(), atoms);
  sums.energy -= f * (beta / std::sqrt(pi) * q.square().sum() + pi * square(q.sum() / beta) / (2 * box.determinant()));
  std::vector<std::array<double, 3>> places;
  for (const Point p : model.start.positions) places.push_back({p[0], p[1], p[2]});
  std::vector<std::array<double, 3>> pulls(atoms);
  std::vector<std::complex<double>> phases(atoms);
  const Mat3 reciprocal = box.inverse().transpose();
  constexpr int reach = 15;
  constexpr int side = 2 * reach + 1;
  for (int code = side * side * side / 2 + 1; code < side * side * side; ++code) {
    const Vec3 wave =
        reciprocal *
        IntVec3(code % side - reach, code / side % side - reach, code / side / side - reach).cast<double>();
    const double weight =
        f / (pi * box.determinant()) * std::exp(-square(pi / beta) * wave.squaredNorm()) / wave.squaredNorm();
    if (weight < 1e-7) continue;
    const double* m = wave.data();
    std::complex<double> total = 0;
    for (int i = 0; i < atoms; ++i)
      total += phases[i] =
          charges[i] * std::polar(1.0, 2 * pi * (m[0] * places[i][0] + m[1] * places[i][1] + m[2] * places[i][2]));
    sums.energy += weight * std::norm(total);
    for (int i = 0; i < atoms; ++i) {
      for (int axis = 0; axis < 3; ++axis)
        pulls[i][axis] += 4 * pi * weight * (std::conj(total) * phases[i]).imag() * m[axis];
    }
  }
  for (int i = 0; i < atoms; ++i) sums.forces[i] += Vec3(pulls[i].data());
  return sums;
}

TEST(MolecularField, IsEwaldsSumInAnyBoxOnAnyMesh) {
  for_all(6, [](Random& random) {
    Molecules model = random_fluid(random);
    const Sums exact = plain_ewald(model);
    model.nonbonded.mesh_order = 6 + random.below(4);
    for (int& size : model.nonbonded.mesh_size) size = random.pick(std::vector{49, 52, 55, 56, 63, 64, 65, 66, 75});
    const int threads = 1 + random.below(5);
    on_every_simd_target([&] {
      const Sums got = sums_of(model, model.start, threads);
      EXPECT_NEAR(got.energy, exact.energy, 0.01 + 2e-6 * std::abs(exact.energy));
      EXPECT_LT(largest_difference(got.forces, exact.forces), 0.05);
      EXPECT_LT(largest_difference(sums_of(model, model.start, threads, Detail::forces).forces, exact.forces), 0.4);
    });
  });
}

TEST(MolecularField, ClustersOfAnySizeListEachNearPairOnce) {
  for_all(8, [](Random& random) {
    const Molecules model = random_fluid(random);
    const molecular::Exclusions exclusions(model.topology);
    const int size = random.pick(std::vector{2, 4, 8});
    const float reach = 0.9F;
    Team team(2);
    molecular::ClusterGrid grid(size);
    grid.sort(model.start.positions, std::vector<int>(model.topology.atoms), model.start.box, reach, team);
    molecular::PairList list;
    for (int column = 0; column < grid.real_columns; ++column) search_column(grid, exclusions, column, reach, list);

    const molecular::Box box(model.start.box);
    std::vector<std::pair<int, Point>> slots;  // the atom, or -1, and where it is
    for (const auto& column : grid.columns) {
      for (int slot = column.source * size; slot < (column.source + column.end - column.first) * size; ++slot) {
        const int atom = grid.atoms[slot];
        slots.emplace_back(slot < model.topology.atoms ? atom : -1,
                           model.start.positions[atom] + box.vector(grid.turns[atom] + grid.shifts[column.shift]));
      }
    }
    std::multiset<std::tuple<int, int, bool>> listed;
    for (const auto& row : list.rows) {
      for (int k = 0; k < row.count * size * size; ++k) {
        const int entry = k / (size * size);
        const unsigned bit = k % (size * size);
        const molecular::PairMask mask =
            entry < row.masked ? list.masks[row.first_mask + entry] : molecular::PairMask();
        const auto& [i, own] = slots[row.cluster * size + bit / size];
        const auto& [j, other] = slots[list.partners[row.first + entry] * size + bit % size];
        if (std::min(i, j) >= 0 && ((mask.counted >> bit) & 1U) != 0 && dot(own - other, own - other) < square(reach))
          listed.emplace(std::max(i, j), std::min(i, j), ((mask.seen >> bit) & 1U) != 0);
      }
    }
    std::multiset<std::tuple<int, int, bool>> near;
    for_each_near_pair(model.start, reach,
                       [&](int i, int j, const Vec3& /*d*/) { near.emplace(i, j, i / 3 != j / 3); });
    EXPECT_TRUE(listed == near) << listed.size() << " of " << near.size();
  });
}

/// One of every listed form, a site out of plane and a restraint, on a zigzag.
Molecules every_form(Random& random) {
  Molecules model;
  molecular::Molecule molecule{.exclusions = std::vector<std::vector<int>>(6)};
  for (int atom = 0; atom < 6; ++atom) {
    molecule.atoms.push_back({"A", "R", 0.1 * (atom - 2), atom < 5 ? 12.0 : 0, 1});
    model.start.positions.push_back(narrowed(Vec3(0.2 * atom, 0.15 * (atom % 2), 0) + 0.1 * random.uniform_vector()));
  }
  molecule.interactions = {{Form::harmonic_bond, Term::bond, {0, 1}, {0.2, 1000}},
                           {Form::quartic_bond, Term::quartic_bond, {1, 2}, {0.2, 9000}},
                           {Form::pair, Term::lennard_jones_14, {0, 3}, {0.1, 1e-3, 0.2}},
                           {Form::harmonic_angle, Term::angle, {0, 1, 2}, {2, 50}},
                           {Form::cosine_angle, Term::cosine_angle, {1, 2, 3}, {0.3, 50}},
                           {Form::harmonic_dihedral, Term::improper, {0, 1, 2, 3}, {3, 20}},
                           {Form::dihedral_series, Term::proper, {1, 2, 3, 4}, {1, 0, 2, 3, -1, 2, 0.5, 1}},
                           {Form::correction_map, Term::cmap, {0, 1, 2, 3, 4}, {0}}};
  molecule.sites = {{5, 4, 3, 2, -0.8F, 0.1F, 4}};
  molecule.restraints = {{2, {100, 200, 300}}};
  model.topology = {{molecule}, {{0, 1}}, 6, {{{}, {}}, {{}, {1e-3, 1e-8}}}, {{6, {}}}};
  for (int point = 0; point < 36; ++point) model.topology.maps[0].energies.push_back(random.normal());
  model.start.box = random_box(random);
  model.reference = {model.start.box, Points(6)};
  model.scaling = static_cast<molecular::ReferenceScaling>(random.below(3));
  model.nonbonded = {
      0.8,  random.chance(0.5) ? molecular::Modifier::force_switch : molecular::Modifier::potential_switch,
      0.3,  true,
      true, true};
  model.nonbonded.coulomb_cutoff = 0.8;
  model.nonbonded.field_permittivity = 0;
  model.nonbonded.uses_mesh = random.chance(0.5);
  model.nonbonded.mesh_order = 6;
  return model;
}

TEST(MolecularField, ForcesAndTheVirialAreTheSlopesOfTheEnergy) {
  for_all(12, [](Random& random) {
    const Molecules model = every_form(random);
    const Sums at_start = sums_of(model, model.start);
    const auto slope_along = [&](const std::vector<Vec3>& moves, const Mat3& strain) {
      const auto energy_at = [&](double step) {
        Configuration moved = model.start;
        moved.box += step * strain * moved.box;
        for (int atom = 0; atom < 5; ++atom)
          moved.positions[atom] += narrowed(step * (moves[atom] + strain * widened(moved.positions[atom])));
        return sums_of(model, moved).energy;
      };
      constexpr double step = 2e-4;
      return (energy_at(step) - energy_at(-step)) / (2 * step);
    };
    std::vector<Vec3> moves(5);
    double work = 0;
    for (int atom = 0; atom < 5; ++atom) work += at_start.forces[atom].dot(moves[atom] = random.normal_vector());
    EXPECT_NEAR(-slope_along(moves, Mat3::Zero()), work, 0.3 + 2e-3 * std::abs(work));
    Mat3 strain = Mat3::Zero();
    for (int column = 0; column < 3; ++column)
      strain.col(column).head(column + 1) = 3 * random.normal_vector().head(column + 1);
    const double stretching = (strain * at_start.virial).trace();
    EXPECT_NEAR(-slope_along(std::vector<Vec3>(5, Vec3::Zero()), strain), stretching,
                0.3 + 2e-3 * std::abs(stretching));
  });
}

TEST(MolecularField, MeshesHaveTheSizesThatGromacsChooses) {
  for (const auto& [edge, size] :
       {std::pair(1.5, 14), {4.9, 42}, {5.3, 48}, {9, 80}, {10.5, 96}, {20.5, 192}, {12.4, 104}, {16.5, 144}})
    EXPECT_EQ(molecular::mesh_size_for({}, edge * Mat3::Identity()).x(), size);
  EXPECT_EQ(molecular::mesh_size_for({.mesh_size = {34, 37, 45}}, Mat3::Identity()), IntVec3(35, 39, 45));
}

TEST(MolecularField, ConstraintsGiveTheLengthsAndKeepBothMomenta) {
  const MolecularInput input = MolecularCase("md-peptide-opls", "constraints = all-bonds").input();
  const molecular::Topology& topology = input.model.topology;
  const auto masses = topology.of_each_atom<double>(&molecular::Atom::mass);
  Team team(2);
  on_every_simd_target([&] {
    molecular::Constraints constraints(topology, {8, 3}, true, team);
    Random random(3);
    Points positions = input.model.start.positions;
    Points velocities(masses.size());
    for (Point& velocity : velocities) velocity = narrowed(random.normal_vector());
    const Points free = velocities;
    constraints.constrain(positions, velocities, 0.002);
    Vec3 momentum = Vec3::Zero();
    Vec3 turning = Vec3::Zero();
    for (std::size_t atom = 0; atom < masses.size(); ++atom) {
      momentum += masses[atom] * widened(velocities[atom] - free[atom]);
      turning += masses[atom] * widened(cross(positions[atom], velocities[atom] - free[atom]));
      positions[atom] += 0.002F * velocities[atom];
    }
    EXPECT_LT(momentum.norm(), 1e-4);
    EXPECT_LT(turning.norm(), 1e-3);
    topology.for_each_molecule([&](const molecular::Molecule& molecule, int first) {
      const auto length = [&](int a, int b) { return widened(positions[first + a] - positions[first + b]).norm(); };
      for (const auto& [a, b, wanted] : molecule.constraints) EXPECT_NEAR(length(a, b), wanted, 2e-6);
      for (const auto& [oxygen, bond, span] : molecule.waters) {
        EXPECT_NEAR(length(oxygen, oxygen + 2), bond, 1e-6);
        EXPECT_NEAR(length(oxygen + 1, oxygen + 2), span, 1e-6);
      }
    });
  });
}

}  // namespace
}  // namespace druse::test
