#include "engines/classical/pair_split.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "base/units.hpp"

namespace druse {
namespace {

struct SplitAccuracy {
  double ewald_depth;            ///< both halves of Ewald's sum end where their Gaussians have fallen to exp(-depth^2)
  double alpha_times_spacing;    ///< of the mesh
  double neglected_pair_energy;  ///< eV
};
constexpr SplitAccuracy full{3.9, 0.39, 1e-8};
constexpr SplitAccuracy rough{2.8, 0.55, 3e-4};

/// Ranges come in steps of this ratio, so that few sets of tables serve all cells.
constexpr double range_step = 1.07;

double wall_top(const PairTerms& terms, double charge_product) {
  const auto rises = [&](double r) { return terms.at(r).slope > charge_product / (r * r); };
  double r = least_core_radius;
  while (r < 3 && rises(r)) r += 0.005;
  return r < 3 ? r : least_core_radius;
}

/// The distance beyond which only the r^-6 terms matter.
double steep_range(const PairModel& model, double neglected) {
  double range = model.cutoff;
  const auto is_negligible = [&](const PairTerms& terms) {
    return std::abs(terms.steep_part(range - 0.05).energy) < neglected;
  };
  while (range > 3 && std::ranges::all_of(model.terms, is_negligible)) range -= 0.05;
  return range;
}

template <class T>
void add_tables(const PairModel& model, int pair, double join, PairSplit& split) {
  const PairTerms& terms = model.terms[pair];
  const Tail& tail = split.tails[pair];
  const double shift = model.shift ? terms.at(model.cutoff).energy : 0;
  // What is neglected beyond the join is taken off, so that the energy does not jump there.
  const double offset =
      shift + tail.tangent_at_zero() + (join < model.cutoff && split.is_rough ? terms.steep_part(join).energy : 0);
  const double tangent_slope = tail.tangent_slope();
  const auto short_range = [&](double r) {
    return terms.at(r) + EnergyAndSlope{-offset - tangent_slope * r * r, -2 * tangent_slope * r};
  };
  const double charges = model.charge_product(pair);
  const auto coulomb = [&](double r) {
    if (charges == 0) return EnergyAndSlope{0, 0};
    const double screened = std::erfc(split.alpha * r) / r;
    const double gaussian = 2 * std::numbers::inv_sqrtpi * split.alpha * std::exp(-square(split.alpha * r));
    return EnergyAndSlope{charges * (screened - split.coulomb_shift), -charges * (screened + gaussian) / r};
  };
  auto& tables = std::get<PairSplit::Tables<T>>(split.tables);
  tables.resize(model.terms.size());
  if (join == split.near_range) {
    tables[pair].emplace_back([&](double r) { return short_range(r) + coulomb(r); }, join);
  } else {
    tables[pair].emplace_back(short_range, join);
    tables[pair].emplace_back(coulomb, split.near_range);
  }
}

PairSplit make_split(const PairModel& model, bool is_rough, double range) {
  // A range near the cut-off becomes the cut-off, which saves the far pairs or a second table.
  if (range < 1.2 * model.cutoff && range * (is_rough ? 1 : 1.15) >= model.cutoff) range = model.cutoff;
  const double join = std::min(range, model.cutoff);
  const SplitAccuracy& accuracy = is_rough ? rough : full;
  const double alpha = accuracy.ewald_depth / range;
  PairSplit split{is_rough,
                  range,
                  alpha,
                  2 * accuracy.ewald_depth * alpha,
                  accuracy.alpha_times_spacing / alpha,
                  std::erfc(accuracy.ewald_depth) / range,
                  {},
                  {}};
  const auto types = std::ssize(model.elements);
  for (int pair = 0; pair < types * types; ++pair) {
    const PairTerms& terms = model.terms[pair];
    split.tails.push_back(join < model.cutoff
                              ? Tail{terms.c6, model.shift ? terms.at(model.cutoff).energy : 0, join, model.cutoff}
                              : Tail{});
    if (pair / types <= pair % types) (is_rough ? add_tables<float> : add_tables<double>)(model, pair, join, split);
  }
  return split;
}

}  // namespace

bool PairModel::has_charges() const {
  return std::ranges::any_of(charges, [](double charge) { return charge != 0; });
}

double PairModel::charge_product(int pair) const {
  return units::coulomb * charges[pair / charges.size()] * charges[pair % charges.size()];
}

PairSplits::PairSplits(PairModel model)
    : model_(std::move(model)),
      steep_ranges_{steep_range(model_, full.neglected_pair_energy), steep_range(model_, rough.neglected_pair_energy)} {
  for (int pair = 0; pair < std::ssize(model_.terms); ++pair)
    core_radii_.push_back(wall_top(model_.terms[pair], model_.charge_product(pair)));
}

const PairSplit& PairSplits::get(bool is_rough, double screening_length) {
  const double least = steep_ranges_[is_rough ? 1 : 0];
  const double wanted =
      model_.has_charges() ? std::clamp((is_rough ? rough : full).ewald_depth * screening_length, least, 200.0) : least;
  const std::pair key(is_rough, static_cast<int>(std::lround(std::log(wanted / least) / std::log(range_step))));
  const std::scoped_lock lock(mutex_);
  if (!splits_.contains(key))
    splits_.emplace(key, make_split(model_, is_rough, least * std::pow(range_step, key.second)));
  return splits_.at(key);
}

}  // namespace druse
