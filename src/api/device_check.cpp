#include "api/device_check.hpp"

#include <numeric>

#include "api/molecular_check.hpp"
#include "api/one_structure.hpp"
#include "base/threads.hpp"
#include "engines/dft/dft_engine.hpp"
#include "engines/dft/random_orbitals.hpp"
#include "gpu/warp_probe.hpp"
#include "motion/car_parrinello/car_parrinello_system.hpp"
#include "motion/dynamics/integrator.hpp"
#include "waves/gpu/plain_potential.hpp"

namespace druse {
namespace {

using Outputs = std::vector<std::pair<std::string, BandMatrix>>;

template <class Values>
BandMatrix as_column(const Values& values) {
  return Eigen::VectorXd::Map(reinterpret_cast<const double*>(values.data()),
                              values.size() * sizeof(*values.data()) / sizeof(double))
      .template cast<Complex>();
}

/// With nothing at once on the host, a device uses its own solver. Eigenvectors have any phase, so they are compared
/// through the density of the lowest.
void add_subspace_outputs(const BandSpace& space, const PlaneWaves& waves, Precision precision, Outputs& outputs) {
  using enum SubspaceMatrices::Matrix;
  constexpr int bands = 43;
  Random random(2);
  const auto matrices = space.subspace_matrices({2 * bands, waves.is_real, 0});
  std::vector<BlockPtr> blocks;
  std::vector<SubspaceMatrices::Term> terms;
  Eigen::VectorXd levels = Eigen::VectorXd::LinSpaced(waves.size(), 1, 2);
  levels.segment(bands / 2, bands).array() -= 1.5;
  for (const int first_row : {0, bands}) {
    BandMatrix coefficients = random_matrix(waves.size(), bands, false, random) / 300;
    coefficients.row(0).setZero();
    coefficients.block(1 + first_row, 0, bands, bands).diagonal().array() += 2;
    const Block& added = *blocks.emplace_back(space.upload(coefficients));
    terms.push_back({&added, vectors, first_row, Eigen::VectorXd::Ones(bands)});
    matrices->extend(bands);
    for (const auto& term : terms) {
      matrices->add_overlap(hamiltonian, term.first_row, *term.block,
                            *space.scaled(added, std::span(levels.data(), levels.size())));
      matrices->add_overlap(overlap, term.first_row, *term.block, added);
    }
  }
  outputs.emplace_back("eigenvalues", as_column(matrices->solve(bands, 1e-3, precision)));
  std::vector<int> lowest(bands);
  std::iota(lowest.begin(), lowest.end(), 0);
  outputs.emplace_back("eigenvectors",
                       as_column(space.wave_occupations(*matrices->sum(terms, lowest), std::vector<double>(bands, 1))));
}

/// What each operation of a band engine gives on one random problem.
Outputs outputs_of(const BandEngine& engine, const Vec3& k, Precision precision) {
  constexpr int bands = 37;
  Random random(1);
  const PlaneWaves waves(Mat3{{9, 1, 0}, {0, 12, 2}, {1, 0, 7}}, k, 3);
  const IntVec3 grid(20, 27, 32);
  ProjectorSet set{{random.uniform_vector(), random.uniform_vector(), random.uniform_vector()},
                   random_matrix(5, waves.size(), true, random).real(),
                   2,
                   random_matrix(5, 1, true, random).real()};
  set.shapes.col(0).tail(3).setZero();
  const auto space = engine.space(waves, std::array{set, set}, precision);
  const BlockPtr psi = space->upload(random_orbitals(waves, bands, bands, random));
  const Eigen::VectorXd numbers = random_matrix(waves.size(), 1, true, random).real();
  const std::span by_wave(numbers.data(), waves.size());
  const std::span by_band = by_wave.first(bands);

  Outputs outputs;
  const auto add = [&](const std::string& name, const Block& block) {
    outputs.emplace_back(name, space->download(block));
  };
  const BlockPtr other = space->apply_potential({grid, random_matrix(grid.prod(), 1, true, random).real()}, *psi);
  add("potential", *other);
  DensitySum density(grid, 1e4);
  space->add_density(*psi, by_band, density);
  outputs.emplace_back("density", as_column(density.values()));
  outputs.emplace_back("overlap", space->overlap(*psi, *other, false));
  add("rotation", *space->rotate(std::array{Product{other.get(), {}},
                                            Product{psi.get(), random_matrix(bands, bands, waves.is_real, random)}}));
  add("selection", *space->select(*psi, std::array{5, 0, 36}));
  std::vector<int> places(waves.size());
  for (int& place : places) place = random.below(waves.size()) - 1;
  const Precision opposite = precision == Precision::full ? Precision::single : Precision::full;
  add("adoption",
      *space->adopt(*engine.space(waves, {}, opposite)->upload(random_orbitals(waves, 3, 3, random)), places));
  const BlockPtr projections = space->project(*psi);
  add("projection", *projections);
  space->add_projectors(*space->times_strengths(*projections), *other);
  add("projectors", *other);
  const ProjectorSlopes slopes = space->projector_slopes(*psi, *projections, by_band)[1];
  outputs.emplace_back("forces", as_column(slopes.by_position));
  outputs.emplace_back("stress", as_column(slopes.by_shape));
  space->combine(0.5, *other, 3, by_wave, *space->scaled(*psi, by_wave));
  add("sums", *other);
  outputs.emplace_back("traces", as_column(Eigen::Vector2d(space->real_trace(*other, *other, {}),
                                                           space->real_trace(*psi, *other, by_wave))));
  outputs.emplace_back("occupations", as_column(space->wave_occupations(*psi, by_band)));
  outputs.emplace_back("kinetic energies", as_column(space->kinetic_energies(*psi)));
  outputs.emplace_back("errors", as_column(space->precondition(*other, space->kinetic_energies(*psi))));
  add("preconditioner", *other);
  add_subspace_outputs(*space, waves, precision, outputs);
  return outputs;
}

void check_kernels(const gpu::DevicePtr& device, Precision precision,
                   const std::function<void(const Agreement&)>& report) {
  Team team(1);
  std::vector<Agreement> worst;
  for (const Vec3& k : {Vec3(0, 0, 0), Vec3(0.5, 0, 0.5), Vec3(0.1, -0.3, 0.25)}) {
    const Outputs wanted = outputs_of(*cpu_band_engine(team), k, precision);
    const Outputs got = outputs_of(*band_engine_on(device, team), k, precision);
    const bool is_full = precision == Precision::full;
    worst.resize(wanted.size());
    for (std::size_t i = 0; i < wanted.size(); ++i) {
      const double error = (got[i].second - wanted[i].second).norm() / wanted[i].second.norm();
      worst[i] = {wanted[i].first + (is_full ? ", double" : ", single"),
                  error < worst[i].error || std::isnan(worst[i].error) ? worst[i].error : error,
                  is_full ? 1e-12 : 1e-5};
    }
  }
  for (const Agreement& agreement : worst) report(agreement);
}

/// Of H c - e S c and of c^H S c - 1, for the lowest solution. It is called directly, since in a run the host takes
/// over where it fails.
template <class Entry>
double error_of_solver(const gpu::DevicePtr& device, gpu::PencilSolver& solver) {
  using Real = typename Eigen::NumTraits<Entry>::Real;
  constexpr bool is_complex = Eigen::NumTraits<Entry>::IsComplex;
  constexpr int size = 300;
  Random random(3);
  const auto drawn = [&] {
    std::vector<Entry> entries(std::size_t{size} * size);
    for (int i = 0; i < size; ++i) {
      for (int j = 0; j <= i; ++j) {
        const Complex value(random.uniform(-1, 1) / size + (i == j ? 1 : 0), i == j ? 0 : random.uniform(-1, 1) / size);
        if constexpr (is_complex) {
          entries[j * size + i] = std::conj(entries[i * size + j] = Entry(value));
        } else {
          entries[j * size + i] = entries[i * size + j] = static_cast<Entry>(value.real());
        }
      }
    }
    return entries;
  };
  const std::array matrices = {drawn(), drawn()};
  const auto hamiltonian = gpu::Buffer<Entry>::holding(device, matrices[0]);
  const auto overlap = gpu::Buffer<Entry>::holding(device, matrices[1]);
  const gpu::Buffer<Real> values(device, size);
  const Pencil<Real> pencil{is_complex, size, reinterpret_cast<Real*>(hamiltonian.data()),
                            reinterpret_cast<Real*>(overlap.data()), values.data()};
  if (!solver.invert_overlap_root(pencil) || !solver.solve(pencil, 1)) return std::numeric_limits<double>::infinity();
  const std::vector<Entry> lowest = hamiltonian.downloaded();
  const double energy = values.downloaded()[0];
  double squares = 0;
  Complex norm = 0;
  for (int i = 0; i < size; ++i) {
    std::array<Complex, 2> products{};
    for (int j = 0; j < 2 * size; ++j)
      products[j / size] += Complex(matrices[j / size][j % size * size + i]) * Complex(lowest[j % size]);
    squares += std::norm(products[0] - energy * products[1]);
    norm += std::conj(Complex(lowest[i])) * products[1];
  }
  return std::sqrt(squares) + std::abs(norm - 1.0);
}

/// Complex bands in single precision, in a cube of so many of silicon's cells along each axis.
struct PotentialProblem {
  Team team{1};
  Random random{1};
  PlaneWaves waves;
  BandMatrix coefficients;
  LocalPotential potential;
  std::unique_ptr<BandSpace> space;
  BlockPtr psi;

  PotentialProblem(const gpu::DevicePtr& device, int cells)
      : waves(10.26 * cells * Mat3::Identity(), Vec3(0.1, 0.2, 0.3), 8),
        coefficients(random_orbitals(waves, 8 * cells * cells * cells, 8 * cells * cells * cells, random)),
        potential(random_potential(cpu_band_engine(team)->grid_from(4 * waves.bounds().second + IntVec3::Ones()))),
        space(band_engine_on(device, team)->space(waves, {}, Precision::single)),
        psi(space->upload(coefficients)) {}

  LocalPotential random_potential(const IntVec3& grid) {
    return {grid, random_matrix(grid.prod(), 1, true, random).real()};
  }
};

double error_beside_whole_transforms(const gpu::DevicePtr& device) {
  const PotentialProblem own(device, 1);
  const gpu::PlainPotential plain(device, own.waves, own.potential, own.coefficients);
  plain.apply();
  return (own.space->download(*own.space->apply_potential(own.potential, *own.psi)) - plain.result()).norm() /
         plain.result().norm();
}

/// With its atoms a little out of place.
Structure rattled_silicon(const IntMat3& multiple) {
  Structure crystal{.lattice = 2.715 * (Mat3::Ones() - Mat3::Identity())};
  for (const double place : {0.0, 0.25}) crystal.add(Element(14), Vec3::Constant(place));
  crystal = supercell(crystal, multiple);
  Random random(2);
  for (Vec3& position : crystal.fractional) position += crystal.lattice.inverse() * random.normal_vector() * 0.03;
  return crystal;
}

std::unique_ptr<Engine> silicon_engine(const Structure& crystal, int mesh, const gpu::DevicePtr& device,
                                       int threads = 1) {
  const Document settings = {{"kind", "dft"},   {"pseudo", "gth"},    {"xc", "lda"},
                             {"ecut", "16 Ry"}, {"smearing", "none"}, {"kpoints", {mesh, 1, 1}}};
  return engine_for(Table(settings, "the check's engine"), crystal, {.threads = threads, .device = device});
}

Readings after_car_parrinello(const Structure& crystal, const gpu::DevicePtr& device) {
  Team team(1);
  const auto engine = silicon_engine(crystal, 1, nullptr);
  CarParrinelloSystem system(dynamic_cast<const DftEngine&>(*engine).method(), crystal, {.mass = 300}, team, device);
  system.start([](std::string_view /*status*/) {});
  system.update_forces(Detail::energy);
  Integrator integrator{0.1};
  Random random(1);
  for (int step = 1; step <= 10; ++step) integrator.step(system, step, 0, Detail::energy, random);
  return system.readings();
}

double median_of(const std::function<double()>& measure) {
  std::array runs = {measure(), measure(), measure()};
  std::ranges::sort(runs);
  return runs[1];
}

double seconds_for(const std::function<void()>& work) {
  const Stopwatch clock;
  work();
  return clock.seconds();
}

}  // namespace

void check_device(const gpu::DevicePtr& device, const std::function<void(const Agreement&)>& report) {
  report({"warps", static_cast<double>(gpu::count_warp_errors(device)), 0});
  for (const Precision precision : {Precision::single, Precision::full}) check_kernels(device, precision, report);
  if (gpu::PencilSolver* solver = device->pencil_solver()) {
    report({"solver, single",
            error_of_solver<float>(device, *solver) + error_of_solver<std::complex<float>>(device, *solver), 5e-5});
    report({"solver, double", error_of_solver<double>(device, *solver) + error_of_solver<Complex>(device, *solver),
            1e-12});
  }
  report({"potential, beside the library's FFT", error_beside_whole_transforms(device), 1e-5});
  check_molecules(device, report);
  const Structure crystal = rattled_silicon(IntMat3::Identity());
  const Evaluation wanted = silicon_engine(crystal, 3, nullptr)->evaluate(crystal, {});
  const Evaluation got = silicon_engine(crystal, 3, device)->evaluate(crystal, {});
  if (!got.breakdown.empty()) return report({"SCF", std::numeric_limits<double>::infinity(), 0});
  report({"SCF's energy, eV", std::abs(got.energy - wanted.energy), 1e-6});
  report({"SCF's forces, eV/Å", (got.forces[0] - wanted.forces[0]).norm(), 1e-3});
  report({"SCF's stress, eV/Å³", (got.stress - wanted.stress).norm(), 1e-4});
  report({"Car-Parrinello's kinetic energy, relative",
          std::abs(after_car_parrinello(crystal, device).kinetic / after_car_parrinello(crystal, nullptr).kinetic - 1),
          1e-2});
}

std::vector<DeviceTiming> time_device(const gpu::DevicePtr& device, int cells) {
  const Structure crystal = rattled_silicon(cells * (IntMat3::Ones() - 2 * IntMat3::Identity()));
  const auto scf = [&](const gpu::DevicePtr& on) {
    return seconds_for([&] { silicon_engine(crystal, 1, on, on ? thread_count(0) : 1)->evaluate(crystal, {}); });
  };
  const PotentialProblem own(device, cells);
  const gpu::PlainPotential plain(device, own.waves, own.potential, own.coefficients);
  const auto when_warm = [&](const std::function<void()>& work) {
    work();
    device->finish();
    return median_of([&] {
      return seconds_for([&] {
        work();
        device->finish();
      });
    });
  };
  const int side = cells == 1 ? 4 : 20;
  const int steps = cells == 1 ? 100 : 1000;
  return {{fmt::format("{} steps of {} atoms of water", steps, 3 * side * side * side),
           median_of([&] { return seconds_for_water(device, side, steps); }), "one core",
           seconds_for_water(nullptr, side, steps)},
          {fmt::format("The potential on {} complex bands", own.coefficients.cols()),
           when_warm([&] { static_cast<void>(own.space->apply_potential(own.potential, *own.psi)); }),
           "the library's batched FFT", when_warm([&] { plain.apply(); })},
          {fmt::format("The SCF of Si{}", crystal.size()), median_of([&] { return scf(device); }), "one core",
           scf(nullptr)}};
}

}  // namespace druse
