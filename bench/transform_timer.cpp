// Times the band engine beside a pruned FFTW on one grid: druse_transform_timer NX NY NZ. Prints µs for each band.
#include <fftw3.h>

#include <algorithm>
#include <iostream>
#include <numbers>

#include "base/clock.hpp"
#include "base/document.hpp"
#include "base/memory.hpp"
#include "base/random.hpp"
#include "base/simd.hpp"
#include "waves/band_engine.hpp"

namespace druse {
namespace {

constexpr int bands = 16;

/// The same route as the band engine's, a band at a time and in double precision: the sphere's columns, and then one
/// plane at a time in cache. Plans are measured.
class PrunedFftw {
 public:
  PrunedFftw(const PlaneWaves& waves, const IntVec3& size)
      : size_(size), plane_(static_cast<std::size_t>(size.y()) * size.z()) {
    const IntVec3 corner = waves.bounds().first;
    for (const IntVec3& miller : waves.millers) {
      const IntVec3 index = miller - corner;
      const int place = index.z() * size.y() + index.y();
      if (column_places_.empty() || column_places_.back() != place) column_places_.push_back(place);
      wave_places_.push_back(static_cast<int>(column_places_.size() - 1) * size.x() + index.x());
    }
    columns_.resize(column_places_.size() * size.x());
    const int depth = waves.bounds().second.z() - corner.z() + 1;
    const auto plan = [](AlignedVector<Complex>& data, int length, int count, int stride, int distance, int sign) {
      auto* values = reinterpret_cast<fftw_complex*>(data.data());
      return fftw_plan_many_dft(1, &length, count, values, nullptr, stride, distance, values, nullptr, stride, distance,
                                sign, FFTW_MEASURE);
    };
    for (const int way : {0, 1}) {
      const int sign = way == 0 ? FFTW_BACKWARD : FFTW_FORWARD;
      along_x_[way] = plan(columns_, size.x(), static_cast<int>(column_places_.size()), 1, size.x(), sign);
      along_y_[way] = plan(plane_, size.y(), depth, 1, size.y(), sign);
      along_z_[way] = plan(plane_, size.z(), size.y(), size.y(), 1, sign);
    }
  }

  void apply_potential(const Complex* psi, const double* potential, Complex* result) {
    spread(psi);
    for (int x = 0; x < size_.x(); ++x) {
      to_plane(x);
      plane() *= Eigen::ArrayXd::Map(potential + x * plane().size(), plane().size());
      fftw_execute(along_z_[1]);
      fftw_execute(along_y_[1]);
      for (std::size_t column = 0; column < column_places_.size(); ++column)
        columns_[column * size_.x() + x] = plane_[column_places_[column]];
    }
    fftw_execute(along_x_[1]);
    for (const int place : wave_places_) *result++ = columns_[place];
  }

  void add_density(const Complex* psi, double* density) {
    spread(psi);
    for (int x = 0; x < size_.x(); ++x) {
      to_plane(x);
      Eigen::ArrayXd::Map(density + x * plane().size(), plane().size()) += plane().abs2();
    }
  }

 private:
  Eigen::Map<Eigen::ArrayXcd> plane() { return {plane_.data(), std::ssize(plane_)}; }

  void spread(const Complex* psi) {
    std::ranges::fill(columns_, 0);
    for (const int place : wave_places_) columns_[place] = *psi++;
    fftw_execute(along_x_[0]);
  }

  void to_plane(int x) {
    plane().setZero();
    for (std::size_t column = 0; column < column_places_.size(); ++column)
      plane_[column_places_[column]] = columns_[column * size_.x() + x];
    fftw_execute(along_y_[0]);
    fftw_execute(along_z_[0]);
  }

  IntVec3 size_;
  AlignedVector<Complex> columns_, plane_;
  std::vector<int> column_places_, wave_places_;
  std::array<fftw_plan, 2> along_x_{}, along_y_{}, along_z_{};
};

/// The least of some repeats, after one to warm up.
double microseconds_for_a_band(const std::function<void()>& work) {
  work();
  double least = std::numeric_limits<double>::infinity();
  int repeats = 0;
  for (const Stopwatch total; repeats < 2 || total.seconds() < 0.3; ++repeats) {
    const Stopwatch clock;
    work();
    least = std::min(least, clock.seconds());
  }
  return 1e6 * least / bands;
}

Document time_grid(const IntVec3& size) {
  // The sphere's diameter is half the box, as in DFT.
  const PlaneWaves waves(2 * std::numbers::pi * (size.cast<double>() / 4).asDiagonal().toDenseMatrix(), {0.1, 0.2, 0.3},
                         0.5);
  Random random(1);
  BandMatrix psi(waves.size(), bands);
  for (Complex& coefficient : psi.reshaped()) coefficient = std::polar(1e-3, random.uniform(0, 7));
  Eigen::ArrayXd values(size.prod());
  for (double& value : values) value = random.uniform();

  Document times;
  {
    PrunedFftw fftw(waves, size);
    BandMatrix result = psi;
    Eigen::ArrayXd density = Eigen::ArrayXd::Zero(size.prod());
    times["fftw"] = {microseconds_for_a_band([&] {
                       for (int band = 0; band < bands; ++band)
                         fftw.apply_potential(&psi(0, band), values.data(), &result(0, band));
                     }),
                     microseconds_for_a_band([&] {
                       for (int band = 0; band < bands; ++band) fftw.add_density(&psi(0, band), density.data());
                     })};
  }
  Team team(1);
  const LocalPotential potential(size, values);
  DensitySum density(size, 1e9);
  const std::vector<double> weights(bands, 1);
  for (const Precision precision : {Precision::full, Precision::single}) {
    const auto space = cpu_band_engine(team)->space(waves, {}, precision);
    const BlockPtr block = space->upload(psi);
    times[precision == Precision::full ? "double" : "float"] = {
        microseconds_for_a_band([&] { std::ignore = space->apply_potential(potential, *block); }),
        microseconds_for_a_band([&] { space->add_density(*block, weights, density); })};
  }
  return times;
}

}  // namespace
}  // namespace druse

int main(int argc, char** argv) {
  druse::keep_freed_memory();
  try {
    if (argc != 4) throw std::invalid_argument("usage: druse_transform_timer NX NY NZ");
    std::cout << druse::time_grid({std::stoi(argv[1]), std::stoi(argv[2]), std::stoi(argv[3])}) << '\n';
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
  }
  return 0;
}
