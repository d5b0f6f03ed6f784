#pragma once

#include "base/settings.hpp"

namespace druse {

struct PseudoSettings {
  std::string element;
  std::string xc = "pbe";
  std::string set = "standard";
  std::string recipe;

  void declare(Settings& settings);
};

struct MadePseudo {
  std::string upf;
  Document description;  ///< as `--json` prints it
};

MadePseudo make_pseudo(const PseudoSettings& settings);

}  // namespace druse
