#include "search/blocks.hpp"

#include <numeric>

#include "base/error.hpp"
#include "base/text.hpp"

namespace druse {
namespace {

constexpr std::size_t most_mixed_cells = 20'000;
constexpr int largest_multiple = 12;
constexpr double weight_of_proportions = 200;

}  // namespace

Blocks::Blocks(std::vector<Composition> blocks) : blocks_(std::move(blocks)) {
  if (size() > most) fail("a search mixes up to {} elements or blocks, and not {}", most, size());
  for (Composition& block : blocks_) block = block.with_units(1);
  if (!is_mixture()) return;
  // The amounts are (B^T B)^-1 B^T times the counts, where B has a row for each element.
  for (int i = 0; i < size(); ++i) {
    for (const auto& [element, count] : blocks_[i].counts)
      amounts_for_an_atom_.try_emplace(element, Fractions::Zero()).first->second[i] = count;
  }
  Eigen::Matrix4d products = Eigen::Matrix4d::Zero();
  products.diagonal().tail(most - size()).setOnes();
  for (const auto& [element, row] : amounts_for_an_atom_) products += row * row.transpose();
  if (products.determinant() < 0.5) fail("in {}, one block can be made of the others; leave it out", name());
  for (auto& [element, row] : amounts_for_an_atom_) row = products.inverse() * row;
}

Blocks Blocks::parse(std::string_view formula) {
  const std::string plain = replaced(formula, "–", "-");
  if (!holds(plain, "-")) return Blocks({Composition::parse(plain)});
  std::vector<Composition> blocks;
  for (const std::string_view part : split(plain, "-")) blocks.push_back(Composition::parse(part));
  if (std::ssize(blocks) != std::ranges::count(plain, '-') + 1)
    fail("formula '{}': a dash stands between two elements or blocks, as in Ni-Al or MgO-SiO2", excerpt(plain));
  return Blocks(std::move(blocks));
}

std::string Blocks::name() const {
  std::string text;
  for (const Composition& block : blocks_) text += (text.empty() ? "" : "-") + block.formula();
  return text;
}

Blocks::Amounts Blocks::amounts_in(int units) const {
  if (!is_mixture()) return {units};
  Amounts amounts{};
  for (int i = 0; i < size(); ++i, units /= radix) amounts[i] = units % radix;
  return amounts;
}

int Blocks::units_from(const Amounts& amounts) const {
  int units = 0;
  for (int i = size() - 1; i >= 0; --i) {
    if (amounts[i] < 0 || (is_mixture() && amounts[i] >= radix)) return 0;
    units = radix * units + amounts[i];
  }
  return units;
}

Composition Blocks::cell(int units) const {
  const Amounts amounts = amounts_in(units);
  Composition total;
  for (int i = 0; i < size(); ++i) {
    if (amounts[i] == 0) continue;
    for (const auto& [element, count] : blocks_[i].counts) total.counts[element] += amounts[i] * count;
  }
  return total;
}

int Blocks::atoms_in(int units) const {
  const Amounts amounts = amounts_in(units);
  int atoms = 0;
  for (int i = 0; i < size(); ++i) atoms += amounts[i] * blocks_[i].atoms();
  return atoms;
}

int Blocks::units_of(const Composition& composition) const {
  if (!is_mixture()) return composition.with_units(1) == blocks_[0] ? composition.formula_units() : 0;
  Fractions amounts = Fractions::Zero();
  for (const auto& [element, count] : composition.counts) {
    if (!amounts_for_an_atom_.contains(element)) return 0;
    amounts += count * amounts_for_an_atom_.at(element);
  }
  for (int multiple = 1; multiple <= largest_multiple; ++multiple) {
    Amounts whole{};
    for (int i = 0; i < size(); ++i) whole[i] = static_cast<int>(std::lround(multiple * amounts[i]));
    const int units = units_from(whole);
    if (units > 0 && cell(units) == composition.with_units(multiple * composition.formula_units())) return units;
  }
  return 0;
}

int Blocks::proportions_of(int units) const {
  const Amounts amounts = amounts_in(units);
  return units / std::max(1, std::accumulate(amounts.begin(), amounts.end(), 0, std::gcd<int, int>));
}

bool Blocks::divides(int units, int larger) const {
  return larger % units == 0 && proportions_of(units) == proportions_of(larger);
}

Fractions Blocks::fractions_of(int units) const {
  const Amounts amounts = amounts_in(units);
  Fractions atoms = Fractions::Zero();
  for (int i = 0; i < size(); ++i) atoms[i] = amounts[i] * blocks_[i].atoms();
  return atoms / atoms.sum();
}

std::vector<int> Blocks::cells_up_to(int atoms) const {
  if (atoms > most_mixed_atoms)
    fail("max_atoms is {}, but the cells of a mixture have at most {}", atoms, most_mixed_atoms);
  std::vector<std::pair<int, Amounts>> cells = {{0, {}}};
  for (int i = 0; i < size(); ++i) {
    const int own = blocks_[i].atoms();
    if (own > atoms) fail("max_atoms is {}, but one unit of {} has {} atoms", atoms, blocks_[i].formula(), own);
    for (std::size_t smaller = 0; smaller < cells.size(); ++smaller) {
      auto [count, amounts] = cells[smaller];
      ++amounts[i];
      if (count + own <= atoms) cells.emplace_back(count + own, amounts);
      if (cells.size() > most_mixed_cells)
        fail("{} has over {} cells of up to {} atoms; use a lower max_atoms", name(), most_mixed_cells, atoms);
    }
  }
  std::ranges::sort(cells);
  std::vector<int> units(cells.size() - 1);
  for (std::size_t i = 0; i < units.size(); ++i) units[i] = units_from(cells[i + 1].second);
  return units;
}

Fingerprint Blocks::marked(Fingerprint fingerprint, int units) const {
  if (!is_mixture()) return fingerprint;
  for (const double fraction : fractions_of(units))
    fingerprint.values.push_back(static_cast<float>(weight_of_proportions * fraction));
  return fingerprint;
}

}  // namespace druse
