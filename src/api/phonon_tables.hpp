#pragma once

#include "base/document.hpp"
#include "base/files.hpp"

// Phonons for people and for plotting programs, from their description for `--json`.
namespace druse {

/// The verdict and its grounds, in one line.
std::string phonon_verdict(const Document& phonons);

std::string phonon_table(const Document& phonons);

/// phonons.json, dispersion.tsv, dos.tsv and thermal.tsv.
void write_phonon_files(const Path& folder, const Document& phonons);

}  // namespace druse
