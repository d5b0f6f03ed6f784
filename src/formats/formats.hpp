#pragma once

#include "formats/structure_file.hpp"

// One reader and one writer for each format. Callers outside this folder use structure_file.hpp.
namespace druse {

std::vector<Structure> read_poscar(std::string_view text, const Path& path);
std::vector<Structure> read_cif(std::string_view text, const Path& path);
std::vector<Structure> read_extxyz(std::string_view text, const Path& path);
std::vector<Structure> read_res(std::string_view text, const Path& path);

std::string write_poscar(const Structure& structure, const Caption& caption);
std::string write_cif(const Structure& given, const Caption& caption);
std::string write_extxyz(const Structure& structure, const Caption& caption);
std::string write_res(const Structure& given, const Caption& caption);

}  // namespace druse
