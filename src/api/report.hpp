#pragma once

#include <string>

#include "base/files.hpp"

namespace druse {

inline constexpr const char* report_file_name = "report.html";

/// The web page of a search or a series, as far as it has come. The title may be empty.
std::string report_of(const Path& run, const std::string& title);

}  // namespace druse
