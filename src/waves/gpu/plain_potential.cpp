#include "waves/gpu/plain_potential.hpp"

namespace druse::gpu {

PlainPotential::PlainPotential(const DevicePtr& device, const PlaneWaves& waves, const LocalPotential& potential,
                               const BandMatrix& psi)
    : device_(device),
      bands_(static_cast<int>(psi.cols())),
      potential_(Buffer<float>::holding(device, std::span(potential.scaled<float>(), potential.size().prod()))),
      psi_(Buffer<Pair<float>>::holding(device, psi.cast<std::complex<float>>().eval())),
      grids_(device, bands_ * potential_.size()),
      result_(device, psi_.size()),
      transform_(device->batch_transform(potential.size().x(), potential.size().y(), potential.size().z(), bands_)) {
  const IntVec3& size = potential.size();
  std::vector<int> places(waves.size());
  std::vector<float> kinetic(waves.size());
  for (int wave = 0; wave < waves.size(); ++wave) {
    const IntVec3 place = (waves.millers[wave] + size).binaryExpr(size, std::modulus<>());
    places[wave] = (place.x() * size.y() + place.y()) * size.z() + place.z();
    kinetic[wave] = static_cast<float>(waves.vector(wave).squaredNorm() / 2);
  }
  places_ = Buffer<int>::holding(device, places);
  kinetic_ = Buffer<float>::holding(device, kinetic);
}

void PlainPotential::apply() const {
  const auto step = [&](PlainStep::Kind kind, std::size_t items) {
    launch(*device_,
           PlainStep{kind, static_cast<int>(places_.size()), static_cast<int>(potential_.size()), places_.data(),
                     potential_.data(), kinetic_.data(), psi_.data(), grids_.data(), result_.data()},
           items);
  };
  grids_.clear();
  step(PlainStep::pack, psi_.size());
  transform_->run(&grids_.data()->re, 1);
  step(PlainStep::multiply, grids_.size());
  transform_->run(&grids_.data()->re, -1);
  step(PlainStep::unpack, psi_.size());
}

BandMatrix PlainPotential::result() const {
  Eigen::MatrixXcf values(places_.size(), bands_);
  result_.download(values);
  return values.cast<Complex>();
}

}  // namespace druse::gpu
