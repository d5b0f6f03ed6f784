#pragma once

#include <algorithm>
#include <cstdint>

#include "base/document.hpp"
#include "base/error.hpp"

// The entries of a dense matrix or a vector as a document, exact to the last bit.
namespace druse {

template <class Matrix>
Document bytes_of_matrix(const Matrix& matrix) {
  const auto* first = reinterpret_cast<const std::uint8_t*>(matrix.data());
  return Document::binary({first, first + sizeof(*matrix.data()) * matrix.size()});
}

/// It must have its size already.
template <class Matrix>
void fill_matrix(Matrix&& matrix, const Document& bytes) {
  if (bytes.get_binary().size() != sizeof(*matrix.data()) * matrix.size()) fail("a stored matrix has the wrong size");
  std::ranges::copy(bytes.get_binary(), reinterpret_cast<std::uint8_t*>(matrix.data()));
}

/// It takes the size that was stored.
template <class Vector>
void fill_vector(Vector& vector, const Document& bytes) {
  vector.resize(bytes.get_binary().size() / sizeof(*vector.data()));
  fill_matrix(vector, bytes);
}

}  // namespace druse
