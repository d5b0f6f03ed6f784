#pragma once

#include <array>
#include <cstddef>
#include <cstdint>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <stdexcept>
#include <string>
#include <vector>

#include "base/pencil.hpp"

// Kernels' files include this too, so it is C++17, and needs no library.
namespace druse::gpu {

/// Not an Error, so that no search takes it for a verdict on a structure.
class DeviceError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

struct Description {
  std::string name;
  int width;  ///< of a warp, as the kernels see it
  bool is_emulated;
  std::size_t memory;
  bool has_fast_double, has_graphs;
};

/// c = a b + kept c, or with the transpose of a, for matrices in row-major order. c has `rows` and `columns`.
template <class T>
struct MatrixProduct {
  bool is_transposed;
  int rows, columns, inner;
  const T* a;
  int a_stride;
  const T* b;
  int b_stride;
  T kept;
  T* c;
  int c_stride;
};

/// The Fourier transform of a real mesh of floats, not normalised. The half spectrum is short along the last axis.
class MeshTransform {
 public:
  virtual ~MeshTransform() = default;
  virtual void to_spectrum(float* values, float* spectrum) = 0;

  /// It may destroy the spectrum.
  virtual void to_values(float* spectrum, float* values) = 0;
};

/// Complex transforms, in place and not normalised, of grids of floats that follow each other.
class BatchTransform {
 public:
  virtual ~BatchTransform() = default;

  /// The sign is that of the exponent.
  virtual void run(float* grids, int sign) = 0;
};

/// The functions of pencil.hpp, for matrices on a device.
class PencilSolver {
 public:
  virtual ~PencilSolver() = default;
  virtual bool invert_overlap_root(const Pencil<float>& pencil) = 0;
  virtual bool invert_overlap_root(const Pencil<double>& pencil) = 0;
  virtual bool solve(const Pencil<float>& pencil, int columns) = 0;
  virtual bool solve(const Pencil<double>& pencil, int columns) = 0;
};

/// Work that can be queued again with one call.
using Recording = std::function<void()>;
using Branches = std::array<std::function<void()>, 3>;

/// A queue of work on one card, which runs in order. Several threads may add to it.
class Device {
 public:
  explicit Device(Description description);
  virtual ~Device();
  Device(const Device&) = delete;
  Device& operator=(const Device&) = delete;

  [[nodiscard]] const Description& description() const { return description_; }

  /// Blocks that are given back are kept for reuse, which is safe since the queue is in order.
  void* allocate(std::size_t bytes);
  void give_back(void* block, std::size_t bytes);

  /// The host's memory is free again when these return. A download waits for all work before it.
  virtual void upload(void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(void* to, const void* from, std::size_t bytes) = 0;
  virtual void clear(void* block, std::size_t bytes) = 0;
  virtual void finish() = 0;

  virtual void multiply(const MatrixProduct<float>& product) = 0;
  virtual void multiply(const MatrixProduct<double>& product) = 0;

  /// Null if the back end has none.
  virtual PencilSolver* pencil_solver() = 0;

  /// What these three return must not outlive the device.
  virtual std::unique_ptr<MeshTransform> mesh_transform(int slowest, int middle, int fastest) = 0;
  virtual std::unique_ptr<BatchTransform> batch_transform(int slowest, int middle, int fastest, int count) = 0;

  /// The work may only launch and transform, and does not run yet. Its arguments must hold for each replay: with graphs
  /// they are kept, and without them the work is called again.
  Recording record(const Recording& work) { return description_.has_graphs ? capture(work) : work; }

  /// The first goes on in this queue, and has priority. The others may only launch, and run beside it. All end before
  /// later work starts.
  virtual void side_by_side(const Branches& branches) = 0;

  /// Makes this the calling thread's card, and returns the vendor's handle of the queue.
  virtual void* enter() = 0;

 protected:
  virtual Recording capture(const Recording& work) = 0;

  /// Null if there is no room.
  virtual void* take_memory(std::size_t bytes) = 0;
  virtual void free_memory(void* block) = 0;

  /// A back end's destructor must call it.
  void retire();

 private:
  void free_spare_blocks();

  Description description_;
  std::mutex mutex_;
  std::multimap<std::size_t, void*> spare_;
};

using DevicePtr = std::shared_ptr<Device>;

/// Numbers on a device, which start unset.
template <class T>
class Buffer {
 public:
  Buffer() = default;
  Buffer(const DevicePtr& device, std::size_t size)
      : size_(size), values_(static_cast<T*>(device->allocate(size * sizeof(T))), Release{device, size * sizeof(T)}) {}

  template <class Values>
  static Buffer holding(const DevicePtr& device, const Values& values) {
    Buffer buffer(device, values.size());
    buffer.upload(values);
    return buffer;
  }

  [[nodiscard]] std::size_t size() const { return size_; }
  [[nodiscard]] T* data() const { return values_.get(); }
  void clear() const { device().clear(data(), size_ * sizeof(T)); }

  /// The host's type must have the same layout, and its count be the same.
  template <class Values>
  void upload(const Values& values) const {
    static_assert(sizeof(*values.data()) == sizeof(T));
    device().upload(data(), values.data(), size_ * sizeof(T));
  }

  template <class Values>
  void download(Values& values) const {
    static_assert(sizeof(*values.data()) == sizeof(T));
    device().download(values.data(), data(), size_ * sizeof(T));
  }

  [[nodiscard]] std::vector<T> downloaded() const {
    std::vector<T> values(size_);
    download(values);
    return values;
  }

 private:
  struct Release {
    DevicePtr device;
    std::size_t bytes;

    void operator()(T* block) const { device->give_back(block, bytes); }
  };

  [[nodiscard]] Device& device() const { return *values_.get_deleter().device; }

  std::size_t size_ = 0;
  std::unique_ptr<T, Release> values_;
};

/// A job is a kernel's arguments. Its type `Runs` is one of these, and says what takes each of its items.
struct PerThread {};
struct PerWarp {};

/// Such a job has a member `shared_bytes`.
struct PerBlock {
  static constexpr int threads = 128;
  static constexpr int most_shared_bytes = 48 * 1024;
};

/// These two are defined where the job's kernel is, by DRUSE_KERNEL. So only that file knows whether the build has a
/// back end for hardware.
template <class Job>
void launch(Device& device, const Job& job, std::int64_t items);
template <class Job>
void launch_on_hardware(Device& device, const Job& job, std::int64_t items);

/// Throws with the vendor's words if the last launch failed.
void check_launch();

}  // namespace druse::gpu
