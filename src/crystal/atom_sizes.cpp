#include "crystal/atom_sizes.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <numbers>

#include "base/units.hpp"

namespace druse {
namespace {

struct Size {
  double electronegativity;
  double element_volume;  ///< Å^3 for each atom of the dense solid
  double cation_radius;   ///< Å, of the usual ion, near Shannon's
  double anion_volume;    ///< Å^3 in its salts; 0 for elements that do not form anions
};

// Round model-chosen values. Elements after Am take its row.
// clang-format off
constexpr std::array<Size, 95> sizes = {{
    {2.20, 9, 0.1, 9}, {4.0, 14, 0, 0}, {0.98, 21, 0.76, 0}, {1.57, 8.1, 0.35, 0},                  // H He Li Be
    {2.04, 7.5, 0.2, 9}, {2.55, 7, 0.16, 12}, {3.04, 15, 0.15, 14}, {3.44, 15, 0.1, 13.5},          // B C N O
    {3.98, 16, 0, 15}, {4.0, 20, 0, 0}, {0.93, 38, 1.02, 0}, {1.31, 23, 0.72, 0},                   // F Ne Na Mg
    {1.61, 16.6, 0.54, 0}, {1.90, 19, 0.4, 18}, {2.19, 21, 0.38, 23}, {2.58, 25, 0.3, 28},          // Al Si P S
    {3.16, 29, 0.27, 32}, {3.2, 37, 0, 0}, {0.82, 73, 1.38, 0}, {1.00, 43, 1.06, 0},                // Cl Ar K Ca
    {1.36, 25, 0.75, 0}, {1.54, 17.6, 0.61, 0}, {1.63, 13.8, 0.58, 0}, {1.66, 12, 0.62, 0},         // Sc Ti V Cr
    {1.55, 12.2, 0.75, 0}, {1.83, 11.8, 0.7, 0}, {1.88, 11.1, 0.7, 0}, {1.91, 10.9, 0.69, 0},       // Mn Fe Co Ni
    {1.90, 11.8, 0.75, 0}, {1.65, 15.2, 0.74, 0}, {1.81, 19.5, 0.62, 0}, {2.01, 22, 0.53, 22},      // Cu Zn Ga Ge
    {2.18, 22, 0.5, 28}, {2.55, 27, 0.5, 33}, {2.96, 34, 0.4, 40}, {3.00, 45, 0, 0},                // As Se Br Kr
    {0.82, 89, 1.52, 0}, {0.95, 56, 1.24, 0}, {1.22, 33, 0.96, 0}, {1.33, 23.3, 0.78, 0},           // Rb Sr Y Zr
    {1.6, 18, 0.66, 0}, {2.16, 15.6, 0.62, 0}, {1.9, 14.3, 0.64, 0}, {2.2, 13.6, 0.62, 0},          // Nb Mo Tc Ru
    {2.28, 13.8, 0.66, 0}, {2.20, 14.7, 0.8, 0}, {1.93, 17.1, 1.1, 0}, {1.69, 21.6, 0.95, 0},       // Rh Pd Ag Cd
    {1.78, 26, 0.8, 0}, {1.96, 27, 0.72, 0}, {2.05, 30, 0.7, 35}, {2.1, 34, 0.8, 43},               // In Sn Sb Te
    {2.66, 42, 0.7, 53}, {2.6, 58, 0.6, 0}, {0.79, 110, 1.67, 0}, {0.89, 63, 1.42, 0},              // I Xe Cs Ba
    {1.10, 37, 1.12, 0}, {1.12, 34, 1.05, 0}, {1.13, 34.5, 1.08, 0}, {1.14, 34, 1.06, 0},           // La Ce Pr Nd
    {1.13, 33.6, 1.05, 0}, {1.17, 33, 1.04, 0}, {1.2, 48, 1.1, 0}, {1.20, 33, 1.01, 0},             // Pm Sm Eu Gd
    {1.1, 32, 0.99, 0}, {1.22, 31.5, 0.98, 0}, {1.23, 31, 0.96, 0}, {1.24, 30.6, 0.95, 0},          // Tb Dy Ho Er
    {1.25, 30, 0.94, 0}, {1.1, 41, 0.95, 0}, {1.27, 29.5, 0.92, 0}, {1.3, 22.3, 0.77, 0},           // Tm Yb Lu Hf
    {1.5, 18, 0.66, 0}, {2.36, 15.9, 0.62, 0}, {1.9, 14.7, 0.6, 0}, {2.2, 14, 0.62, 0},             // Ta W Re Os
    {2.20, 14.1, 0.63, 0}, {2.28, 15.1, 0.7, 0}, {2.54, 17, 1.0, 0}, {2.00, 23, 1.05, 0},           // Ir Pt Au Hg
    {1.62, 28.6, 1.3, 0}, {2.33, 30, 1.2, 0}, {2.02, 35, 1.08, 40}, {2.0, 38, 1.0, 0},              // Tl Pb Bi Po
    {2.2, 42, 0.7, 58}, {2.2, 65, 0, 0}, {0.7, 115, 1.8, 0}, {0.9, 68, 1.5, 0},                     // At Rn Fr Ra
    {1.1, 45, 1.15, 0}, {1.3, 33, 1.05, 0}, {1.5, 25, 0.95, 0}, {1.38, 21, 0.95, 0},                // Ac Th Pa U
    {1.36, 19, 0.95, 0}, {1.28, 22, 0.95, 0}, {1.3, 29, 1.0, 0},                                    // Np Pu Am
}};
// clang-format on

const Size& size_of(Element element) { return sizes[std::min<std::size_t>(element.number(), sizes.size()) - 1]; }

/// How fully an element is a cation (towards +1) or an anion (towards -1) in a compound. It follows the difference
/// in electronegativity, and falls where there are too few partners to take or give the electrons.
double ionicity(const Composition& composition, Element element) {
  double total = 0;
  for (const auto& [other, count] : composition.counts) {
    const double difference = electronegativity(other) - electronegativity(element);
    const Element acceptor = difference > 0 ? other : element;
    const Element donor = difference > 0 ? element : other;
    if (size_of(acceptor).anion_volume == 0 || size_of(donor).cation_radius == 0) continue;
    const double partners = static_cast<double>(count) / composition.counts.at(element);
    const double supply = std::min(1.0, (difference > 0 ? 1.5 : 3.0) * partners);
    total += std::copysign(supply * (1 - std::exp(-difference * difference)), difference);
  }
  return std::clamp(total, -1.0, 1.0);
}

double volume_at_zero_pressure(const Composition& composition, Element element) {
  const Size& size = size_of(element);
  const double charged = ionicity(composition, element);
  const double cation_volume = 1 + 2 * (4 * std::numbers::pi / 3) * std::pow(size.cation_radius, 3);
  return std::lerp(size.element_volume, charged > 0 ? cation_volume : size.anion_volume, std::abs(charged));
}

}  // namespace

double electronegativity(Element element) { return size_of(element).electronegativity; }

double estimated_volume_per_atom(const Composition& composition, double pressure) {
  double volume = 0;
  for (const auto& [element, count] : composition.counts) {
    volume += count * volume_at_zero_pressure(composition, element) / composition.atoms();
  }
  // Murnaghan's equation with B' = 4. Dense solids are stiff: this bulk modulus runs from diamond's to caesium's.
  const double bulk_modulus = 170 * units::gpa * std::pow(10 / volume, 1.8);
  return volume * std::pow(1 + 4 * std::max(pressure, 0.0) / bulk_modulus, -0.25);
}

double estimated_contact(const Composition& composition, Element a, Element b) {
  const double bond = a.covalent_radius() + b.covalent_radius();
  const double both_anions = std::min(-ionicity(composition, a), -ionicity(composition, b));
  if (both_anions <= 0) return bond;
  const double touching = (std::cbrt(size_of(a).anion_volume) + std::cbrt(size_of(b).anion_volume)) * 0.55;
  return std::max(bond, std::lerp(bond, touching, both_anions));
}

}  // namespace druse
