#include "engines/molecular/gromacs/run_parameters.hpp"

#include "engines/molecular/gromacs/mdp_file.hpp"
#include "engines/molecular/mesh/mesh.hpp"

namespace druse::molecular {
namespace {

constexpr double longest_cutoff = 10;

int interval_in(MdpFile& mdp, std::string_view key, int usual) {
  return static_cast<int>(std::max<std::int64_t>(mdp.integer(key, usual, -1, 2'000'000'000), 0));
}

void refuse_other_physics(MdpFile& mdp) {
  for (const std::string_view key : split(
           "mts periodic-molecules morse pull awh rotation free-energy simulated-tempering swapcoords disre orire QMMM "
           "adress implicit-solvent density-guided-simulation-active qmmm-cp2k-active colvars-active nnpot-active")) {
    mdp.choice(key, {"no", "false"});
  }
  for (const std::string_view key : split("annealing freezegrps acc-grps accelerate deform cos-acceleration nwall "
                                          "energygrp-excl energygrp-table epsilon-surface IMD-group E-x E-y E-z")) {
    for (const std::string_view word : split(mdp.text(key))) {
      if (lowercase(word) != "no" && parse_number(word) != 0) mdp.refuse(key, "this is not supported");
    }
  }
  for (const std::string_view key : {"electric-field-x", "electric-field-y", "electric-field-z"}) {
    if (parse_number(before(mdp.text(key), " \t")).value_or(0) != 0) mdp.refuse(key, "this is not supported");
  }
  if (mdp.number("mass-repartition-factor", 1, 0, 100) != 1)
    mdp.refuse("mass-repartition-factor", "this is not supported; set the masses in the topology");
  mdp.choice("cutoff-scheme", {"Verlet"});
  mdp.choice("pbc", {"xyz"});
  mdp.choice("ewald-geometry", {"3d"});
  mdp.choice("fmm-backend", {"inactive"});
  // Parts of those features, and what concerns only GROMACS's own output or algorithms.
  mdp.pass_over(
      "mts-* pull* awh* rot-* couple-* init-lambda* init-wl* delta-lambda nstdhdl fep-lambdas mass-lambdas "
      "coul-lambdas "
      "vdw-lambdas bonded-lambdas restraint-lambdas temperature-lambdas calc-lambda-neighbors dhdl-* sc-* dh-hist* "
      "separate-dhdl-file sim-temp* simulated-tempering-scaling disre-* nstdisreout orire-* nstorireout QMMM-* wall-* "
      "density-guided* colvars-* nnpot-* fmm-* annealing-* freezedim deform-init-flow user1-grps user2-grps userint* "
      "userreal* ewald-rtol-lj lj-pme-comb-rule table-extension rcoulomb-switch title cpp simulation-part bd-fric "
      "niter "
      "fcstep nstcgsteep nbfgscorr rtpi nstlog energygrps ns-type optimize-fft nh-chain-length continuation "
      "unconstrained-start print-nose-hoover-chain-variables ensemble-temperature* Shake-SOR shake-tol "
      "lincs-warnangle");
}

TopologyOptions topology_options_in(MdpFile& mdp, const Path& folder) {
  TopologyOptions options;
  for (const std::string_view word : split(mdp.text("define"))) {
    if (!word.starts_with("-D") || word.size() == 2) mdp.refuse("define", "expected -DNAME or -DNAME=VALUE");
    const std::string_view name = before(word.substr(2), "=");
    options.macros[std::string(name)] = word.substr(std::min(word.size(), name.size() + 3));
  }
  for (const std::string_view word : split(mdp.text("include"))) {
    if (!word.starts_with("-I")) mdp.refuse("include", "expected -IFOLDER");
    options.folders.insert(options.folders.end(), {word.substr(2), folder / word.substr(2)});
  }
  options.rigid_bonds = static_cast<RigidBonds>(mdp.choice("constraints", {"none", "h-bonds", "all-bonds"}));
  return options;
}

void read_lennard_jones(MdpFile& mdp, Nonbonded& nonbonded) {
  nonbonded.lennard_jones_cutoff = mdp.number("rvdw", 1, 0.1, longest_cutoff);
  const int modifier = mdp.choice(
      "vdw-modifier", {"Potential-shift", "None", "Force-switch", "Potential-switch", "Potential-shift-Verlet"});
  const int old_type = mdp.choice("vdwtype", {"Cut-off", "Shift", "Switch"});
  nonbonded.modifier = static_cast<Modifier>(old_type > 0 ? old_type + 1 : modifier % 4);
  nonbonded.switch_start = mdp.number("rvdw-switch", 0, 0, longest_cutoff);
  if (nonbonded.modifier < Modifier::force_switch) nonbonded.switch_start = 0;
  if (nonbonded.switch_start > nonbonded.lennard_jones_cutoff - 0.005)
    mdp.refuse("rvdw-switch", "it must be less than rvdw");
  const int correction = mdp.choice("DispCorr", {"no", "Ener", "EnerPres", "AllEner", "AllEnerPres"});
  nonbonded.corrects_energy = correction > 0;
  nonbonded.corrects_pressure = correction == 2 || correction == 4;
  nonbonded.corrects_repulsion = correction > 2;
}

Nonbonded nonbonded_in(MdpFile& mdp) {
  Nonbonded nonbonded;
  read_lennard_jones(mdp, nonbonded);
  const int type = mdp.choice("coulombtype", {"Cut-off", "PME", "Reaction-field"});
  nonbonded.uses_mesh = type == 1;
  nonbonded.coulomb_cutoff = mdp.number("rcoulomb", 1, 0.1, longest_cutoff);
  nonbonded.shifts_coulomb =
      mdp.choice("coulomb-modifier", {"Potential-shift", "None", "Potential-shift-Verlet"}) != 1 || type == 2;
  nonbonded.permittivity = mdp.number("epsilon-r", 1, 1e-3, 1e6);
  const double beyond = mdp.number("epsilon-rf", 0, 0, 1e9);
  nonbonded.field_permittivity = type == 2 ? beyond : nonbonded.permittivity;
  nonbonded.ewald_tolerance = mdp.number("ewald-rtol", 1e-5, 1e-9, 0.1);
  nonbonded.mesh_spacing = mdp.number("fourierspacing", 0.12, 0, 10);
  nonbonded.mesh_order = static_cast<int>(mdp.integer("pme-order", 4, 3, highest_mesh_order));
  for (int axis = 0; axis < 3; ++axis)
    nonbonded.mesh_size[axis] = static_cast<int>(mdp.integer(fmt::format("fourier-n{}", "xyz"[axis]), 0, 0, 10'000));
  return nonbonded;
}

void read_lists(MdpFile& mdp, RunParameters& run) {
  run.tolerance = {mdp.number("verlet-buffer-tolerance", 0.005, -1, 1e3),
                   mdp.number("verlet-buffer-pressure-tolerance", 0.5, -1, 1e6)};
  const double reach = mdp.number("rlist", 1, -1, longest_cutoff);
  const int steps = std::max(interval_in(mdp, "nstlist", 10), 1);
  if (run.tolerance.drift > 0) return;
  if (reach < run.nonbonded.cutoff())
    mdp.refuse("rlist", "without verlet-buffer-tolerance, it must reach the cut-offs");
  run.fixed_lists = {reach, reach, steps, steps};
}

void read_heating(MdpFile& mdp, RunParameters& run) {
  run.heating =
      static_cast<RunParameters::Heating>(mdp.choice("tcoupl", {"no", "V-rescale", "Nose-Hoover", "Berendsen"}));
  run.heating_every = interval_in(mdp, "nsttcouple", 0);
  if (run.heating != RunParameters::Heating::none || run.task == RunParameters::Task::stochastic_dynamics) {
    const Words groups = split(mdp.text("tc-grps"));
    if (groups.empty()) mdp.refuse("tc-grps", "a thermostat needs groups, such as System");
    const std::vector<double> periods = mdp.numbers("tau-t", groups.size(), -1, 1e9);
    const std::vector<double> temperatures = mdp.numbers("ref-t", groups.size(), 0, 1e6);
    for (std::size_t i = 0; i < groups.size(); ++i)
      run.baths.push_back({std::string(groups[i]), periods[i], temperatures[i]});
  }
  const double start = mdp.number("gen-temp", 300, 0, 1e6);
  if (mdp.is_on("gen-vel")) run.start_temperature = start;
  for (const std::string_view key : {"ld-seed", "gen-seed"}) {
    const std::int64_t seed = mdp.integer(key, -1, -(1LL << 52U), 1LL << 52U);
    if (seed != -1) run.seed = 31 * run.seed.value_or(0) + std::abs(seed);
  }
  mdp.pass_over("tc-grps tau-t ref-t");
}

void read_squeezing(MdpFile& mdp, RunParameters& run) {
  run.squeezing = static_cast<RunParameters::Squeezing>(
      mdp.choice("pcoupl", {"no", "C-rescale", "Parrinello-Rahman", "Berendsen"}));
  run.squeezing_every = interval_in(mdp, "nstpcouple", 0);
  run.scaling = static_cast<ReferenceScaling>(mdp.choice("refcoord-scaling", {"no", "all", "com"}));
  if (run.squeezing != RunParameters::Squeezing::none) {
    run.squeezing_period = mdp.number("tau-p", 5, 1e-3, 1e9);
    run.is_semi_isotropic = mdp.choice("pcoupltype", {"isotropic", "semiisotropic"}) == 1;
    const auto pressure = mdp.numbers("ref-p", run.is_semi_isotropic ? 2 : 1, -1e6, 1e8);
    const auto compressibility = mdp.numbers("compressibility", pressure.size(), 0, 1e3);
    run.pressure = {pressure.front(), pressure.back()};
    run.compressibility = {compressibility.front(), compressibility.back()};
  }
  mdp.pass_over("pcoupltype tau-p ref-p compressibility");
}

void read_output(MdpFile& mdp, RunParameters& run) {
  run.energies_every = interval_in(mdp, "nstcalcenergy", 100);
  run.table_every = interval_in(mdp, "nstenergy", 1000);
  run.positions_every = interval_in(mdp, "nstxout", 0);
  run.velocities_every = interval_in(mdp, "nstvout", 0);
  run.forces_every = interval_in(mdp, "nstfout", 0);
  run.compressed_every = interval_in(mdp, "nstxout-compressed", interval_in(mdp, "nstxtcout", 0));
  run.compressed_precision = mdp.number("compressed-x-precision", mdp.number("xtc-precision", 1000, 1, 1e7), 1, 1e7);
  run.compressed_group = fmt::format("{} {}", mdp.text("compressed-x-grps"), mdp.text("xtc-grps"));
}

}  // namespace

RunParameters read_run_parameters(const Path& path) {
  MdpFile mdp(path);
  RunParameters run{};
  refuse_other_physics(mdp);
  run.topology = topology_options_in(mdp, path.parent_path());
  run.nonbonded = nonbonded_in(mdp);
  read_lists(mdp, run);
  mdp.choice("constraint-algorithm", {"LINCS"});
  run.lincs = {static_cast<int>(mdp.integer("lincs-order", 4, 1, 100)),
               static_cast<int>(mdp.integer("lincs-iter", 1, 1, 100))};
  run.task =
      static_cast<RunParameters::Task>(std::min(mdp.choice("integrator", {"md", "sd", "steep", "cg", "l-bfgs"}), 2));
  run.timestep = mdp.number("dt", 0.001, 1e-7, 0.1);
  run.first_time = mdp.number("tinit", 0, -1e12, 1e12);
  run.first_step = mdp.integer("init-step", 0, 0, 1e15);
  run.force_tolerance = mdp.number("emtol", 10, 0, 1e12);
  run.first_move = mdp.number("emstep", 0.01, 1e-9, 1);
  read_heating(mdp, run);
  read_squeezing(mdp, run);
  run.resting_every = interval_in(mdp, "nstcomm", 100);
  if (mdp.choice("comm-mode", {"Linear", "None"}) == 1) run.resting_every = 0;
  for (const std::string_view group : split(mdp.text("comm-grps"))) run.resting_groups.emplace_back(group);
  run.identity = mdp.identity_of_taken();
  run.steps = mdp.integer("nsteps", 0, -1, 1e15);
  if (run.steps < 0) run.steps = 1e15;
  read_output(mdp, run);
  mdp.refuse_the_rest();
  return run;
}

}  // namespace druse::molecular
