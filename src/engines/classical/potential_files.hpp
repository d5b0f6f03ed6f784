#pragma once

#include <map>
#include <string>
#include <vector>

#include "engines/classical/eam.hpp"
#include "engines/classical/stillinger_weber.hpp"
#include "engines/classical/tersoff.hpp"

// Readers of LAMMPS's potential files. Each keeps only the elements asked for, and refuses a file that lacks one.
namespace druse {

struct PotentialFile {
  std::string name;
  std::string text;

  /// eV for each of the file's energy units, from the UNITS: tag of its first line.
  [[nodiscard]] double energy_unit() const;
};

/// The elements wanted, and what the file calls those that it does not know by their symbols.
struct WantedElements {
  std::vector<Element> elements;
  std::map<Element, std::string> labels;

  /// For each element, its place among the names of a file.
  [[nodiscard]] std::vector<int> find_among(const std::vector<std::string>& names, const std::string& file_name) const;
};

/// One setfl or Finnis-Sinclair file, or a funcfl file for each element. The layout is told from the content.
EamTables read_eam(const std::vector<PotentialFile>& files, const WantedElements& wanted);

TripletTable<TersoffEntry> read_tersoff(const PotentialFile& file, const WantedElements& wanted);
TripletTable<StillingerWeberEntry> read_stillinger_weber(const PotentialFile& file, const WantedElements& wanted);

}  // namespace druse
