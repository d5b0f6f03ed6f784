// A back end includes this inside its own namespace, after vectors.hpp. See settle().

DRUSE_FORMULA Vectors unit(const Vectors& v) { return (1 / root(dot(v, v))) * v; }
DRUSE_FORMULA Floats other_side(Floats sine) { return root(1 - sine * sine); }

/// A is the oxygen. 0 is the present, 1 the free flight, 2 the shape tilted to match it, and 3 that turned in its
/// plane. Only differences of positions enter, so the error does not grow with the size of the box.
DRUSE_FORMULA std::array<Vectors, 3> settled(const WaterShape& shape, const Vectors& b0, const Vectors& c0,
                                             const std::array<Vectors, 3>& velocities, float time) {
  const auto [ra, rb, rc, share, recoil] = shape;
  const auto& [va, vb, vc] = velocities;
  const Vectors ab = b0 + time * (vb - va);
  const Vectors ac = c0 + time * (vc - va);
  const Vectors a1 = -share * (ab + ac);
  const Vectors b1 = a1 + ab;
  const Vectors c1 = a1 + ac;

  const Vectors z = unit(cross(b0, c0));
  const Vectors x = unit(cross(a1, z));
  const Vectors y = cross(z, x);
  const Floats b0x = dot(b0, x), b0y = dot(b0, y), c0x = dot(c0, x), c0y = dot(c0, y);  // NOLINT(*-isolate-*)
  const Floats b1x = dot(b1, x), b1y = dot(b1, y), c1x = dot(c1, x), c1y = dot(c1, y);  // NOLINT(*-isolate-*)

  const Floats sin_phi = dot(a1, z) / ra;
  const Floats cos_phi = other_side(sin_phi);
  const Floats sin_psi = dot(ab - ac, z) / (2 * rc * cos_phi);
  const Floats b2x = -rc * other_side(sin_psi);
  const Floats b2y = -rb * cos_phi - rc * sin_psi * sin_phi;
  const Floats c2y = -rb * cos_phi + rc * sin_psi * sin_phi;

  const Floats alpha = b2x * (b0x - c0x) + b0y * b2y + c0y * c2y;
  const Floats beta = b2x * (c0y - b0y) + b0x * b2y + c0x * c2y;
  const Floats gamma = b0x * b1y - b1x * b0y + c0x * c1y - c1x * c0y;
  const Floats norm = alpha * alpha + beta * beta;
  const Floats sin_theta = (alpha * gamma - beta * root(norm - gamma * gamma)) / norm;
  const Floats cos_theta = other_side(sin_theta);

  const Vectors on_b =
      (1 / time) * ((b2x * cos_theta - b2y * sin_theta - b1x) * x + (b2x * sin_theta + b2y * cos_theta - b1y) * y);
  const Vectors on_c =
      (1 / time) * ((-b2x * cos_theta - c2y * sin_theta - c1x) * x + (c2y * cos_theta - b2x * sin_theta - c1y) * y);
  return {va + recoil * (on_b + on_c), vb + on_b, vc + on_c};
}
