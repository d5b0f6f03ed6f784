#pragma once

#include <mutex>
#include <span>
#include <tuple>

#include "base/algebra.hpp"

// What a band engine reads and writes in real space. Point (x, y, z) is at (x * size.y + y) * size.z + z.
namespace druse {

class LocalPotential {
 public:
  LocalPotential(const IntVec3& size, const Eigen::ArrayXd& values)
      : size_(size), scaled_((values / size.prod()).cast<float>(), values / size.prod()) {}

  [[nodiscard]] const IntVec3& size() const { return size_; }

  /// Divided by the number of points, which normalises the two transforms around it.
  template <class T>
  [[nodiscard]] const T* scaled() const {
    return std::get<Eigen::ArrayX<T>>(scaled_).data();
  }

 private:
  IntVec3 size_;
  std::tuple<Eigen::ArrayXf, Eigen::ArrayXd> scaled_;
};

/// A sum that is the same to the last bit in whatever order threads add to it.
class DensitySum {
 public:
  /// No point may exceed `bound`.
  DensitySum(const IntVec3& size, double bound)
      : size_(size), shifter_(3 * std::exp2(std::ceil(std::log2(bound)))), values_(Eigen::ArrayXd::Zero(size.prod())) {}

  [[nodiscard]] const IntVec3& size() const { return size_; }
  [[nodiscard]] const Eigen::ArrayXd& values() const { return values_; }

  /// Parts are rounded to a common last place, which makes the additions exact.
  template <class Part>
  void add(const Eigen::ArrayBase<Part>& part) {
    const std::scoped_lock lock(mutex_);
    values_ += (part.template cast<double>() + shifter_) - shifter_;
  }

 private:
  IntVec3 size_;
  double shifter_;
  Eigen::ArrayXd values_;
  std::mutex mutex_;
};

}  // namespace druse
