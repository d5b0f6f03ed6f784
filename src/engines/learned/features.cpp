#include "engines/learned/features.hpp"

#include <cmath>
#include <utility>

namespace druse {

Example::Example(Environments given, Eigen::VectorXd observed, double enthalpy_per_atom, const NepModel& basis)
    : environments(std::move(given)), values(std::move(observed)), enthalpy(enthalpy_per_atom) {
  const long length = basis.descriptors();
  linear.setZero(basis.types() * length, values.size());
  const std::vector<Eigen::MatrixXd> each_component(basis.types(), Eigen::MatrixXd::Identity(length, length));
  environments.differentiate(each_component, [&](const Environment& around, const Eigen::MatrixXd& derivatives) {
    linear.col(0).segment(around.type * length, length) += around.share * around.descriptor;
    linear.block(around.type * length, 1, length, derivatives.cols()) += derivatives;
  });
}

Features::Features(std::shared_ptr<const NepTables> basis, std::span<const Example> examples,
                   std::span<const double> importance)
    : basis_(std::move(basis)) {
  const NepModel& model = basis_->model;
  std::vector<int> parts(model.invariants.size() + 1, model.angular_channels());
  parts[0] = model.radial_channels();
  first_likeness_ = {first_linear(model.types())};
  for (int type = 0; type < model.types(); ++type) {
    std::vector<double> descriptors;
    std::vector<double> weights;
    for (std::size_t i = 0; i < examples.size(); ++i) {
      for (const Environment& around : examples[i].environments.all()) {
        if (around.type != type) continue;
        descriptors.insert(descriptors.end(), around.descriptor.begin(), around.descriptor.end());
        weights.push_back(importance[i] * std::sqrt(around.share));
      }
    }
    const Landmarks& own = landmarks_.emplace_back(
        Eigen::Map<Eigen::MatrixXd>(descriptors.data(), model.descriptors(), std::ssize(weights)),
        Eigen::Map<Eigen::VectorXd>(weights.data(), std::ssize(weights)), parts);
    projections_.push_back(own.projection);
    first_likeness_.push_back(first_likeness_.back() + own.centres.rows());
  }
}

std::vector<Regression::Group> Features::priors() const {
  const NepModel& model = basis_->model;
  // Sizes are in eV. The pair terms have their own, and the rest count by how much they vary.
  const Regression::Group offsets{{{constant, Eigen::Vector2d(1e-4, 1)}}, 1, true};
  Regression::Group likeness{{}, 0.5};
  Regression::Group pairs{{}, 0.5};
  Regression::Group angles{{}, 0.3};
  for (int type = 0; type < model.types(); ++type) {
    const int radial = model.radial_channels();
    likeness.blocks.push_back({first_likeness_[type], landmarks_[type].kernel});
    pairs.blocks.push_back({first_linear(type), Eigen::VectorXd::Ones(radial)});
    angles.blocks.push_back(
        {first_linear(type) + radial, landmarks_[type].spreads.tail(model.descriptors() - radial).cwiseAbs2()});
  }
  return {offsets, likeness, pairs, angles};
}

Eigen::VectorXd Features::of_energy(const Environments& environments, double* unexplained) const {
  Eigen::VectorXd features = Eigen::VectorXd::Unit(size(), constant);
  double variance = 0;
  for (const auto& [type, share, descriptor] : environments.all()) {
    const Landmarks& own = landmarks_[type];
    const Eigen::VectorXd likeness = own.likeness_at(own.place_of(descriptor));
    features.segment(first_linear(type), descriptor.size()) += share * descriptor;
    features.segment(first_likeness_[type], likeness.size()) += share * likeness;
    if (unexplained != nullptr) variance += square(share) * own.unexplained(likeness);
  }
  if (unexplained != nullptr) *unexplained = std::sqrt(variance);
  return features;
}

Eigen::MatrixXd Features::of(const Example& example) const {
  const Environments& environments = example.environments;
  Eigen::MatrixXd features = Eigen::MatrixXd::Zero(size(), example.values.size());
  features.middleRows(first_linear(0), example.linear.rows()) = example.linear;
  features.col(0) = of_energy(environments);
  features(basis_pressure, 1 + environments.forces()) = 1;
  environments.differentiate(projections_, [&](const Environment& around, const Eigen::MatrixXd& derivatives) {
    const Landmarks& own = landmarks_[around.type];
    const Eigen::VectorXd place = own.place_of(around.descriptor);
    const Eigen::MatrixXd slopes = own.likeness_at(place).asDiagonal() * (own.centres.rowwise() - place.transpose());
    features.block(first_likeness_[around.type], 1, slopes.rows(), derivatives.cols()) +=
        matrix_product(slopes, derivatives);
  });
  return features;
}

std::vector<NepNetwork> Features::networks(const Eigen::VectorXd& weights) const {
  std::vector<NepNetwork> all;
  all.reserve(landmarks_.size());
  for (int type = 0; type < std::ssize(landmarks_); ++type) {
    all.push_back({landmarks_[type].as_layers(),
                   weights.segment(first_likeness_[type], landmarks_[type].centres.rows()),
                   weights.segment(first_linear(type), basis_->model.descriptors()), weights[constant]});
  }
  return all;
}

}  // namespace druse
