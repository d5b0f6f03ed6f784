#pragma once

#include <Eigen/Core>
#include <array>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

struct xc_func_type;  // NOLINT(readability-identifier-naming): libxc's name

namespace druse {

enum class Functional : std::uint8_t { lda, pbe, pbesol };

inline constexpr std::array<std::string_view, 3> functional_names = {"lda", "pbe", "pbesol"};

inline std::string_view name_of(Functional functional) { return functional_names[static_cast<int>(functional)]; }

/// Exchange and correlation at points, by libxc, in atomic units. Several threads may use it at once.
class XcKernel {
 public:
  /// Each has a column for each point. With spin, the densities are up and down, and the products of their gradients
  /// (sigma) are up.up, up.down and down.down.
  struct Values {
    Eigen::ArrayXd energy;  ///< for each volume
    Eigen::ArrayXXd by_density;
    Eigen::ArrayXXd by_sigma;
  };

  XcKernel(Functional functional, int spins);

  [[nodiscard]] bool uses_gradient() const { return uses_gradient_; }
  [[nodiscard]] Values at(const Eigen::ArrayXXd& density, const Eigen::ArrayXXd& sigma) const;

 private:
  bool uses_gradient_;
  std::vector<std::shared_ptr<xc_func_type>> parts_;
};

}  // namespace druse
