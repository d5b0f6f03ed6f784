#include "crystal/neighbours.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "crystal/lattice.hpp"
#include "crystal/neighbour_scan.hpp"

namespace druse {
namespace {

constexpr double most_images = 2e6;
constexpr double most_neighbours = 2e5;
constexpr double most_entries = 6e8;

template <class Both>
void set_point(Both& both, std::size_t index, const Vec3& point) {
  std::get<0>(both)[index] = {static_cast<float>(point.x()), static_cast<float>(point.y()),
                              static_cast<float>(point.z()), 0};
  std::get<1>(both)[index] = {point.x(), point.y(), point.z(), 0};
}

template <class Both>
void resize_both(Both& both, std::size_t size) {
  std::get<0>(both).resize(size);
  std::get<1>(both).resize(size);
}

}  // namespace

void NeighbourList::update(const Structure& structure, double cutoff, const Symmetry* symmetry) {
  if (symmetry != nullptr && symmetry->is_trivial()) symmetry = nullptr;
  cutoff_ = cutoff;
  if (still_holds(structure, cutoff, symmetry)) {
    place(structure);
    if (listing_ == Listing::whole_blocks) blocks_.move(std::get<Points<double>>(positions_));
    return;
  }
  reset();
  range_ = cutoff + skin_;
  choose_images(structure);
  place(structure);

  species_.clear();
  for (const Element element : structure.elements) {
    const auto at = std::ranges::lower_bound(species_, element);
    if (at == species_.end() || *at != element) species_.insert(at, element);
  }
  species_of_atom_.clear();
  atoms_of_species_.assign(species_.size(), 0);
  for (const Element element : structure.elements) {
    species_of_atom_.push_back(static_cast<int>(std::ranges::lower_bound(species_, element) - species_.begin()));
    ++atoms_of_species_[species_of_atom_.back()];
  }
  const int kinds = listing_ == Listing::whole_blocks ? 1 : species_count();
  blocks_.build(std::get<Points<double>>(positions_), species_of_atom_, kinds);
  rank_orbits(symmetry);

  // The scan is in single precision, so it reaches further by what rounding may hide.
  const auto range = static_cast<float>(range_ + 2e-6 * (range_ + structure.lattice.norm()));
  rows_.clear();
  first_row_.assign(1, 0);
  longest_row_ = 0;
  for (int a = 0; a < kinds; ++a) {
    for (int b = 0; b < kinds; ++b) {
      if (b >= a || listing_ == Listing::all_around_each_centre) list_pairs(a, b, range);
      first_row_.push_back(static_cast<int>(rows_.size()));
    }
  }
  inverse_lattice_ = structure.lattice.inverse();
  fractional_ = structure.fractional;
  elements_ = structure.elements;
}

bool NeighbourList::still_holds(const Structure& structure, double cutoff, const Symmetry* symmetry) const {
  if (structure.elements != elements_ || cutoff + 2 * skin_ < range_) return false;
  if (symmetry != nullptr ? symmetry->orbit_of_atom() != orbit_of_atom_ : !orbit_of_atom_.empty()) return false;
  // A pair that was left out is now at least stretch * range - 2 * (largest move) apart.
  const Stretch stretch = stretch_between(inverse_lattice_, structure.lattice);
  const double allowed_move = (stretch.least * range_ - cutoff) / 2;
  if (!(allowed_move >= 0) || stretch.least > 1.1) return false;
  for (int atom = 0; atom < structure.size(); ++atom) {
    const Vec3 move = structure.lattice * (structure.fractional[atom] - fractional_[atom]);
    if (!(move.squaredNorm() <= square(allowed_move))) return false;
  }
  return true;
}

void NeighbourList::choose_images(const Structure& structure) {
  if (!structure.is_finite()) fail("the structure holds a number that is not finite");
  const Mat3 change = reducing_change(structure.lattice);
  const Mat3 reduced = structure.lattice * change;
  const Vec3 reach = (range_ * heights(reduced).cwiseInverse()).array().floor() + 1;
  const double neighbours = 4 * std::numbers::pi / 3 * std::pow(range_, 3) / structure.volume_per_atom();
  const bool is_within_limits = (2 * reach.array() + 1).prod() < most_images && neighbours < most_neighbours;
  if (!is_within_limits) {
    fail("the cell is too small or too flat for a cut-off of {:.3g} Å; check its units", cutoff_);
  }
  if (neighbours * structure.size() / (listing_ == Listing::whole_blocks ? 8 : 1) > most_entries) {
    fail("{} atoms with a cut-off of {:.3g} Å are over the limit of {:g} pairs", structure.size(), cutoff_,
         most_entries);
  }
  const Mat3 to_reduced = change.inverse();
  home_cell_.clear();
  for (const Vec3& position : structure.fractional) {
    const Vec3 inside = to_reduced * position;
    home_cell_.emplace_back(change * (wrapped(inside) - inside));
  }
  lattice_shifts_.clear();
  const IntVec3 steps = reach.cast<int>();
  const double furthest = range_ + reduced.colwise().norm().sum();
  for (int x = -steps.x(); x <= steps.x(); ++x) {
    for (int y = -steps.y(); y <= steps.y(); ++y) {
      for (int z = -steps.z(); z <= steps.z(); ++z) {
        const Vec3 shift(x, y, z);
        if ((reduced * shift).squaredNorm() <= square(furthest)) lattice_shifts_.emplace_back(change * shift);
      }
    }
  }
  resize_both(positions_, home_cell_.size());
  resize_both(shifts_, lattice_shifts_.size());
}

void NeighbourList::place(const Structure& structure) {
  for (std::size_t atom = 0; atom < home_cell_.size(); ++atom) {
    set_point(positions_, atom, structure.lattice * (structure.fractional[atom] + home_cell_[atom]));
  }
  for (std::size_t i = 0; i < lattice_shifts_.size(); ++i)
    set_point(shifts_, i, structure.lattice * lattice_shifts_[i]);
}

void NeighbourList::rank_orbits(const Symmetry* symmetry) {
  weight_of_atom_.assign(species_of_atom_.size(), symmetry != nullptr ? 0 : 1);
  orbit_of_atom_.clear();
  if (symmetry != nullptr) {
    orbit_of_atom_ = symmetry->orbit_of_atom();
    for (const auto& orbit : symmetry->orbits()) weight_of_atom_[orbit.representative] = orbit.size;
  }
  rank_of_lane_.clear();
  for (const auto& block : blocks_.blocks()) {
    for (const int atom : block.atom) {
      rank_of_lane_.push_back(symmetry != nullptr && atom >= 0 ? orbit_of_atom_[atom]
                                                               : static_cast<int>(rank_of_lane_.size()));
    }
  }
}

void NeighbourList::list_pairs(int a, int b, float range) {
  const bool is_halved = a == b && listing_ != Listing::all_around_each_centre;
  NeighbourScan scan{.blocks = blocks_.blocks().data(),
                     .rank_of_lane = rank_of_lane_.data(),
                     .shifts = shifts<float>(),
                     .zero_shift = static_cast<int>(lattice_shifts_.size()) / 2,
                     .range = range};
  for (int block = blocks_.first_block(a); block < blocks_.end_block(a); ++block) {
    const auto& atoms = blocks_.blocks()[block].atom;
    const auto is_centre = [&](int atom) { return atom >= 0 && weight_of_atom_[atom] > 0; };
    if (std::ranges::none_of(atoms, is_centre)) continue;
    blocks_.find_near(block, b, std::get<Points<float>>(shifts_), range, near_);
    if (is_halved && orbit_of_atom_.empty()) {
      // Without symmetry half of the images suffice: later blocks, later shifts of the centre's own, and last itself.
      std::erase_if(near_, [&](const auto& image) {
        return std::pair(image.block, image.shift) <= std::pair(block, scan.zero_shift);
      });
      near_.push_back({block, scan.zero_shift});
    }
    for (int lane = 0; lane < AtomBlocks::width; ++lane) {
      if (!is_centre(atoms[lane])) continue;
      scan.images = near_;
      scan.centre = atoms[lane];
      scan.position = positions<float>()[scan.centre];
      is_halved ? add_halved_rows(scan, rank_of_lane_[block * AtomBlocks::width + lane]) : add_row(scan, 1);
    }
  }
}

void NeighbourList::add_halved_rows(NeighbourScan scan, int rank) {
  const bool is_symmetric = !orbit_of_atom_.empty();
  if (listing_ == Listing::whole_blocks && is_symmetric) {
    add_row(scan, 0.5F);
  } else if (listing_ == Listing::whole_blocks) {
    const auto images = scan.images;
    scan.images = images.first(images.size() - 1);
    add_row(scan, 1);
    scan.images = images.last(1);
    add_row(scan, 0.5F);
  } else if (is_symmetric) {
    scan.lowest_rank = rank + 1;
    add_row(scan, 1);
    scan.lowest_rank = scan.highest_rank = rank;
    add_row(scan, 0.5F);
  } else {
    scan.unshifted_lowest_rank = rank + 1;
    add_row(scan, 1);
  }
}

void NeighbourList::add_row(const NeighbourScan& scan, float share) {
  const int begin = entry_count();
  if (begin > most_entries) fail("the structure is over the limit of {:g} pairs", most_entries);
  grow(neighbours_, begin + (scan.images.size() + 1) * AtomBlocks::width);
  shift_indices_.resize(neighbours_.size());
  const auto scanner = listing_ == Listing::whole_blocks ? scan_blocks : scan_atoms;
  const int count = scanner(scan, &neighbours_[begin], &shift_indices_[begin]);
  if (count == 0 && listing_ != Listing::all_around_each_centre) return;
  rows_.push_back({scan.centre, begin, begin + count, share * static_cast<float>(weight_of_atom_[scan.centre])});
  longest_row_ = std::max(longest_row_, count);
}

}  // namespace druse
