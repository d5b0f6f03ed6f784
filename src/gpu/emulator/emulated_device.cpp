#include <cblas.h>
#include <fftw3.h>
#include <fmt/format.h>

#include <cstring>

#include "base/matrices.hpp"
#include "base/memory.hpp"
#include "gpu/devices.hpp"

namespace druse::gpu {
namespace {

std::mutex float_planner;

class EmulatedTransform final : public MeshTransform {
 public:
  explicit EmulatedTransform(const std::array<int, 3>& size) : size_(size) {}

  void to_spectrum(float* values, float* spectrum) override {
    const std::scoped_lock lock(float_planner);
    run_once(fftwf_plan_dft_r2c(3, size_.data(), values, reinterpret_cast<fftwf_complex*>(spectrum), FFTW_ESTIMATE));
  }

  void to_values(float* spectrum, float* values) override {
    const std::scoped_lock lock(float_planner);
    run_once(fftwf_plan_dft_c2r(3, size_.data(), reinterpret_cast<fftwf_complex*>(spectrum), values, FFTW_ESTIMATE));
  }

 private:
  static void run_once(fftwf_plan plan) {
    fftwf_execute(plan);
    fftwf_destroy_plan(plan);
  }

  std::array<int, 3> size_;
};

class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(int width)
      : Device(
            {fmt::format("emulated-{}", width), width, true, static_cast<std::size_t>(usable_memory()), true, false}) {
    prepare_blas();
  }
  ~EmulatedDevice() override { free_spare_blocks(); }
  EmulatedDevice(const EmulatedDevice&) = delete;
  EmulatedDevice& operator=(const EmulatedDevice&) = delete;

  void upload(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  void clear(void* block, std::size_t bytes) override { std::memset(block, 0, bytes); }
  void finish() override {}
  void multiply(const MatrixProduct<float>& product) override { multiply_by(cblas_sgemm, product); }
  void multiply(const MatrixProduct<double>& product) override { multiply_by(cblas_dgemm, product); }
  std::unique_ptr<MeshTransform> mesh_transform(int slowest, int middle, int fastest) override {
    return std::make_unique<EmulatedTransform>(std::array{slowest, middle, fastest});
  }
  void* enter() override { return nullptr; }

 private:
  static void copy(void* to, const void* from, std::size_t bytes) {
    std::copy_n(static_cast<const std::byte*>(from), bytes, static_cast<std::byte*>(to));
  }

  template <class Routine, class T>
  static void multiply_by(Routine routine, const MatrixProduct<T>& p) {
    routine(CblasRowMajor, p.is_transposed ? CblasTrans : CblasNoTrans, CblasNoTrans, p.rows, p.columns, p.inner, 1,
            p.a, p.a_stride, p.b, p.b_stride, p.kept, p.c, p.c_stride);
  }

  /// It starts as NaN.
  void* take_memory(std::size_t bytes) override {
    void* block = bytes > description().memory ? nullptr : std::aligned_alloc(256, bytes);
    return block == nullptr ? nullptr : std::memset(block, 0xff, bytes);
  }
  void free_memory(void* block) override { std::free(block); }
};

}  // namespace

DevicePtr emulated_device(int width) { return std::make_shared<EmulatedDevice>(width); }

}  // namespace druse::gpu
