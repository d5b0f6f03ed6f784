#include "pseudo/upf_writer.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <numbers>

#include "pseudo/upf.hpp"

namespace druse {
namespace {

std::string upf_array(std::string_view name, std::string_view attributes, const Eigen::ArrayXd& values) {
  std::string text = fmt::format("<{} type=\"real\" size=\"{}\" columns=\"4\"{}>\n", name, values.size(), attributes);
  for (int i = 0; i < values.size(); ++i)
    text += fmt::format("{:19.11e}{}", std::abs(values[i]) < 1e-30 ? 0 : values[i],
                        i % 4 == 3 || i + 1 == values.size() ? "\n" : "");
  return text + fmt::format("</{}>\n", name);
}

/// An even function, from its product with a power of r.
Eigen::ArrayXd divided_by(const Eigen::ArrayXd& values, const Eigen::ArrayXd& power_of_r) {
  Eigen::ArrayXd even = values / power_of_r.max(1e-30);
  even[0] = (4 * even[1] - even[2]) / 3;
  return even;
}

}  // namespace

std::string format_upf(const Pseudopotential& pseudo, std::string_view notes) {
  const Eigen::ArrayXd& r = pseudo.grid.r;
  int top_l = 0;
  Eigen::Index reach = 0;
  for (const Shell& projector : pseudo.projectors) {
    top_l = std::max(top_l, projector.l);
    reach = std::max(reach, (r <= (projector.r_times_f != 0).select(r, 0).maxCoeff()).count() / 2 * 2 + 3);
  }
  const auto cutoffs = pseudo.hinted_cutoffs.value_or(std::array<double, 3>{});
  std::string functional = pseudo.functional == "lda" ? "pz" : pseudo.functional;
  std::ranges::transform(functional, functional.begin(), [](char letter) { return letter - 'a' + 'A'; });
  const bool has_core = pseudo.core_density.size() > 0;

  std::string text = fmt::format(R"(<UPF version="2.0.1">
<PP_INFO>
{}
{} {}
</PP_INFO>
<PP_HEADER generated="Druse" author="" date="" comment="" element="{}" pseudo_type="NC" relativistic="scalar"
 is_ultrasoft="F" is_paw="F" is_coulomb="F" has_so="F" has_wfc="F" has_gipaw="F" core_correction="{}" functional="{}"
 z_valence="{}" total_psenergy="0" wfc_cutoff="{}" rho_cutoff="{}" l_max="{}" l_local="-1" mesh_size="{}"
 number_of_wfc="{}" number_of_proj="{}"/>
)",
                                 notes, upf_hints_label, fmt::join(cutoffs, " "), pseudo.element.symbol(),
                                 has_core ? 'T' : 'F', functional, pseudo.valence, 2 * cutoffs[2], 8 * cutoffs[2],
                                 top_l, r.size(), pseudo.orbitals.size(), pseudo.projectors.size());
  text += "<PP_MESH>\n" + upf_array("PP_R", "", r) + upf_array("PP_RAB", "", Eigen::ArrayXd::Constant(r.size(), r[1])) +
          "</PP_MESH>\n";
  if (has_core) text += upf_array("PP_NLCC", "", divided_by(pseudo.core_density, 4 * std::numbers::pi * r.square()));
  const Eigen::ArrayXd erf = r.unaryExpr([](double x) { return std::erf(x); });
  text += upf_array("PP_LOCAL", "", 2 * divided_by(pseudo.short_range - pseudo.valence * erf, r));

  text += "<PP_NONLOCAL>\n";
  Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(std::ssize(pseudo.projectors), std::ssize(pseudo.projectors));
  for (int i = 0; i < coupling.rows(); ++i) {
    const Shell& projector = pseudo.projectors[i];
    coupling(i, i) = 2 * projector.weight;
    text +=
        upf_array(fmt::format("PP_BETA.{}", i + 1),
                  fmt::format(R"( index="{}" angular_momentum="{}" cutoff_radius_index="{}" cutoff_radius="{:.2f}")",
                              i + 1, projector.l, reach, r[reach - 1]),
                  projector.r_times_f);
  }
  text += upf_array("PP_DIJ", "", coupling.reshaped()) + "</PP_NONLOCAL>\n<PP_PSWFC>\n";
  for (int i = 0; i < std::ssize(pseudo.orbitals); ++i) {
    const Shell& orbital = pseudo.orbitals[i];
    text += upf_array(fmt::format("PP_CHI.{}", i + 1),
                      fmt::format(R"( index="{}" label="{}" l="{}" occupation="{}")", i + 1, orbital.label, orbital.l,
                                  orbital.weight),
                      orbital.r_times_f);
  }
  return text + "</PP_PSWFC>\n" + upf_array("PP_RHOATOM", "", pseudo.valence_density) + "</UPF>\n";
}

}  // namespace druse
