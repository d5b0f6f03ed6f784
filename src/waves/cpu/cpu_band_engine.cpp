#include "waves/cpu/cpu_band_space.hpp"
#include "waves/dense_algebra.hpp"
#include "waves/real_transform.hpp"

namespace druse {
namespace {

class CpuBandEngine final : public BandEngine {
 public:
  explicit CpuBandEngine(Team& team) : team_(team) { prepare_blas(); }

  [[nodiscard]] bool supports(Precision /*precision*/) const override { return true; }
  [[nodiscard]] IntVec3 grid_from(const IntVec3& least) const override { return least.unaryExpr(&smooth_size); }
  [[nodiscard]] int band_multiple() const override { return lane_multiple; }

  [[nodiscard]] std::unique_ptr<BandSpace> space(const PlaneWaves& waves, std::span<const ProjectorSet> projectors,
                                                 Precision precision) const override {
    if (precision == Precision::single) return std::make_unique<CpuBandSpace<float>>(waves, projectors, team_);
    return std::make_unique<CpuBandSpace<double>>(waves, projectors, team_);
  }

 private:
  Team& team_;
};

}  // namespace

std::unique_ptr<BandEngine> cpu_band_engine(Team& team) { return std::make_unique<CpuBandEngine>(team); }

}  // namespace druse
