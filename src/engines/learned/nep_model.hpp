#pragma once

#include <array>
#include <vector>

#include "base/algebra.hpp"
#include "crystal/element.hpp"

// A neuroevolution potential (Fan et al., J. Chem. Phys. 157, 114801). Around each atom,
//   q_n = sum_j g_n(r_j)   and   A_nlm = sum_j h_n(r_j) Y_lm(r_j / |r_j|),
// where g_n and h_n are sums of f_k = (T_k(2 (t - 1)^2 - 1) + 1) (1 + cos pi t) / 4, and t goes from 0 to 1 at the
// cut-off. The atom's energy is a function of the q_n and of rotational invariants of each A_n.
namespace druse {

inline constexpr int highest_nep_l = 8;

/// Where A_lm is: l from 1, and m from 0 to 2l.
constexpr int harmonic_index(int l, int m) { return l * l - 1 + m; }

struct Invariant {
  enum class Kind : std::uint8_t {
    power,          ///< sum_m A_lm^2
    squared_power,  ///< 7/15 of the square of that, which NEP calls q_1111
    triple,         ///< three A's, coupled by Wigner's 3j symbols
  };
  struct Coupling {
    std::array<int, 3> harmonics;
    double weight;
  };

  Kind kind;
  int l;  ///< the highest
  std::vector<Coupling> couplings;

  /// The sum of the degrees must be even, and the last the highest.
  static Invariant triple_of(std::array<int, 3> degrees);
};

/// The screened repulsion of two nuclei (Ziegler, Biersack and Littmark), which a cosine takes to zero between two
/// radii.
struct CoreRepulsion {
  double inner = 0, outer = 0;                       ///< Å; there is none if they are equal
  std::array<double, 4> strengths{}, decay_rates{};  ///< E = sum_i strength_i exp(-rate_i r) / r

  /// The screening function is sum_i a_i exp(-b_i x), listed as a_1, b_1, a_2, ...
  static CoreRepulsion between(Element a, Element b, double inner, double outer,
                               const std::array<double, 8>& screening = universal_screening);

  static constexpr std::array<double, 8> universal_screening = {0.18175, 3.1998, 0.50986, 0.94229,
                                                                0.28022, 0.4029, 0.02817, 0.20162};
};

/// What a neighbour of one element adds to a centre of another.
struct NepPair {
  double origin = 0;  ///< the distance at which t is 0
  double radial_cutoff = 0, angular_cutoff = 0;
  Eigen::MatrixXd radial, angular;  ///< a row for each n, and a column for each f_k
  CoreRepulsion core;
  double wall = 0;  ///< below this distance, a stiff spring pushes the two apart
};

struct NepLayer {
  enum class Activation : std::uint8_t {
    none,
    tanh,
    gaussian,  ///< exp(W x + bias - |x|^2 / 2)
  };

  Eigen::MatrixXd weights;
  Eigen::VectorXd bias;
  Activation activation;
};

/// E = output . layers(q) + linear . q + offset
struct NepNetwork {
  std::vector<NepLayer> layers;
  Eigen::VectorXd output;
  Eigen::VectorXd linear;
  double offset = 0;
};

struct NepModel {
  std::vector<Element> elements;  ///< a type is an index into these
  std::vector<Invariant> invariants;
  std::vector<NepPair> pairs;        ///< by the centre's type, then the neighbour's
  std::vector<NepNetwork> networks;  ///< by type

  [[nodiscard]] int types() const { return static_cast<int>(elements.size()); }
  [[nodiscard]] const NepPair& pair(int centre, int neighbour) const { return pairs[centre * types() + neighbour]; }
  [[nodiscard]] int radial_channels() const { return static_cast<int>(pairs[0].radial.rows()); }
  [[nodiscard]] int angular_channels() const { return static_cast<int>(pairs[0].angular.rows()); }

  /// The length of q: the radial part, and then each invariant for every n.
  [[nodiscard]] int descriptors() const {
    return radial_channels() + static_cast<int>(invariants.size()) * angular_channels();
  }

  /// How far an atom sees.
  [[nodiscard]] double reach() const;
};

}  // namespace druse
