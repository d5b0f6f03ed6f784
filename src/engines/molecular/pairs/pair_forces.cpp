#include "engines/molecular/pairs/pair_forces.hpp"

namespace druse::molecular {
namespace {

constexpr int clusters_in_a_run = 64;
constexpr float far_away = 1e6;
constexpr std::size_t most_coefficients = 4'000'000;  // beyond which patterns that are gone are forgotten

void add_cluster(Cluster& to, const Cluster& from) {
  to.x += from.x;
  to.y += from.y;
  to.z += from.z;
}

/// The transpose of four points.
Cluster cluster_of(Point a, Point b, Point c, Point d) {
  const Point ab = __builtin_shufflevector(a, b, 0, 4, 1, 5);
  const Point cd = __builtin_shufflevector(c, d, 0, 4, 1, 5);
  const Point ab_high = __builtin_shufflevector(a, b, 2, 6, 3, 7);
  const Point cd_high = __builtin_shufflevector(c, d, 2, 6, 3, 7);
  return {__builtin_shufflevector(ab, cd, 0, 1, 4, 5), __builtin_shufflevector(ab, cd, 2, 3, 6, 7),
          __builtin_shufflevector(ab_high, cd_high, 0, 1, 4, 5), __builtin_shufflevector(ab_high, cd_high, 2, 3, 6, 7)};
}

std::array<Point, 4> points_of(const Cluster& cluster) {
  const Cluster turned = cluster_of(cluster.x, cluster.y, cluster.z, Point{});
  return {turned.x, turned.y, turned.z, turned.charge};
}

}  // namespace

PairForces::PairForces(const Topology& topology, const PairConstants& constants, Team& team)
    : constants_(constants),
      team_(team),
      charges_(topology.of_each_atom<float>(&Atom::charge)),
      kinds_(topology.of_each_atom<int>(&Atom::kind)),
      table_(topology.lennard_jones),
      exclusions_(topology),
      pieces_(team.size()) {}

std::span<const Cluster> PairForces::clusters_of(int piece) const {
  return std::span(clusters_).subspan(pieces_[piece].first, pieces_[piece].end - pieces_[piece].first);
}

void PairForces::search(std::span<const Point> positions, const Mat3& box, float reach) {
  grid_.sort(positions, kinds_, box, reach, team_);
  grow(clusters_, grid_.clusters + 1);
  clusters_[grid_.clusters] = Cluster{Point{} + far_away, Point{}, Point{}, Point{}};
  offsets_.resize(grid_.real_clusters);
  find_patterns();
  const auto first_column = [&](int piece) { return grid_.real_columns * piece / team_.size(); };
  const auto first_cluster = [&](int piece) {
    return piece == team_.size() ? grid_.real_clusters : grid_.columns[first_column(piece)].first;
  };
  team_.for_each(team_.size(), [&](int i) {
    Piece& piece = pieces_[i];
    std::tie(piece.first, piece.end, piece.box) = std::tuple(first_cluster(i), first_cluster(i + 1), Mat3::Zero());
    list_images(piece, false);
    place(i, positions, box);
  });
  team_.for_each(team_.size(), [&](int i) { search_piece(pieces_[i], first_column(i), first_column(i + 1), reach); });
  team_.for_each(team_.size(), [&](int i) { list_images(pieces_[i], true); });
}

void PairForces::find_patterns() {
  if (coefficients_.size() > most_coefficients) {
    coefficients_.clear();
    known_patterns_.clear();
  }
  slot_kinds_.assign(grid_.atoms.size(), 0);
  for (std::size_t slot = 0; slot < kinds_.size(); ++slot) slot_kinds_[slot] = kinds_[grid_.atoms[slot]];
  patterns_.assign(grid_.clusters + 1, 0);
  for (int cluster = 0; cluster < grid_.real_clusters; ++cluster) {
    const auto kinds = std::span(slot_kinds_).subspan(std::size_t{4} * cluster, 4);
    std::uint64_t key = 0;
    for (const int kind : kinds) key = key * table_.size() + kind;
    const auto [known, is_new] = known_patterns_.try_emplace(key, static_cast<int>(coefficients_.size()));
    patterns_[cluster] = known->second;
    if (!is_new) continue;
    for (const std::vector<LennardJones>& row : table_) {
      PairCoefficients& four = coefficients_.emplace_back();
      for (int atom = 0; atom < 4; ++atom) {
        four.dispersion[atom] = static_cast<float>(6 * row[kinds[atom]].c6);
        four.repulsion[atom] = static_cast<float>(12 * row[kinds[atom]].c12);
      }
    }
  }
  for (const auto& column : std::span(grid_.columns).subspan(grid_.real_columns))
    std::copy_n(&patterns_[column.source], column.end - column.first, &patterns_[column.first]);
}

void PairForces::list_images(Piece& piece, bool only_named) {
  piece.placed.clear();
  for (const auto& column : std::span(grid_.columns).subspan(grid_.real_columns)) {
    if (column.source < piece.first || column.source >= piece.end) continue;
    for (int cluster = column.first; cluster < column.end; ++cluster) {
      if (!only_named || std::ranges::any_of(pieces_, [&](const Piece& any) { return any.is_named[cluster] != 0; }))
        piece.placed.push_back({cluster, column.source + cluster - column.first, column.shift});
    }
  }
}

void PairForces::search_piece(Piece& piece, int first_column, int end_column, float reach) {
  PairList rough;
  piece.outer.clear();
  for (int column = first_column; column < end_column; ++column) {
    rough.rows.clear();
    rough.used = 0;
    search_column(grid_, exclusions_, column, reach, rough);
    prune_list(rough, clusters_.data(), grid_.clusters, reach, piece.outer);
  }
  piece.outer.masks = std::move(rough.masks);

  piece.is_named.assign(grid_.clusters + 1, 0);
  std::uint8_t* const is_named = piece.is_named.data();
  for (const int partner : std::span(piece.outer.partners).first(piece.outer.used)) is_named[partner] = 1;
  piece.reached.clear();
  for (const auto& column : std::span(grid_.columns).subspan(grid_.real_columns)) {
    for (int cluster = column.first, source = column.source; cluster < column.end; ++cluster, ++source) {
      if (is_named[cluster] == 0) continue;
      piece.reached.push_back({cluster, source, column.shift});
      is_named[source] = 1;
    }
  }
  piece.touches_run.assign(grid_.real_clusters / clusters_in_a_run + 1, 0);
  for (int cluster = 0; cluster < grid_.real_clusters; ++cluster)
    piece.touches_run[cluster / clusters_in_a_run] |= is_named[cluster];
  grow(piece.forces, grid_.clusters + 1);
}

void PairForces::prune(float reach) {
  for (Piece& piece : pieces_) piece.pruning_reach = reach;
}

void PairForces::place(int piece, std::span<const Point> positions, const Mat3& box) {
  place_real(pieces_[piece], positions, box);
  place_images(pieces_[piece]);
}

void PairForces::place_real(Piece& piece, std::span<const Point> positions, const Mat3& box) {
  if (piece.box != box) {
    piece.box = box;
    const Box periodic(box);
    piece.shifts = grid_.shifts;
    for (Point& shift : piece.shifts) shift = periodic.vector(shift);
    const auto offset = [&](int slot) {
      Point both = periodic.vector(grid_.turns[grid_.atoms[slot]]);
      both[3] = slot < std::ssize(charges_) ? charges_[grid_.atoms[slot]] : 0;
      return both;
    };
    for (int i = piece.first; i < piece.end; ++i)
      offsets_[i] = cluster_of(offset(4 * i), offset(4 * i + 1), offset(4 * i + 2), offset(4 * i + 3));
  }
  for (int i = piece.first; i < piece.end; ++i) {
    const int* atoms = &grid_.atoms[std::size_t{4} * i];
    const Cluster whole =
        cluster_of(positions[atoms[0]], positions[atoms[1]], positions[atoms[2]], positions[atoms[3]]);
    const Cluster& offset = offsets_[i];
    clusters_[i] = {whole.x + offset.x, whole.y + offset.y, whole.z + offset.z, offset.charge};
  }
}

void PairForces::place_images(const Piece& piece) {
  for (const auto& [cluster, source, shift] : piece.placed) {
    const Cluster& real = clusters_[source];
    const Point by = piece.shifts[shift];
    clusters_[cluster] = {real.x + by[0], real.y + by[1], real.z + by[2], real.charge};
  }
}

void PairForces::add_forces(int index, Detail detail, Tally& tally) {
  Piece& piece = pieces_[index];
  if (piece.pruning_reach > 0) {
    piece.inner.clear();
    prune_list(piece.outer, clusters_.data(), grid_.clusters, std::exchange(piece.pruning_reach, 0), piece.inner);
  }
  Cluster* const forces = piece.forces.data();
  add_pair_forces({constants_, piece.inner, piece.outer.masks.data(), clusters_.data(), slot_kinds_.data(),
                   coefficients_.data(), patterns_.data(), forces},
                  detail == Detail::energy ? &tally.energies : nullptr);
  forces[grid_.clusters] = Cluster();
  OuterProducts virial;
  for (const auto& [cluster, source, shift] : piece.reached) {
    if (detail != Detail::forces) {
      const auto points = points_of(forces[cluster]);
      virial.add(piece.shifts[shift], (points[0] + points[1]) + (points[2] + points[3]));
    }
    add_cluster(forces[source], std::exchange(forces[cluster], Cluster()));
  }
  for (int cluster = 0; detail != Detail::forces && cluster < grid_.real_clusters; ++cluster) {
    if (piece.is_named[cluster] == 0) continue;
    const auto places = points_of(clusters_[cluster]);
    const auto pulls = points_of(forces[cluster]);
    for (int atom = 0; atom < 4; ++atom) virial.add(places[atom], pulls[atom]);
  }
  tally.virial += virial.sum();
}

void PairForces::deliver(int index, std::span<Point> forces) {
  Piece& piece = pieces_[index];
  for (Piece& other : pieces_) {
    for (int first = piece.first, end = 0; &other != &piece && first < piece.end; first = end) {
      end = std::min(piece.end, padded(first + 1, clusters_in_a_run));
      if (other.touches_run[first / clusters_in_a_run] == 0) continue;
      for (int i = first; i < end; ++i) add_cluster(piece.forces[i], std::exchange(other.forces[i], Cluster()));
    }
  }
  const int* const atoms = grid_.atoms.data();
  for (int i = piece.first; i < piece.end; ++i) {
    const auto points = points_of(std::exchange(piece.forces[i], Cluster()));
    // From the last, so that an atom overwrites the spare slots that repeat it.
#pragma GCC unroll 4
    for (int atom = 3; atom >= 0; --atom) forces[atoms[4 * i + atom]] = points[atom];
  }
}

}  // namespace druse::molecular
