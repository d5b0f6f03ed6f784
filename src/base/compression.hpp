#pragma once

#include <cstdint>
#include <span>
#include <string>
#include <string_view>
#include <vector>

namespace druse {

/// One Zstandard frame, which the `zstd` program reads.
std::vector<std::uint8_t> compressed(std::string_view bytes);
std::string decompressed(std::span<const std::uint8_t> frame);

}  // namespace druse
