// A back end includes this inside its own namespace, with DRUSE_FORMULA and its Floats: a number, or a vector of them.

/// One 3-vector in each lane.
struct Vectors {
  Floats x, y, z;
};

DRUSE_FORMULA Vectors operator+(const Vectors& a, const Vectors& b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
DRUSE_FORMULA Vectors operator-(const Vectors& a, const Vectors& b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
DRUSE_FORMULA Vectors operator-(const Vectors& a) { return {-a.x, -a.y, -a.z}; }
// NOLINTBEGIN(modernize-use-constraints): this is C++17
template <class Factor, std::enable_if_t<std::is_arithmetic_v<Factor> || std::is_same_v<Factor, Floats>, int> = 0>
DRUSE_FORMULA Vectors operator*(Factor factor, const Vectors& a) {
  return {factor * a.x, factor * a.y, factor * a.z};
}
// NOLINTEND(modernize-use-constraints)
DRUSE_FORMULA Floats dot(const Vectors& a, const Vectors& b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
DRUSE_FORMULA Vectors cross(const Vectors& a, const Vectors& b) {
  return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}
