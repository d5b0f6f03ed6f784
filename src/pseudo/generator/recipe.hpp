#pragma once

#include <optional>
#include <string>

#include "crystal/element.hpp"
#include "pseudo/generator/atom.hpp"

namespace druse {

enum class PseudoSet : std::uint8_t { standard, soft };

inline constexpr std::array<std::string_view, 2> pseudo_set_names = {"standard", "soft"};

/// How to make one potential, in atomic units. docs/pseudopotentials.md describes its text.
struct Recipe {
  struct Channel {
    double radius;
    double wave_number;  ///< the kinetic energy past it is made least
    int conditions;      ///< the value and derivatives that are matched at the radius
    int functions;       ///< spherical Bessel functions
    double rise;         ///< from the first energy to the second, where there is no second valence state; 0 for none
    double energy;       ///< the first, where there is no valence state
  };

  Element element;
  std::string text;
  std::vector<Subshell> configuration;
  std::vector<Channel> channels;  ///< by l
  double local_radius = 0;
  double local_shift = 0;  ///< at the nucleus
  double core_height = 0;  ///< of the model core, against the point where the core and the valence are equally dense
  double core_width = 0;

  static Recipe parse(Element element, std::string_view text);

  /// Nothing for the elements that have none.
  static std::optional<Recipe> of(Element element, PseudoSet set);

  [[nodiscard]] double valence() const;

  /// Of the occupied channels, the largest.
  [[nodiscard]] double core_radius() const;
};

/// A line for each element, as "symbol recipe", for each PseudoSet.
extern const std::array<std::string_view, 2> recipe_tables;

}  // namespace druse
