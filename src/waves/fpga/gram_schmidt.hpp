#pragma once

#include <Eigen/Core>

#include "waves/fpga/board.hpp"

namespace druse::fpga {

/// Makes the columns orthonormal, in order, on a chip that holds the Gram-Schmidt logic. The chip does all the sums
/// over a column, and the host one square root for each. Throws if they are not independent.
Eigen::MatrixXf gram_schmidt(Seat& seat, const Eigen::MatrixXf& columns);

}  // namespace druse::fpga
