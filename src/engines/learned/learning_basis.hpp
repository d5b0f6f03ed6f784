#pragma once

#include "crystal/composition.hpp"
#include "engines/learned/nep_model.hpp"

namespace druse {

/// What is known of a solid before anything has been computed.
struct Expectation {
  Composition composition;
  double volume_per_atom;
  Eigen::MatrixXd least_distances;  ///< between elements, in a random structure
};

/// A descriptor that suits any solid of this density, without a network or a core. Its angular channels are random,
/// smooth functions of the distance and the element: a sketch of the whole power spectrum, whose length would grow as
/// the square of the elements.
NepModel learning_basis(const Expectation& expected);

/// The repulsion that holds atoms apart until more is known.
CoreRepulsion expected_core(const Expectation& expected, int centre, int neighbour);

}  // namespace druse
