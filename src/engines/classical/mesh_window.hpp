#pragma once

#include <array>

namespace druse {

/// The Kaiser-Bessel window I0(beta sqrt(1 - (2 x / width)^2)), with which a charge is spread on a mesh. It aliases
/// far less than a B-spline of the same width.
struct MeshWindow {
  static constexpr int width = 8;
  static constexpr int degree = 9;

  /// A charge at i + 1/2 + t, with |t| <= 1/2, gives mesh point i + point the weight sum_p pieces[p][point] t^p.
  /// That shifts all charges alike, which changes nothing.
  using Pieces = std::array<std::array<double, width>, degree + 1>;
  static const Pieces& pieces();

  /// Its Fourier transform, at k radians for each mesh step, up to pi.
  static double transform(double k);
};

}  // namespace druse
