#include "engines/dft/field_symmetry.hpp"

#include <algorithm>
#include <numbers>

namespace druse {
namespace {

/// Finds waves of a half sphere by Miller index.
class WaveIndex {
 public:
  explicit WaveIndex(const PlaneWaves& waves) : waves_(waves), reach_(waves.bounds().second) {
    starts_.assign(static_cast<std::size_t>(2 * reach_.y() + 1) * (reach_.z() + 1), -1);
    for (int wave = waves.size() - 1; wave >= 0; --wave) starts_[column_of(waves.millers[wave])] = wave;
  }

  [[nodiscard]] int find(const IntVec3& miller) const {
    if (miller.z() < 0 || (miller.array().abs() > reach_.array()).any()) return -1;
    const int start = starts_[column_of(miller)];
    const int wave = start < 0 ? -1 : start + miller.x() - waves_.millers[start].x();
    return wave >= 0 && wave < waves_.size() && waves_.millers[wave] == miller ? wave : -1;
  }

 private:
  [[nodiscard]] int column_of(const IntVec3& miller) const {
    return miller.z() * (2 * reach_.y() + 1) + miller.y() + reach_.y();
  }

  const PlaneWaves& waves_;
  IntVec3 reach_;
  std::vector<int> starts_;
};

}  // namespace

FieldSymmetry::FieldSymmetry(const PlaneWaves& waves, std::span<const Operation> operations) {
  if (operations.size() == 1) return;
  std::vector<Operation> turns;
  std::vector<Vec3> shifts;
  for (const Operation& operation : operations) {
    if (operation.rotation.isIdentity()) shifts.push_back(operation.translation);
    if (std::ranges::find(turns, operation.rotation, &Operation::rotation) == turns.end()) turns.push_back(operation);
  }
  rotations_ = static_cast<int>(turns.size());
  const WaveIndex index(waves);
  std::vector<bool> is_done(waves.size());
  std::vector<Image> star;
  for (int wave = 0; wave < waves.size(); ++wave) {
    if (is_done[wave]) continue;
    const IntVec3& miller = waves.millers[wave];
    const auto turns_by = [&](const Vec3& translation) { return centred(miller.cast<double>().dot(translation)); };
    bool survives = std::ranges::all_of(shifts, [&](const Vec3& shift) { return std::abs(turns_by(shift)) < 1e-6; });
    star.clear();
    for (const Operation& turn : turns) {
      const IntVec3 image = turn.rotation.transpose() * miller;
      const int direct = index.find(image);
      const int found = direct >= 0 ? direct : index.find(-image);
      survives = survives && found >= 0;  // rounding may have cut a star at the very edge
      if (found < 0) continue;
      is_done[found] = true;
      star.push_back({found, direct < 0, std::polar(1.0, 2 * std::numbers::pi * turns_by(turn.translation))});
    }
    if (survives) {
      images_.insert(images_.end(), star.begin(), star.end());
    } else {
      for (const Image& image : star) extinct_.push_back(image.wave);
    }
  }
}

void FieldSymmetry::symmetrise(Field& field) const {
  for (auto column : field.colwise()) {
    for (std::size_t first = 0; first < images_.size(); first += rotations_) {
      const auto star = std::span(images_).subspan(first, rotations_);
      const auto seen = [](const Image& image, Complex value) { return image.is_opposite ? std::conj(value) : value; };
      Complex mean = 0;
      for (const Image& image : star) mean += seen(image, column[image.wave]) * std::conj(image.phase);
      mean /= rotations_;
      for (const Image& image : star) column[image.wave] = seen(image, mean * image.phase);
    }
    for (const int wave : extinct_) column[wave] = 0;
  }
}

}  // namespace druse
