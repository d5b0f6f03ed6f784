#pragma once

#include "engines/dft/density_basis.hpp"

namespace druse {

/// Averages fields over a space group, in reciprocal space, where no grid needs to fit its translations:
/// f(R x + t) = f(x) means that f(R^T m) = f(m) exp(2 pi i m.t).
class FieldSymmetry {
 public:
  FieldSymmetry(const PlaneWaves& waves, std::span<const Operation> operations);

  void symmetrise(Field& field) const;

 private:
  struct Image {
    int wave;
    bool is_opposite;  ///< the wave that is listed is -R^T m
    Complex phase;
  };

  int rotations_ = 0;
  std::vector<Image> images_;  ///< [star][rotation]
  std::vector<int> extinct_;
};

}  // namespace druse
