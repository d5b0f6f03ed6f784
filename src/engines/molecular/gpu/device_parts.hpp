#pragma once

#include "engines/molecular/bonded/listed_forces.hpp"
#include "engines/molecular/bonded/restraints.hpp"
#include "engines/molecular/gpu/jobs.hpp"
#include "engines/molecular/mesh/mesh.hpp"

// The three parts of the forces on a device. Each adds to the same sums.
namespace druse::molecular {

inline gpu::Float4 float4_of(Point p) { return {p[0], p[1], p[2], 0}; }

inline gpu::BoxVectors columns_for_device(const Mat3& m) {
  return {float4_of(narrowed(m.col(0))), float4_of(narrowed(m.col(1))), float4_of(narrowed(m.col(2)))};
}

/// The host sorts the atoms into clusters, and the device finds and prunes their partners.
class DevicePairs {
 public:
  DevicePairs(gpu::DevicePtr device, const Topology& topology, const PairConstants& constants,
              const Exclusions& exclusions);

  /// The device has these positions too. Returns whether the lists have moved in its memory.
  bool search(const Configuration& now, const gpu::Float4* positions, float reach, Team& team);
  [[nodiscard]] const std::vector<int>& slots_of_atoms() const { return grid_.slots; }

  void prune(float reach) { pruning_reach_ = reach; }
  void prune_if_due(const Mat3& box, const gpu::Float4* positions);
  void add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const;

 private:
  template <class Entry>
  struct OwnLists {
    gpu::Buffer<Entry> entries;
    gpu::Buffer<int> counts;
    int room = 0;

    void make_room(const gpu::DevicePtr& device, std::size_t rows, int each) {
      *this = {{device, rows * each}, {device, rows}, each};
    }
    [[nodiscard]] gpu::Lists<Entry> view() const { return {entries.data(), counts.data(), room}; }

    /// If they have been cut short, they get more room, and must be filled again.
    bool outgrow(const gpu::DevicePtr& device);
  };

  [[nodiscard]] gpu::Clusters place(const Mat3& box, const gpu::Float4* positions) const;

  gpu::DevicePtr device_;
  PairConstants constants_;
  ClusterGrid grid_;
  int rows_, kind_count_;
  std::vector<int> ranks_;
  gpu::Buffer<float> charges_;
  gpu::Buffer<int> kinds_, spans_, exclusions_;
  gpu::Buffer<std::size_t> exclusion_starts_;
  gpu::Buffer<gpu::PairCoefficients> coefficients_;

  gpu::Buffer<int> atoms_, cluster_kinds_;
  gpu::Buffer<gpu::Float4> turns_, clusters_, shifts_;
  OwnLists<gpu::NearCluster> near_;
  OwnLists<gpu::Partner> outer_, inner_;
  float pruning_reach_ = 0;
};

class DeviceMesh {
 public:
  DeviceMesh(gpu::DevicePtr device, const Topology& topology, const Mesh& mesh);

  void add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const;

 private:
  gpu::DevicePtr device_;
  const MeshState& state_;
  gpu::Buffer<float> atom_charges_, inverse_moduli_, values_, spectrum_;
  gpu::Buffer<Splines> splines_;
  gpu::Buffer<gpu::Fixed> charges_;
  std::unique_ptr<gpu::MeshTransform> transform_;
};

class DeviceBonded {
 public:
  DeviceBonded(gpu::DevicePtr device, const Topology& topology, const Restraints& restraints, float coulomb_factor);

  void add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const;

 private:
  struct List {
    gpu::ListedTerms job;
    int count;
    gpu::Buffer<int> atoms;
    gpu::Buffer<float> parameters;
  };

  gpu::DevicePtr device_;
  int first_atom_;  ///< that the lists count from
  std::vector<List> lists_;
  std::vector<gpu::Buffer<float>> knots_;
  gpu::Buffer<MapKnots> maps_;
  gpu::Buffer<gpu::DeviceAnchor> anchors_;
};

}  // namespace druse::molecular
