#pragma once

#include <optional>

#include "keywords.hpp"

// Reading a run, finished or not.
namespace druse::python {

/// What `druse list --json` says of a record, with `pressure_gpa`; its structure, unless it failed; its energy in eV.
using RecordEntry = std::tuple<std::string, std::optional<StructureArrays>, double>;

std::vector<RecordEntry> read_ranking(const std::string& run, const Keywords& keywords);
std::vector<RecordEntry> read_candidates(const std::string& run);

/// As JSON. A search at one pressure has none.
std::string read_transitions(const std::string& run);

}  // namespace druse::python
