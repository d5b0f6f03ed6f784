#pragma once

#include <string>
#include <vector>

namespace druse::test {

/// A NEP model for Si, O and Mg with random parameters, which are the same in both layouts.
struct RandomNep {
  std::string zbl = "1 2";  ///< or empty
  std::string cutoffs = "5.5 4.5";
  std::vector<int> l_max = {4, 2, 1};
  int second_layer = 0;

  [[nodiscard]] std::string as_nep4() const { return text(false); }

  /// Its reference energies are -1, -2 and -3 eV.
  [[nodiscard]] std::string as_version_1() const { return text(true); }

 private:
  [[nodiscard]] std::string text(bool is_versioned) const;
};

}  // namespace druse::test
