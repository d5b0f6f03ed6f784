#include "pseudo/gth.hpp"

#include <cmath>
#include <numbers>

#include "base/error.hpp"
#include "base/text.hpp"
#include "pseudo/pseudo_atom.hpp"

namespace druse {

// With x = r / r_loc:  V(r) = -Z erf(x / sqrt 2) / r + exp(-x^2 / 2) sum_i C_i x^(2i).
// The projectors are r^(l + 2i) exp(-r^2 / 2 r_l^2), normalised.
Pseudopotential gth_potential(Element element, Functional functional) {
  const auto start = gth_table.find(fmt::format("\n{} {} ", element.symbol(), name_of(functional)));
  if (start == std::string_view::npos) {
    fail("Druse has no pseudopotential of its own for {} with {}; set pseudo to a folder of UPF files",
         element.symbol(), name_of(functional));
  }
  const Words words = split(before(gth_table.substr(start + 1), "\n"));
  auto word = words.begin() + 2;
  const auto next = [&] { return parse_number(*word++).value_or(0); };

  Pseudopotential pseudo{element, next(), std::string(name_of(functional)), fmt::format("GTH {}", element.symbol())};
  // The trapezoid rule converges exponentially on Gaussians; the grid grows coarser where only wide ones are left.
  const Eigen::ArrayXd steps = Eigen::ArrayXd::LinSpaced(240, 1, 240) / 90;
  pseudo.grid = {1.6 * steps.sinh(), 1.6 / 90 * steps.cosh()};
  const Eigen::ArrayXd& r = pseudo.grid.r;
  const auto gaussian = [](const Eigen::ArrayXd& x) -> Eigen::ArrayXd { return (-(x.square() / 2).min(200)).exp(); };

  const Eigen::ArrayXd x = r / next();
  pseudo.short_range = r.binaryExpr(x, [&](double radius, double scaled) {
    return pseudo.valence * (std::erfc(scaled / std::numbers::sqrt2) - std::erfc(radius));
  });
  for (int i = 0, terms = static_cast<int>(next()); i < terms; ++i)
    pseudo.short_range += next() * r * x.pow(2 * i) * gaussian(x);

  for (int l = 0, channels = static_cast<int>(next()); l < channels; ++l) {
    const Eigen::ArrayXd scaled = r / next();
    const auto count = static_cast<int>(next());
    std::vector<Eigen::ArrayXd> projectors;
    Eigen::MatrixXd coupling(count, count);
    for (int i = 0; i < count; ++i) {
      const Eigen::ArrayXd shape = scaled.pow(l + 2 * i + 1) * gaussian(scaled);
      projectors.emplace_back(shape / std::sqrt((pseudo.grid.weights * shape.square()).sum()));
      for (int j = i; j < count; ++j) coupling(i, j) = coupling(j, i) = next();
    }
    pseudo.add_projectors(l, projectors, coupling);
  }
  solve_pseudo_atom(pseudo);
  return pseudo;
}

}  // namespace druse
