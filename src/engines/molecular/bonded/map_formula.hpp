// A back end includes this inside its own namespace, with DRUSE_FORMULA.

/// Hermite's weights for the value and the slope at the low end and then at the high end, and their derivatives.
struct Hermite {
  int cell;
  std::array<float, 4> weights, slopes;

  DRUSE_FORMULA Hermite(float steps, int size)
      : cell(steps > 0 ? (steps < static_cast<float>(size) ? static_cast<int>(steps) : size - 1) : 0) {
    const float t = steps - static_cast<float>(cell);
    const float s = 1 - t;
    weights = {(1 + 2 * t) * s * s, t * s * s, (1 + 2 * s) * t * t, -s * t * t};
    slopes = {-6 * t * s, s * (1 - 3 * t), 6 * t * s, t * (1 - 3 * s)};
  }
};

/// The energy, and its slopes by the two angles, which are from -pi to pi.
DRUSE_FORMULA std::array<float, 3> map_value(const MapKnots& map, float first, float second) {
  const int size = map.size;
  const float steps_in_a_radian = static_cast<float>(size) / (2 * half_turn);
  const Hermite a((first + half_turn) * steps_in_a_radian, size);
  const Hermite b((second + half_turn) * steps_in_a_radian, size);
  std::array<float, 3> value{};
  for (int i = 0; i < 4; ++i) {
    for (int j = 0; j < 4; ++j) {
      const float knot =
          map.knots[((2 * (i % 2) + j % 2) * size + (a.cell + i / 2) % size) * size + (b.cell + j / 2) % size];
      value[0] += knot * a.weights[i] * b.weights[j];
      value[1] += knot * a.slopes[i] * b.weights[j] * steps_in_a_radian;
      value[2] += knot * a.weights[i] * b.slopes[j] * steps_in_a_radian;
    }
  }
  return value;
}
