#include "engines/dft/solution.hpp"

#include "waves/stored_block.hpp"

namespace druse {
namespace {

/// Of the newest step first, for each length of the history. They are nearly the same forward and backward in time,
/// which keeps the SCF's errors from adding up to a drift (Kolafa, J. Comput. Chem. 25, 335).
constexpr std::array<std::array<double, 3>, 3> extrapolation_weights = {{{1}, {2, -1}, {2.5, -2, 0.5}}};

std::unique_ptr<BandSpace> bare_space(const KPoint& point, const BandEngine& engine) {
  return engine.space(point.waves, {}, Precision::single);
}

}  // namespace

void SolutionHistory::add(Solution solution, const BandEngine& engine) {
  const auto k_of = [](const auto& point) { return point->waves.k; };
  if (!steps_.empty() &&
      (solution.change != steps_[0].change || !std::ranges::equal(solution.points, steps_[0].points, {}, k_of, k_of))) {
    clear();
  }
  for (const auto& point : solution.points) {
    for (Bands& bands : point->spins) {
      Bands kept;
      kept.count = bands.count;
      kept.occupations = bands.occupations;
      kept.psi = bare_space(*point, engine)->adopt(*bands.psi, point->waves.places_in(point->waves));
      bands = std::move(kept);
    }
  }
  steps_.push_front(std::move(solution));
  if (steps_.size() > extrapolation_weights.size()) steps_.pop_back();
}

Solution SolutionHistory::extrapolated(const BandEngine& engine) const {
  const Solution& last = steps_.front();
  const auto& weights = extrapolation_weights[steps_.size() - 1];
  Solution next{last.structure, last.change, last.meshes, last.density_waves,
                last.bonding,   {},          last.error,  last.needs_dense_mesh};
  for (std::size_t age = 1; age < steps_.size(); ++age) {
    const Solution& earlier = steps_[age];
    next.structure.lattice += weights[age] * (earlier.structure.lattice - last.structure.lattice);
    for (int atom = 0; atom < last.structure.size(); ++atom)
      next.structure.fractional[atom] +=
          weights[age] * centred(earlier.structure.fractional[atom] - last.structure.fractional[atom]);
    if (!last.density_waves || !earlier.density_waves) continue;
    const auto places = last.density_waves->places_in(*earlier.density_waves);
    for (int wave = 0; wave < std::ssize(places); ++wave) {
      if (places[wave] >= 0)
        next.bonding.row(wave) += weights[age] * (earlier.bonding.row(places[wave]) - last.bonding.row(wave));
    }
  }
  for (std::size_t i = 0; i < last.points.size(); ++i) {
    const KPoint& point = *last.points[i];
    const auto space = bare_space(point, engine);
    KPoint& foreseen = *next.points.emplace_back(std::make_unique<KPoint>(KPoint{point.waves}));
    for (std::size_t spin = 0; spin < point.spins.size(); ++spin) {
      const Bands& newest = point.spins[spin];
      const int count = newest.psi->bands();
      std::vector<BlockPtr> earlier;
      std::vector<Product> products = {{newest.psi.get(), weights[0] * BandMatrix::Identity(count, count)}};
      for (std::size_t age = 1; age < steps_.size(); ++age) {
        const KPoint& then = *steps_[age].points[i];
        earlier.push_back(space->adopt(*then.spins[spin].psi, point.waves.places_in(then.waves)));
        products.push_back({earlier.back().get(), weights[age] * space->overlap(*earlier.back(), *newest.psi, false)});
      }
      Bands& bands = foreseen.spins.emplace_back();
      bands.count = newest.count;
      bands.occupations = newest.occupations;
      bands.psi = space->rotate(products);
    }
  }
  return next;
}

Document SolutionHistory::stored(const BandEngine& engine) const {
  Document all = Document::array();
  for (const Solution& step : steps_) {
    Document& own = all.emplace_back(Document{{"lattice", bytes_of_matrix(step.structure.lattice)},
                                              {"fractional", bytes_of_matrix(step.structure.fractional)},
                                              {"change", bytes_of_matrix(step.change)},
                                              {"meshes", bytes_of_matrix(step.meshes)},
                                              {"bonding", bytes_of_matrix(step.bonding)},
                                              {"error", step.error},
                                              {"needs_dense_mesh", step.needs_dense_mesh}});
    for (const auto& point : step.points) {
      Document& at_k = own["points"].emplace_back(Document{{"k", bytes_of_matrix(point->waves.k)}});
      for (const Bands& bands : point->spins) {
        at_k["spins"].push_back({{"count", bands.count},
                                 {"occupations", bytes_of_matrix(bands.occupations)},
                                 {"orbitals", stored_block(*bare_space(*point, engine), *bands.psi)}});
      }
    }
  }
  return all;
}

void SolutionHistory::restore(const Document& stored, const Structure& model, const Method& method,
                              const BandEngine& engine) {
  clear();
  for (const Document& own : stored) {
    Solution& step = steps_.emplace_back(Solution{model});
    fill_matrix(step.structure.lattice, own.at("lattice"));
    fill_matrix(step.structure.fractional, own.at("fractional"));
    fill_matrix(step.change, own.at("change"));
    fill_vector(step.meshes, own.at("meshes"));
    const Mat3 lattice = Cell(step.structure, step.change, method).lattice();
    step.density_waves.emplace(lattice, Vec3::Zero(), 4 * method.cutoff);
    step.bonding.resize(step.density_waves->size(), method.spins);
    fill_matrix(step.bonding, own.at("bonding"));
    step.error = own.at("error");
    step.needs_dense_mesh = own.at("needs_dense_mesh");
    for (const Document& at_k : own.at("points")) {
      Vec3 k;
      fill_matrix(k, at_k.at("k"));
      KPoint& point = *step.points.emplace_back(std::make_unique<KPoint>(KPoint{{lattice, k, method.cutoff}}));
      for (const Document& spin : at_k.at("spins")) {
        Bands& bands = point.spins.emplace_back();
        bands.count = spin.at("count");
        fill_vector(bands.occupations, spin.at("occupations"));
        bands.psi = restored_block(*bare_space(point, engine), point.waves.size(), spin.at("orbitals"));
      }
    }
  }
}

}  // namespace druse
