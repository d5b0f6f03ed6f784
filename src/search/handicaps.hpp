#pragma once

#include <span>
#include <vector>

namespace druse {

/// A structure that a dear stage has relaxed, and that a dearer one might.
struct Contender {
  double enthalpy = 0;  ///< eV/atom
  int atoms = 0;
  int operations = 1;  ///< of its symmetry
};

/// What to add to each enthalpy in choosing those that go on. The lowest comes first.
///
/// One that is dear for lack of symmetry gets `margin`, so that it goes on if it may win, but not just to be listed.
/// The leader is spared that: it is the cheapest of those within `tie` of the lowest. Before the last stage, a dear one
/// within `tie` of a cheaper one could only join a tie, and gets infinity.
std::vector<double> handicaps_of(std::span<const Contender> contenders, double margin, double tie, bool is_last);

}  // namespace druse
