#include "base/compression.hpp"

#include <zstd.h>

#include "base/error.hpp"
#include "base/files.hpp"

namespace druse {

std::vector<std::uint8_t> compressed(std::string_view bytes) {
  std::vector<std::uint8_t> frame(ZSTD_compressBound(bytes.size()));
  const std::size_t size = ZSTD_compress(frame.data(), frame.size(), bytes.data(), bytes.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) fail("cannot compress: {}", ZSTD_getErrorName(size));
  return {frame.begin(), frame.begin() + static_cast<std::ptrdiff_t>(size)};
}

std::string decompressed(std::span<const std::uint8_t> frame) {
  const auto size = ZSTD_getFrameContentSize(frame.data(), frame.size());  // its errors are huge numbers
  std::string bytes(size <= largest_file ? size : 0, '\0');
  if (ZSTD_decompress(bytes.data(), bytes.size(), frame.data(), frame.size()) != size || size > largest_file)
    fail("a compressed file is damaged");
  return bytes;
}

}  // namespace druse
