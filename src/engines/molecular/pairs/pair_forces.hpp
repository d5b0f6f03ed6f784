#pragma once

#include <unordered_map>

#include "engines/detail.hpp"
#include "engines/molecular/pairs/kernels.hpp"

namespace druse::molecular {

/// What a part of the forces adds up to. The virial is the sum of r f^T, or -dE/d(strain).
struct Tally {
  Energies energies;
  Mat3 virial = Mat3::Zero();

  void add(const Tally& other) {
    for (std::size_t term = 0; term < term_names.size(); ++term) energies.values[term] += other.energies.values[term];
    virial += other.virial;
  }
};

/// The forces within the cut-offs. The clusters are shared out in pieces, one for each thread. In an evaluation, all
/// pieces place(), then all add_forces(), and then all deliver().
class PairForces {
 public:
  PairForces(const Topology& topology, const PairConstants& constants, Team& team);

  [[nodiscard]] const Exclusions& exclusions() const { return exclusions_; }

  /// Makes the clusters, and the outer list of those within reach.
  void search(std::span<const Point> positions, const Mat3& box, float reach);

  /// The next evaluation first takes the inner list from the outer one.
  void prune(float reach);

  void place(int piece, std::span<const Point> positions, const Mat3& box);
  void add_forces(int index, Detail detail, Tally& tally);

  /// Sets the forces on the piece's atoms.
  void deliver(int index, std::span<Point> forces);

  /// A piece's own clusters, and the forces that others may add to them before they are delivered.
  [[nodiscard]] std::span<const Cluster> clusters_of(int piece) const;
  [[nodiscard]] Cluster* forces_of(int piece) { return &pieces_[piece].forces[pieces_[piece].first]; }

 private:
  struct Image {
    int cluster, source, shift;
  };

  struct Piece {
    int first = 0, end = 0;                 ///< its own real clusters
    Mat3 box = Mat3::Zero();                ///< that its offsets are for
    Points shifts;                          ///< as vectors
    std::vector<Image> placed;              ///< the images of its own clusters that any list names
    std::vector<Image> reached;             ///< the images that its list names
    std::vector<std::uint8_t> is_named;     ///< for each cluster
    std::vector<std::uint8_t> touches_run;  ///< for each run of real clusters
    PairList outer, inner;
    float pruning_reach = 0;  ///< 0 if the inner list is up to date
    std::vector<Cluster> forces;
  };

  void find_patterns();
  void place_real(Piece& piece, std::span<const Point> positions, const Mat3& box);
  void place_images(const Piece& piece);
  void list_images(Piece& piece, bool only_named);
  void search_piece(Piece& piece, int first_column, int end_column, float reach);

  PairConstants constants_;
  Team& team_;
  std::vector<float> charges_;
  std::vector<int> kinds_;
  std::vector<std::vector<LennardJones>> table_;
  Exclusions exclusions_;

  ClusterGrid grid_{cpu_cluster_size};
  std::vector<Cluster> clusters_;
  std::vector<Cluster> offsets_;  ///< from the atoms' positions into the brick, with the charges
  std::vector<int> slot_kinds_;
  std::vector<Piece> pieces_;

  /// Few sets of four kinds occur, so their coefficients are tabulated as they are met.
  std::unordered_map<std::uint64_t, int> known_patterns_;
  std::vector<PairCoefficients> coefficients_;
  std::vector<int> patterns_;
};

}  // namespace druse::molecular
