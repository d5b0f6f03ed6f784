#include "engines/learned/nep_tables.hpp"

#include <algorithm>
#include <utility>

namespace druse {
namespace {

/// Column after column.
template <class T>
AlignedVector<T> padded_copy(const Eigen::MatrixXd& matrix, int columns) {
  const std::size_t stride = padded(static_cast<int>(matrix.rows()));
  AlignedVector<T> values(stride * columns);
  for (int column = 0; column < matrix.cols(); ++column) {
    for (int row = 0; row < matrix.rows(); ++row) values[column * stride + row] = static_cast<T>(matrix(row, column));
  }
  return values;
}

Eigen::MatrixXd side_by_side(const NepModel& model, int type, Eigen::MatrixXd NepPair::* part) {
  const auto width = (model.pairs[0].*part).cols();
  Eigen::MatrixXd all((model.pairs[0].*part).rows(), width * model.types());
  for (int other = 0; other < model.types(); ++other)
    all.middleCols(other * width, width) = model.pair(type, other).*part;
  return all;
}

}  // namespace

template <class T>
LinearMap<T>::LinearMap(const Eigen::MatrixXd& matrix)
    : inputs(static_cast<int>(matrix.cols())),
      outputs(static_cast<int>(matrix.rows())),
      forward(padded_copy<T>(matrix, padded(inputs))),
      backward(padded_copy<T>(matrix.transpose(), padded(outputs))) {}

template <class T>
CentreTables<T>::CentreTables(const NepModel& model, int type)
    : radial(side_by_side(model, type, &NepPair::radial)), angular(side_by_side(model, type, &NepPair::angular)) {
  if (model.networks.empty()) return;
  const NepNetwork& network = model.networks[type];
  for (const NepLayer& layer : network.layers)
    layers.push_back({LinearMap<T>(layer.weights), padded_copy<T>(layer.bias, 1), layer.activation});
  output = padded_copy<T>(network.output, 1);
  linear = padded_copy<T>(network.linear, 1);
  linear.resize(padded(model.descriptors()));
}

NepTables::NepTables(NepModel given) : model(std::move(given)) {
  for (const Invariant& invariant : model.invariants) top_l = std::max(top_l, invariant.l);
  for (int type = 0; type < model.types(); ++type) {
    std::get<0>(by_precision).emplace_back(model, type);
    std::get<1>(by_precision).emplace_back(model, type);
  }
}

}  // namespace druse
