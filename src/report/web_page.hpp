#pragma once

#include <string>

#include "base/document.hpp"

namespace druse {

/// False in a build that found no Chart.js or three.js.
bool has_web_page();

/// The page of src/report/web, with its libraries and this data in it.
std::string web_page(const Document& data);

}  // namespace druse
