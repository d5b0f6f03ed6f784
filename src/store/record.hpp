#pragma once

#include <cstdint>
#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "base/document.hpp"
#include "crystal/fingerprint.hpp"
#include "engines/observation.hpp"

namespace druse {

using RecordId = std::int64_t;

/// How far a candidate's relaxation went.
enum class Status : std::uint8_t {
  relaxed,    ///< converged at full accuracy; only these are ranked
  rough,      ///< at rest, but too high to be worth finishing; it may still be a parent
  abandoned,  ///< given up on the way down
  sampled,    ///< evaluated once, for a model to learn from
  failed,     ///< it has no structure; the note says why
};

std::string_view name_of(Status status);
Status status_named(std::string_view name);

/// Each a Zstandard frame, by name.
using CompressedFiles = std::map<std::string, std::vector<std::uint8_t>>;

/// One candidate of a search.
struct Record {
  RecordId id = 0;  ///< from 1, in the order of storing
  int stage = 1;
  std::string job;  ///< empty for the search's own candidates; else names a final check or a later stage's relaxation
  std::int64_t plan = 0;  ///< of the search's own candidates: from 1, in the order of planning
  std::int64_t generation = 0;
  std::string origin;  ///< the operator
  std::vector<RecordId> parents;
  int units = 0;        ///< of the cell in which it was made, as in Blocks
  int start_group = 0;  ///< in which a random candidate was generated

  Status status = Status::failed;
  std::string note;
  double enthalpy = 0;  ///< eV for each atom
  int space_group = 0;
  int evaluations = 0;
  Structure structure;
  std::vector<std::uint8_t> reversed_spins;  ///< for each atom; empty if all moments start parallel
  Fingerprint fingerprint;

  /// A guide's enthalpy for it beforehand, and the standard deviation of that.
  std::optional<double> predicted, uncertainty;

  std::optional<double> band_gap;  ///< eV, where the engine tells it

  bool is_ranked = false;  ///< relaxed, and neither a duplicate nor a saddle point
  RecordId duplicate_of = 0;
  RecordId falls_to = 0;  ///< a saddle point: the lower structure that it became when shaken

  CompressedFiles files;  ///< of an outside code, on their way into the store; Store::files_of() reads them
};

struct JobEvaluation {
  std::string job;
  int stage = 1;
  Observation seen;
};

/// The portable bytes of a structure: its lattice, then the atomic number and coordinates of each atom.
std::vector<std::uint8_t> packed(const Structure& structure);
Structure unpacked_structure(std::span<const std::uint8_t> bytes);

std::vector<std::uint8_t> packed(const Fingerprint& fingerprint);
Fingerprint unpacked_fingerprint(std::span<const std::uint8_t> bytes);

/// The forces, and then the stress.
std::vector<std::uint8_t> packed_derivatives(const Observation& observation);
void unpack_derivatives(std::span<const std::uint8_t> bytes, Observation& observation);

}  // namespace druse
