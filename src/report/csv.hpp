#pragma once

#include <span>
#include <string>

#include "base/document.hpp"

namespace druse {

/// RFC 4180, with those columns that some row has. Text that a spreadsheet would run as a formula gets a ' in front.
std::string csv_table(std::span<const std::string_view> columns, const Document& rows);

}  // namespace druse
