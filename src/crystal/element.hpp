#pragma once

#include <array>
#include <compare>
#include <cstdint>
#include <optional>
#include <string>
#include <string_view>

namespace druse {

/// f(s) = c + sum of a exp(-b s^2), in electrons, with s = sin(theta) / lambda in 1/Å.
struct XRayFormFactor {
  std::array<double, 4> a, b;
  double c;
};

class Element {
 public:
  static constexpr int heaviest = 118;

  constexpr Element() = default;
  constexpr explicit Element(int number) : number_(static_cast<std::uint8_t>(number)) {}

  /// By symbol, in any letter case. D and T are hydrogen.
  static std::optional<Element> find(std::string_view symbol);

  /// The element that an atom's label starts with: Fe1, Fe3+, Na_pv/1a2b, O2a, OW, Si(D).
  static std::optional<Element> in_label(std::string_view label);

  /// "unknown element 'Xx'", with the nearest symbol.
  static std::string complaint(std::string_view symbol);

  [[nodiscard]] constexpr int number() const { return number_; }
  [[nodiscard]] std::string_view symbol() const;
  [[nodiscard]] double mass() const;
  [[nodiscard]] double covalent_radius() const;

  /// Of the neutral atom, from the International Tables for Crystallography, which end at californium.
  [[nodiscard]] std::optional<XRayFormFactor> x_ray_form_factor() const;

  constexpr auto operator<=>(const Element&) const = default;

 private:
  std::uint8_t number_ = 0;
};

}  // namespace druse
