#include "formats/sites.hpp"

#include <algorithm>
#include <cmath>
#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"
#include "crystal/lattice.hpp"
#include "crystal/site_index.hpp"

namespace druse {
namespace {

constexpr std::size_t most_operations = 6144;
constexpr double same_atom = 0.005;  // Å, between an atom and its listed image
constexpr double same_site = 0.15;   // Å, between images of a site given to two or three decimals

/// One coordinate of an operation: a sum of terms such as -x, 2*y, 1/2 or 0.25.
bool parse_row(std::string_view text, Operation& operation, int row) {
  if (text.empty()) return false;
  while (!text.empty()) {
    auto term = text.substr(0, text.find_first_of("+-", 1));
    text.remove_prefix(term.size());
    const int axis = term.back() - 'x';
    if (axis < 0 || axis > 2) {
      const auto shift = parse_fraction(term);
      if (!shift) return false;
      operation.translation[row] += *shift;
      continue;
    }
    term.remove_suffix(1);
    const auto factor = parse_integer(term.find_first_not_of("+-") == std::string_view::npos ? std::string(term) + "1"
                                                                                             : without(term, "*"));
    if (!factor || std::abs(*factor) > 100) return false;
    operation.rotation(row, axis) += static_cast<int>(*factor);
  }
  const double twentyfourths = std::round(24 * operation.translation[row]) / 24;
  if (std::abs(operation.translation[row] - twentyfourths) < 1e-3) operation.translation[row] = twentyfourths;
  return true;
}

Vec3 on_special_position(const Vec3& fractional, const Mat3& lattice, std::span<const Operation> operations) {
  Vec3 total = Vec3::Zero();
  int coinciding = 0;
  for (const Operation& operation : operations) {
    const Vec3 offset = centred(operation(fractional) - fractional);
    if ((lattice * offset).norm() > same_site) continue;
    total += offset;
    ++coinciding;
  }
  return fractional + total / std::max(coinciding, 1);
}

}  // namespace

void check_lattice(const Mat3& lattice) {
  const Vec3 lengths = lattice.colwise().norm();
  if (!lattice.allFinite() || !(std::abs(lattice.determinant()) > 1e-9 * lengths.prod())) {
    fail("the cell has no volume; check its vectors, or its lengths and angles");
  }
  const Vec3 shortest = (lattice * reducing_change(lattice)).colwise().norm();
  if (shortest.minCoeff() < 0.2 || lengths.maxCoeff() > 1e5) {
    fail("the cell has vectors from {:.3g} to {:.3g} Å, outside the limits of 0.2 and 100000 Å; check its units",
         shortest.minCoeff(), lengths.maxCoeff());
  }
}

void drop_repeated_atoms(Structure& structure) {
  if (structure.size() == 0) fail("there are no atoms");
  SiteIndex index(structure.lattice, same_atom, structure.size());
  Structure kept;
  kept.lattice = structure.lattice;
  for (int atom = 0; atom < structure.size(); ++atom) {
    if (!(structure.fractional[atom].cwiseAbs().maxCoeff() < 1e6))
      fail("atom {} is over a million cells away", atom + 1);
    const int twin = index.find(structure.fractional[atom]);
    if (twin < 0) {
      index.add(structure.fractional[atom]);
      kept.add(structure.elements[atom], structure.fractional[atom]);
      if (!structure.pinned.empty()) kept.pinned.push_back(structure.pinned[atom]);
    } else if (kept.elements[twin] != structure.elements[atom]) {
      fail("atom {} ({}) is on the same site as {}; mixed occupancy is not supported, so choose one", atom + 1,
           structure.elements[atom].symbol(), kept.elements[twin].symbol());
    }
  }
  if (std::ranges::all_of(kept.pinned, [](const auto& axes) { return axes == std::array<bool, 3>{}; }))
    kept.pinned.clear();
  structure = std::move(kept);
}

Operation parse_operation(std::string_view text) {
  const std::string plain = lowercase(without(text, " \t\n'\""));
  const Words rows = split(plain, ",");
  Operation operation{IntMat3::Zero(), Vec3::Zero()};
  bool is_valid = rows.size() == 3;
  for (int row = 0; is_valid && row < 3; ++row) is_valid = parse_row(rows[row], operation, row);
  if (!is_valid || std::abs(operation.rotation.cast<double>().determinant()) != 1) {
    fail("'{}' is not a symmetry operation such as '-x, y+1/2, z'", excerpt(text));
  }
  return operation;
}

std::string format_operation(const Operation& operation) {
  std::string text;
  for (int row = 0; row < 3; ++row) {
    std::string terms;
    for (int axis = 0; axis < 3; ++axis) {
      const int factor = operation.rotation(row, axis);
      if (factor != 0) terms += fmt::format("{}{}", factor > 0 ? '+' : '-', "xyz"[axis]);
    }
    const long shift = std::lround(24 * wrapped(operation.translation[row])) % 24;
    if (shift != 0) terms += fmt::format("+{}/{}", shift / std::gcd(shift, 24), 24 / std::gcd(shift, 24));
    text += (row > 0 ? ", " : "") + terms.substr(terms[0] == '+' ? 1 : 0);
  }
  return text;
}

std::vector<Operation> completed_group(std::span<const Operation> operations) {
  std::vector<Operation> generators;
  std::vector<Operation> group(1);
  for (const Operation& operation : operations) {
    if (std::ranges::any_of(group, [&](const Operation& member) { return member.same_as(operation); })) continue;
    generators.push_back(operation);
    group = generated_group(generators, most_operations);
    if (group.empty()) fail("the symmetry operations do not form a group of at most {}", most_operations);
  }
  return group;
}

bool fits_lattice(std::span<const Operation> operations, const Mat3& lattice) {
  const Mat3 inverse = lattice.inverse();
  return std::ranges::all_of(operations, [&](const Operation& operation) {
    const Mat3 cartesian = lattice * operation.rotation.cast<double>() * inverse;
    return (cartesian.transpose() * cartesian - Mat3::Identity()).cwiseAbs().maxCoeff() < 0.01;
  });
}

FilledCell fill_cell(const Mat3& lattice, std::span<const Site> sites, std::span<const Operation> operations) {
  const std::size_t images = sites.size() * operations.size();
  if (images > 200 * static_cast<std::size_t>(most_atoms)) fail("it is over the limit of {} atoms", most_atoms);
  FilledCell filled;
  filled.structure.lattice = lattice;
  SiteIndex index(lattice, operations.size() > 1 ? same_site : same_atom,
                  static_cast<int>(std::min<std::size_t>(images, most_atoms)));
  std::vector<int> site_of_atom;
  for (int s = 0; s < std::ssize(sites); ++s) {
    const Vec3 exact = on_special_position(sites[s].fractional, lattice, operations);
    int multiplicity = 0;
    for (const Operation& operation : operations) {
      const Vec3 image = wrapped(operation(exact));
      const int twin = index.find(image);
      if (twin < 0) {
        if (filled.structure.size() == most_atoms) fail("it is over the limit of {} atoms", most_atoms);
        index.add(image);
        filled.structure.add(sites[s].element, image);
        site_of_atom.push_back(s);
        ++multiplicity;
      } else if (filled.structure.elements[twin] != sites[s].element) {
        fail("{} and {} are on the same site; mixed occupancy is not supported, so choose one",
             excerpt(sites[site_of_atom[twin]].label), excerpt(sites[s].label));
      } else if (site_of_atom[twin] != s) {
        multiplicity = filled.multiplicities[site_of_atom[twin]];
      }
    }
    filled.multiplicities.push_back(multiplicity);
  }
  return filled;
}

}  // namespace druse
