#include "random_nep.hpp"

#include <fmt/ranges.h>

#include <algorithm>

#include "base/random.hpp"

namespace druse::test {

std::string RandomNep::text(bool is_versioned) const {
  constexpr int neurons = 19;
  constexpr int pairs = 9;
  const auto invariants = l_max[0] + std::count_if(l_max.begin() + 1, l_max.end(), [](int flag) { return flag > 0; });
  const auto inputs = 4 + 3 * invariants;
  Random random(7);
  const auto draw = [&](long count, double low, double high) {
    std::vector<double> values(count);
    for (double& value : values) value = random.uniform(low, high);
    return values;
  };
  const long network = (inputs + 1) * neurons + (second_layer > 0 ? (neurons + 2) * second_layer : neurons);
  std::vector<double> parameters = draw(3 * network + 1, -0.6, 0.6);
  for (const int count : {4 * 7, 3 * 6}) {
    const auto by_pair = draw(static_cast<long>(count) * pairs, -0.7, 0.7);
    for (int i = 0; i < count * pairs; ++i)
      parameters.push_back(by_pair[is_versioned ? i : i % pairs * count + i / pairs]);
  }
  const auto scalers = draw(inputs, 0.2, 1);
  std::vector<double> screening;
  for (int pair = 0; pair < 6 && zbl == "0 0"; ++pair) {
    screening.insert(screening.end(), {random.uniform(0.5, 1), random.uniform(2, 2.8)});
    std::ranges::copy(draw(8, 0.2, 1), std::back_inserter(screening));
  }

  const std::string header =
      fmt::format("{}cutoff {} 100 80\nn_max 3 2\nbasis_size 6 5\nl_max {}\nANN {} {}\n",
                  zbl.empty() ? "" : "zbl " + zbl + "\n", cutoffs, fmt::join(l_max, " "), neurons, second_layer);
  const auto block = [&](const char* name, const std::vector<double>& values) {
    if (values.empty()) return std::string();
    return is_versioned ? fmt::format("@ {} {}  # a comment\n{:.7e}\n\n", name, values.size(), fmt::join(values, " "))
                        : fmt::format("{:15.7e}\n", fmt::join(values, "\n"));
  };
  const std::string numbers =
      block("parameters", parameters) + block("q_scaler", scalers) + block("zbl_parameters", screening);
  return is_versioned
             ? "nep 3 Si O Mg\nformat_version 1\nmodel nep\n" + header + numbers + "energy_reference -1 -2 -3\n"
             : fmt::format("nep4{} 3 Si O Mg\n", zbl.empty() ? "" : "_zbl") + header + numbers;
}

}  // namespace druse::test
