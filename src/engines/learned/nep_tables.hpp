#pragma once

#include <tuple>

#include "base/simd.hpp"
#include "engines/learned/nep_model.hpp"

namespace druse {

/// A matrix and its transpose, padded with zeros for the kernels.
template <class T>
struct LinearMap {
  int inputs = 0, outputs = 0;
  AlignedVector<T> forward;   ///< [input][output]
  AlignedVector<T> backward;  ///< [output][input]

  LinearMap() = default;
  explicit LinearMap(const Eigen::MatrixXd& matrix);
};

/// The model of one type of centre, in one precision.
template <class T>
struct CentreTables {
  struct Layer {
    LinearMap<T> map;
    AlignedVector<T> bias;
    NepLayer::Activation activation;
  };

  LinearMap<T> radial, angular;  ///< from [neighbour's type][k] to n
  std::vector<Layer> layers;
  AlignedVector<T> output, linear;

  CentreTables(const NepModel& model, int type);
};

/// A model, laid out for the kernels.
struct NepTables {
  NepModel model;
  int top_l = 0;
  std::tuple<std::vector<CentreTables<float>>, std::vector<CentreTables<double>>> by_precision;

  explicit NepTables(NepModel given);

  template <class T>
  [[nodiscard]] const CentreTables<T>& of(int type) const {
    return std::get<std::vector<CentreTables<T>>>(by_precision)[type];
  }
};

}  // namespace druse
