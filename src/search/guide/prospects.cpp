#include "search/guide/prospects.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <utility>

#include "crystal/wyckoff.hpp"

namespace druse {
namespace {

/// In doubt, the model's deviations count as this many times too small, and a niche without samples adds its own.
constexpr double doubt = 2;
constexpr double doubt_of_a_niche = 0.2;  // eV/atom

/// What comes this near the lowest, in eV/atom, is a gain too.
constexpr double near_miss = 0.015;

/// A sample stands for a minimum if it is above it by less than this, in eV/atom, and a share of the height of both.
constexpr double slack_of_sample = 0.006;
constexpr double slack_for_height = 0.3;

// A minimum of which the model knows nothing is taken to be like the earlier ones of which it knew little. In eV/atom:
constexpr double first_usual_height = 0.45;
constexpr double spread_of_heights = 0.35;
constexpr double great_uncertainty = 0.15;

double usual_height_among(std::span<const Record> samples) {
  const double lowest = samples.empty() ? 0 : std::ranges::min_element(samples, {}, &Record::enthalpy)->enthalpy;
  double count = 2;
  double total = count * first_usual_height;
  for (const Record& sample : samples) {
    if (sample.uncertainty.value_or(0) < great_uncertainty) continue;
    total += std::min(sample.enthalpy - lowest, 4 * first_usual_height);
    ++count;
  }
  return total / count;
}

/// The mean of max(0, near_miss - height), for a height above the lowest that is normally distributed.
double expected_gain(double predicted_height, double variance, double usual_height) {
  const double trust = square(spread_of_heights) / (square(spread_of_heights) + variance);
  const double deviation = std::sqrt(trust * variance) + 1e-3;
  const double z = (near_miss - std::lerp(usual_height, predicted_height, trust)) / deviation;
  return deviation *
         (z * std::erfc(-z / std::numbers::sqrt2) / 2 + std::exp(-z * z / 2) / std::sqrt(2 * std::numbers::pi));
}

}  // namespace

double cost_of_sampling(const Structure& structure, int space_group) {
  return (structure.size() + 4) / std::sqrt(PrimitiveGroup::get(space_group).order());
}

Prospects::Prospects(std::vector<Record> minima, Eigen::MatrixXd covariance, double noise,
                     std::span<const Record> samples, std::span<const double> fitted)
    : minima_(std::move(minima)), covariance_(std::move(covariance)), noise_(noise), misfits_(minima_.size()) {
  if (minima_.empty()) return;
  for (const Record& sample : samples) {
    if (sample.predicted) ++sampled_in_niche_[niche_of(sample.structure)];
  }
  usual_height_ = usual_height_among(samples);
  lowest_ = fitted.empty() ? minima_[0].enthalpy : std::ranges::min(fitted);
  for (std::size_t i = 0; i < minima_.size(); ++i) {
    Record& minimum = minima_[i];
    minimum.predicted = minimum.enthalpy;
    minimum.uncertainty = std::sqrt(std::max(0.0, covariance_(static_cast<long>(i), static_cast<long>(i))));
    double nearest = slack_of_sample + slack_for_height * std::max(0.0, minimum.enthalpy - lowest_);
    for (std::size_t s = 0; s < samples.size(); ++s) {
      const double above = std::abs(fitted[s] - minimum.enthalpy);
      if (above > nearest || distance(samples[s].fingerprint, minimum.fingerprint) > basin_distance) continue;
      nearest = above;
      misfits_[i] = samples[s].enthalpy - fitted[s];
    }
  }
}

std::vector<Record> Prospects::worth_sampling(int count) const {
  Eigen::MatrixXd covariance = covariance_;
  std::map<Niche, int> sampled = sampled_in_niche_;
  std::vector<Niche> niches(minima_.size());
  std::ranges::transform(minima_, niches.begin(), [](const Record& minimum) { return niche_of(minimum.structure); });
  std::vector<Record> chosen;
  std::vector<bool> is_out(minima_.size());
  for (std::size_t i = 0; i < minima_.size(); ++i) is_out[i] = misfits_[i].has_value();
  while (std::ssize(chosen) < count) {
    const bool is_in_doubt = chosen.size() % 2 == 1;
    std::pair<double, int> best{std::numeric_limits<double>::infinity(), -1};
    for (int i = 0; i < std::ssize(minima_); ++i) {
      if (is_out[i]) continue;
      const double novelty = is_in_doubt ? 1 / square(1.0 + sampled[niches[i]]) : 1;
      double variance = std::max(0.0, covariance(i, i));
      if (is_in_doubt) variance = square(doubt) * variance + novelty * square(doubt_of_a_niche);
      const double gain = novelty * expected_gain(minima_[i].enthalpy - lowest_, variance, usual_height_);
      best = std::min(best, {-gain / cost_of_sampling(minima_[i].structure, minima_[i].space_group), i});
    }
    const int next = best.second;
    if (next < 0) break;
    chosen.push_back(minima_[next]);
    ++sampled[niches[next]];
    for (std::size_t i = 0; i < minima_.size(); ++i)
      is_out[i] = is_out[i] || distance(minima_[i].fingerprint, chosen.back().fingerprint) < basin_distance;
    const Eigen::VectorXd shared =
        covariance.col(next) / std::sqrt(std::max(0.0, covariance(next, next)) + square(noise_));
    covariance -= shared * shared.transpose();
  }
  return chosen;
}

std::vector<Record> Prospects::lowest(int count) const {
  std::vector<Record> all = minima_;
  // A misfit is part noise in the sample, and part stiffness in the model.
  for (std::size_t i = 0; i < all.size(); ++i)
    all[i].enthalpy += misfits_[i].value_or(2 * all[i].uncertainty.value_or(0)) / 2;
  std::ranges::stable_sort(all, {}, &Record::enthalpy);
  std::vector<Record> distinct;
  for (Record& record : all) {
    const auto is_same = [&](const Record& other) {
      return distance(other.fingerprint, record.fingerprint) < basin_distance;
    };
    if (std::ssize(distinct) < count && std::ranges::none_of(distinct, is_same)) distinct.push_back(std::move(record));
  }
  return distinct;
}

}  // namespace druse
