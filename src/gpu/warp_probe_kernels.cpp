#include "gpu/kernel.hpp"
#include "gpu/warp_probe.hpp"

namespace druse::gpu::DRUSE_BACK_END {

template <int Width>
DRUSE_DEVICE void run(const WarpProbe& job, Warp<Width>& warp) {
  const int own = warp.index() * Width + warp.lane();
  const double value = job.values[own];
  const Votes<Width> votes = warp.ballot(value > 0);
  job.results[own] = {warp.shuffle(value, job.sources[own]),
                      warp.shuffle_xor(value, Width - 1),
                      warp.sum(value),
                      warp.reduce(value, [](double a, double b) { return a > b ? a : b; }),
                      warp.template sum<1, 8>(value),
                      warp.template sum<8>(value),
                      votes.count(),
                      votes.before(warp.lane()),
                      votes.has(job.sources[own]) ? 1 : 0};
}

}  // namespace druse::gpu::DRUSE_BACK_END

DRUSE_KERNEL(WarpProbe)
