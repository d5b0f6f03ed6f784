#include <cblas.h>
#include <fftw3.h>
#include <fmt/format.h>

#include <cstring>

#include "base/error.hpp"
#include "base/matrices.hpp"
#include "base/memory.hpp"
#include "gpu/devices.hpp"
#include "gpu/emulator/emulator.hpp"

namespace druse::gpu {
namespace {

std::mutex float_planner;

using Tape = std::vector<Recording>;

fftwf_complex* as_complex(float* values) { return reinterpret_cast<fftwf_complex*>(values); }

class EmulatedTransform final : public MeshTransform, public BatchTransform {
 public:
  EmulatedTransform(Device& device, const std::array<int, 3>& size, int count)
      : device_(device), size_(size), count_(count) {}

  void to_spectrum(float* values, float* spectrum) override {
    submit([=, this] { return fftwf_plan_dft_r2c(3, size_.data(), values, as_complex(spectrum), FFTW_ESTIMATE); });
  }

  void to_values(float* spectrum, float* values) override {
    submit([=, this] { return fftwf_plan_dft_c2r(3, size_.data(), as_complex(spectrum), values, FFTW_ESTIMATE); });
  }

  void run(float* grids, int sign) override {
    submit([=, this, points = size_[0] * size_[1] * size_[2]] {
      return fftwf_plan_many_dft(3, size_.data(), count_, as_complex(grids), nullptr, 1, points, as_complex(grids),
                                 nullptr, 1, points, sign, FFTW_ESTIMATE);
    });
  }

 private:
  void submit(const std::function<fftwf_plan()>& make_plan) {
    emulated::submit(device_, [=] {
      const std::scoped_lock lock(float_planner);
      fftwf_plan plan = make_plan();
      fftwf_execute(plan);
      fftwf_destroy_plan(plan);
    });
  }

  Device& device_;
  std::array<int, 3> size_;
  int count_;
};

class EmulatedSolver final : public PencilSolver {
 public:
  bool invert_overlap_root(const Pencil<float>& pencil) override { return druse::invert_overlap_root(pencil); }
  bool invert_overlap_root(const Pencil<double>& pencil) override { return druse::invert_overlap_root(pencil); }
  bool solve(const Pencil<float>& pencil, int columns) override { return solve_pencil(pencil, columns); }
  bool solve(const Pencil<double>& pencil, int columns) override { return solve_pencil(pencil, columns); }
};

/// The widest has no graphs and no solver, like the cards of that width.
class EmulatedDevice final : public Device {
 public:
  explicit EmulatedDevice(int width)
      : Device({fmt::format("emulated-{}", width), width, true, static_cast<std::size_t>(usable_memory()), true,
                width < 128}) {
    prepare_blas();
  }
  ~EmulatedDevice() override { retire(); }
  EmulatedDevice(const EmulatedDevice&) = delete;
  EmulatedDevice& operator=(const EmulatedDevice&) = delete;

  void upload(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  void download(void* to, const void* from, std::size_t bytes) override { copy(to, from, bytes); }
  void clear(void* block, std::size_t bytes) override {
    emulated::submit(*this, [=] { std::memset(block, 0, bytes); });
  }
  void finish() override {}
  void multiply(const MatrixProduct<float>& product) override { multiply_by(cblas_sgemm, product); }
  void multiply(const MatrixProduct<double>& product) override { multiply_by(cblas_dgemm, product); }
  PencilSolver* pencil_solver() override { return description().width < 128 ? &solver_ : nullptr; }
  std::unique_ptr<MeshTransform> mesh_transform(int slowest, int middle, int fastest) override {
    return std::make_unique<EmulatedTransform>(*this, std::array{slowest, middle, fastest}, 1);
  }
  std::unique_ptr<BatchTransform> batch_transform(int slowest, int middle, int fastest, int count) override {
    return std::make_unique<EmulatedTransform>(*this, std::array{slowest, middle, fastest}, count);
  }

  /// Their order changes each time, so that one that needs another goes wrong.
  void side_by_side(const Branches& branches) override {
    ++forks_;
    for (std::size_t i = 0; i < branches.size(); ++i) branches[(forks_ + i) % branches.size()]();
  }

  void* enter() override { return tape_.get(); }

 private:
  Recording capture(const Recording& work) override {
    tape_ = std::make_unique<Tape>();
    work();
    return [tape = *std::exchange(tape_, nullptr)] {
      for (const Recording& part : tape) part();
    };
  }

  void copy(void* to, const void* from, std::size_t bytes) const {
    if (tape_) fail("a recording cannot hold a copy");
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

  EmulatedSolver solver_;
  std::unique_ptr<Tape> tape_;
  std::size_t forks_ = 0;
};

}  // namespace

void emulated::submit(Device& device, const Recording& work) {
  auto* const tape = static_cast<Tape*>(device.enter());
  tape != nullptr ? tape->push_back(work) : work();
}

DevicePtr emulated_device(int width) { return std::make_shared<EmulatedDevice>(width); }

}  // namespace druse::gpu
