#include "waves/fpga/gram_schmidt.hpp"

#include "base/error.hpp"
#include "base/simd.hpp"

namespace druse::fpga {
namespace {

constexpr Address burst = beats_in_a_burst;
constexpr int floats_in_a_burst = burst * floats_in_a_beat;
constexpr Address most_factors = 4096;  // beats

/// The words of the logic's command.
struct Sums {
  std::uint32_t is_overlap;
  Address factors, factor_bursts, source, terms, term_stride, results, result_step, target;

  void run_on(Seat& seat) const {
    seat.run(std::array{is_overlap, factors, factor_bursts, source, terms, term_stride, results, result_step, target});
  }
};

}  // namespace

Eigen::MatrixXf gram_schmidt(Seat& seat, const Eigen::MatrixXf& columns) {
  const auto count = static_cast<Address>(columns.cols());
  Eigen::MatrixXf stored = Eigen::MatrixXf::Zero(padded(static_cast<int>(columns.rows()), floats_in_a_burst), count);
  stored.topRows(columns.rows()) = columns;
  const auto length = static_cast<Address>(stored.rows() / floats_in_a_beat);
  if (count > most_factors || (std::size_t{length} + burst) * count > beats_in_memory)
    fail("the FPGA's Gram-Schmidt takes up to {} bands, in up to 1 GiB", most_factors);
  const Address scratch = length * count;
  seat.write(0, {stored.data(), static_cast<std::size_t>(stored.size())});

  for (Address j = 0; j < count; ++j) {
    // c_i = <q_i|v> for the columns before it, and then <v|v>.
    const Address own = j * length;
    Eigen::VectorXd overlaps = Eigen::VectorXd::Zero(j + 1);
    for (Address first = 0; first < length; first += most_factors) {
      const Address bursts = std::min(most_factors, length - first) / burst;
      Sums{1, own + first, bursts, first, bursts, burst, j + 1, length, scratch}.run_on(seat);
      const std::vector<float> parts = seat.read(scratch, std::size_t{j + 1} * floats_in_a_burst);
      overlaps += Eigen::MatrixXf::Map(parts.data(), floats_in_a_burst, j + 1).cast<double>().colwise().sum();
    }
    // q_j = (v - sum c_i q_i) / sqrt(<v|v> - sum c_i^2)
    const double left = overlaps[j] - overlaps.head(j).squaredNorm();
    if (!(left > 1e-6 * overlaps[j])) fail("the orbitals are not independent");
    overlaps[j] = -1;
    const Address factor_bursts = j / burst + 1;
    std::vector<float> factors(std::size_t{factor_bursts} * floats_in_a_burst);
    for (Address i = 0; i < floats_in_a_beat * (j + 1); ++i)
      factors[i] = static_cast<float>(-overlaps[i / floats_in_a_beat] / std::sqrt(left));
    seat.write(scratch, factors);
    Sums{0, scratch, factor_bursts, 0, j + 1, length, length / burst, burst, own}.run_on(seat);
  }
  return Eigen::MatrixXf::Map(seat.read(0, stored.size()).data(), stored.rows(), count).topRows(columns.rows());
}

}  // namespace druse::fpga
