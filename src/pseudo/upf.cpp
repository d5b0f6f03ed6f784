#include "pseudo/upf.hpp"

#include <algorithm>
#include <cmath>
#include <numbers>
#include <pugixml.hpp>

#include "base/error.hpp"
#include "base/text.hpp"
#include "pseudo/pseudo_atom.hpp"

namespace druse {
namespace {

constexpr int most_mesh_points = 100'000;
constexpr int most_radial_functions = 100;
constexpr std::string_view white_space = " \t\r\n,";

/// In bohr. Past these the local potential is taken as Coulomb's. ONCVPSP's has noise there, which its weight of r^2
/// would turn into a wrong equation of state.
constexpr double oncv_reach = 6;
constexpr double usual_reach = 10;

/// The name of a functional, from the short name or the four parts that Quantum ESPRESSO uses.
std::string functional_called(std::string_view written) {
  const std::string lower = lowercase(written);
  Words words = split(lower, " \t\n-+");
  if (words.size() > 4) words.resize(4);
  const auto has = [&](std::string_view word) { return std::ranges::count(words, word); };
  const auto is_only = [&](std::string_view allowed) {
    const Words known = split(allowed);
    return !words.empty() && std::ranges::all_of(words, [&](auto word) { return std::ranges::count(known, word) > 0; });
  };
  if (is_only("lda sla pz pw vwn nogx nogc")) return "lda";
  if (is_only("sla pw pbe pbx pbc") && (has("pbe") > 0 || has("pbx") + has("pbc") == 2)) return "pbe";
  if (is_only("sla pw pbesol psx psc") && (has("pbesol") > 0 || has("psx") + has("psc") == 2)) return "pbesol";
  return excerpt(trimmed(written));
}

class UpfReader {
 public:
  UpfReader(std::string text, std::string file_name) : file_name_(std::move(file_name)) {
    is_oncv_ = text.find("ONCVPSP") != std::string::npos;
    if (const auto label = text.find(upf_hints_label); label != std::string::npos) {
      const Eigen::ArrayXd hints =
          numbers(split(before(std::string_view(text).substr(label + upf_hints_label.size()), "\n"), white_space), 3,
                  "the line of cut-offs");
      if (hints.minCoeff() < 1 || hints.maxCoeff() > 1000) fail("its cut-offs are not from 1 to 1000 Ha");
      pseudo_.hinted_cutoffs = {hints[0], hints[1], hints[2]};
    }
    // The opening notes are free text, not XML. Their lines are kept for the sake of line numbers.
    const auto notes = text.find("<PP_INFO");
    const auto notes_end = text.rfind("</PP_INFO>");
    if (notes < notes_end && notes_end != std::string::npos) {
      const std::span free_text(&text[notes], notes_end + std::strlen("</PP_INFO>") - notes);
      std::ranges::replace_if(free_text, [](char c) { return c != '\n'; }, ' ');
    }
    if (text.find("<PP_HEADER") == std::string::npos) fail("no PP_HEADER; it is cut short, or not UPF version 1 or 2");
    const auto parsed = document_.load_buffer(text.data(), text.size(), pugi::parse_default | pugi::parse_fragment,
                                              pugi::encoding_utf8);
    if (!parsed) {
      const auto line = 1 + std::count(text.begin(), text.begin() + std::min(parsed.offset, std::ssize(text)), '\n');
      fail("it is cut short or damaged near line {} ({}); fetch it again", line, parsed.description());
    }
    is_version_2_ = !document_.child("UPF").empty();
    root_ = is_version_2_ ? document_.child("UPF") : document_.root();
  }

  Pseudopotential read() {
    pseudo_.source = file_name_;
    is_version_2_ ? read_header_2() : read_header_1();
    const auto mesh = child(root_, "PP_MESH");
    pseudo_.grid = {on_mesh(child(mesh, "PP_R")), simpson_weights(points_) * on_mesh(child(mesh, "PP_RAB"))};
    const Eigen::ArrayXd& r = pseudo_.grid.r;
    if (r[0] < 0 || (r.tail(points_ - 1) <= r.head(points_ - 1)).any() || (pseudo_.grid.weights < 0).any() ||
        r[points_ - 1] < 2)
      fail("PP_MESH is not a rising mesh of radii that reaches past the core");

    const Eigen::ArrayXd erf = r.unaryExpr([](double x) { return std::erf(x); });
    const Eigen::ArrayXd short_range = r * on_mesh(child(root_, "PP_LOCAL")) / 2 + pseudo_.valence * erf;
    pseudo_.short_range = (r <= (is_oncv_ ? oncv_reach : usual_reach)).select(short_range, 0);
    const Eigen::Index edge = (r <= oncv_reach).count() - 1;
    if (edge < 0 || std::abs(short_range[edge]) > 0.2)
      fail("PP_LOCAL does not end as the potential of a charge of {}", pseudo_.valence);
    if (has_core_)
      pseudo_.core_density =
          (r <= usual_reach).select(4 * std::numbers::pi * r.square() * on_mesh(child(root_, "PP_NLCC")), 0);
    pseudo_.valence_density = (r <= 2 * usual_reach).select(on_mesh(child(root_, "PP_RHOATOM")), 0);
    if (projectors_ > 0) read_projectors(child(root_, "PP_NONLOCAL"));
    read_orbitals(root_.child("PP_PSWFC"));
    return std::move(pseudo_);
  }

 private:
  template <class... Args>
  [[noreturn]] void fail(fmt::format_string<Args...> format, Args&&... args) const {
    druse::fail("{}: {}", file_name_, fmt::format(format, std::forward<Args>(args)...));
  }

  [[nodiscard]] pugi::xml_node child(pugi::xml_node parent, const std::string& name) const {
    const auto node = parent.child(name.c_str());
    if (node.empty()) fail("{} is missing; the file may be cut short", name);
    return node;
  }

  [[nodiscard]] double number(std::string_view word, std::string_view where) const {
    const auto value = parse_number(trimmed(word));
    if (!value || std::abs(*value) > 1e30) fail("{} holds '{}' where a finite number should be", where, excerpt(word));
    return *value;
  }

  [[nodiscard]] int whole(std::string_view word, std::string_view what, int least, int most) const {
    const double value = number(word, what);
    if (value != std::floor(value) || value < least || value > most)
      fail("{} is {}, but must be from {} to {}", what, value, least, most);
    return static_cast<int>(value);
  }

  [[nodiscard]] Eigen::ArrayXd numbers(std::span<const std::string_view> words, int count,
                                       std::string_view where) const {
    if (std::ssize(words) < count) fail("{} is cut short: it has {} of {} numbers", where, words.size(), count);
    Eigen::ArrayXd values(count);
    for (int i = 0; i < count; ++i) values[i] = number(words[i], where);
    return values;
  }

  [[nodiscard]] Eigen::ArrayXd on_mesh(pugi::xml_node node) const {
    return numbers(split(node.child_value(), white_space), points_, node.name());
  }

  /// The words of each line that has any. Version 1 follows values with remarks.
  [[nodiscard]] std::vector<Words> lines_of(pugi::xml_node node, int least) const {
    std::vector<Words> lines;
    for (const auto line : split(node.child_value(), "\n")) {
      if (Words words = split(line, white_space); !words.empty()) lines.push_back(std::move(words));
    }
    if (std::ssize(lines) < least) fail("{} is cut short", node.name());
    return lines;
  }

  static bool is_true(std::string_view word) { return lowercase(without(word, ". ")).starts_with('t'); }

  void set_kind(std::string_view symbol, std::string_view kind, bool has_spin_orbit) {
    const std::string lower = lowercase(trimmed(kind));
    const auto refuse = [&](std::string_view what) {
      fail("it is {}; Druse takes norm-conserving potentials without spin-orbit coupling, such as PseudoDojo's NC SR",
           what);
    };
    if (lower.starts_with("us")) refuse("ultrasoft");
    if (lower == "paw") refuse("a PAW data set");
    if (lower != "nc" && lower != "sl") refuse(fmt::format("of the kind '{}'", excerpt(kind)));
    if (has_spin_orbit) refuse("fully relativistic");
    const auto element = Element::find(trimmed(symbol));
    if (!element) fail("{}", Element::complaint(trimmed(symbol)));
    pseudo_.element = *element;
  }

  void set_sizes(std::string_view valence, std::string_view points, std::string_view orbitals,
                 std::string_view projectors) {
    pseudo_.valence = number(valence, "z_valence");
    if (pseudo_.valence < 0.1 || pseudo_.valence > pseudo_.element.number() + 1)
      fail("a valence of {} is impossible for {}", pseudo_.valence, pseudo_.element.symbol());
    points_ = whole(points, "mesh_size", 20, most_mesh_points);
    orbitals_ = whole(orbitals, "number_of_wfc", 0, most_radial_functions);
    projectors_ = whole(projectors, "number_of_proj", 0, most_radial_functions);
  }

  void read_header_2() {
    const auto header = child(root_, "PP_HEADER");
    const auto value = [&](const char* name) -> std::string_view { return header.attribute(name).value(); };
    std::string_view kind = is_true(value("is_ultrasoft")) ? "US" : value("pseudo_type");
    if (is_true(value("is_paw"))) kind = "PAW";
    set_kind(value("element"), kind, is_true(value("has_so")));
    set_sizes(value("z_valence"), value("mesh_size"), value("number_of_wfc"), value("number_of_proj"));
    has_core_ = is_true(value("core_correction"));
    pseudo_.functional = functional_called(value("functional"));
  }

  void read_header_1() {
    const auto lines = lines_of(child(root_, "PP_HEADER"), 11);
    set_kind(lines[1][0], lines[2][0], !root_.child("PP_ADDINFO").empty() && has_half_integer_j());
    set_sizes(lines[5][0], lines[9][0], lines[10][0], lines[10].size() > 1 ? lines[10][1] : "");
    has_core_ = is_true(lines[3][0]);
    const std::string_view line(lines[4].front().begin(), lines[4].back().end());
    pseudo_.functional = functional_called(line.substr(0, std::min(line.find("Exch"), line.find("exch"))));
  }

  /// The first line of PP_ADDINFO is an orbital's label, n, l, j and occupation. Scalar potentials have j = 0.
  [[nodiscard]] bool has_half_integer_j() const {
    const Words first = lines_of(root_.child("PP_ADDINFO"), 1)[0];
    return first.size() < 4 || number(first[3], "PP_ADDINFO") != 0;
  }

  [[nodiscard]] Shell projector_in(pugi::xml_node node) {
    Shell projector{0, Eigen::ArrayXd::Zero(points_), 0};
    Words words = split(node.child_value(), white_space);
    std::string_view l = node.attribute("angular_momentum").value();
    std::string_view reach = node.attribute("cutoff_radius_index").value();
    if (!is_version_2_) {
      const auto lines = lines_of(node, 3);
      l = lines[0].size() > 1 ? lines[0][1] : "";
      reach = lines[1][0];
      words.erase(words.begin(), words.begin() + std::ssize(lines[0]) + std::ssize(lines[1]));
    }
    projector.l = whole(l, "a projector's angular momentum", 0, highest_l);
    int count = reach.empty() ? 0 : whole(reach, "a projector's cutoff_radius_index", 0, points_);
    if (count == 0) count = points_;
    projector_points_ = std::max(projector_points_, count);
    if (is_version_2_) count = std::max(count, std::min(points_, static_cast<int>(words.size())));
    projector.r_times_f.head(count) = numbers(words, count, node.name());
    return projector;
  }

  [[nodiscard]] Eigen::MatrixXd coupling_in(pugi::xml_node node) const {
    if (is_version_2_)
      return numbers(split(node.child_value(), white_space), projectors_ * projectors_, "PP_DIJ")
          .reshaped(projectors_, projectors_);
    Eigen::MatrixXd coupling = Eigen::MatrixXd::Zero(projectors_, projectors_);
    const int entries = whole(lines_of(node, 1)[0][0], "the size of PP_DIJ", 0, projectors_ * projectors_);
    const auto lines = lines_of(node, entries + 1);
    for (const Words& line : std::span(lines).subspan(1, entries)) {
      const double value = numbers(line, 3, "PP_DIJ")[2];
      const int i = whole(line[0], "an index of PP_DIJ", 1, projectors_) - 1;
      const int j = whole(line[1], "an index of PP_DIJ", 1, projectors_) - 1;
      coupling(i, j) = coupling(j, i) = value;
    }
    return coupling;
  }

  void read_projectors(pugi::xml_node nonlocal) {
    std::vector<Shell> projectors;
    auto node = nonlocal.child("PP_BETA");
    for (int i = 1; i <= projectors_; ++i, node = node.next_sibling("PP_BETA")) {
      if (!is_version_2_ && node.empty()) fail("PP_BETA {} of {} is missing", i, projectors_);
      projectors.push_back(projector_in(is_version_2_ ? child(nonlocal, fmt::format("PP_BETA.{}", i)) : node));
    }
    const Eigen::MatrixXd coupling = coupling_in(child(nonlocal, "PP_DIJ")) / 2;
    // Projectors end with a kink, so the rule for their last points matters: by 4 meV/atom in PseudoDojo's iron. The
    // format's own is Simpson's up to the largest cutoff_radius_index.
    Eigen::ArrayXd end_weights = Eigen::ArrayXd::Zero(points_);
    end_weights.head(projector_points_) =
        simpson_weights(projector_points_) / simpson_weights(points_).head(projector_points_);
    for (int l = 0; l <= highest_l; ++l) {
      std::vector<int> members;
      std::vector<Eigen::ArrayXd> functions;
      for (int i = 0; i < projectors_; ++i) {
        if (projectors[i].l != l) continue;
        members.push_back(i);
        functions.emplace_back(end_weights * projectors[i].r_times_f);
      }
      pseudo_.add_projectors(l, functions, coupling(members, members));
    }
  }

  /// Where the file does not have the neutral atom's orbitals, they are worked out.
  void read_orbitals(pugi::xml_node section) {
    const Words words = split(section.child_value(), white_space);
    std::span rest(words);
    double electrons = 0;
    for (int i = 1; i <= orbitals_ && !section.empty(); ++i) {
      Shell orbital;
      if (is_version_2_) {
        const auto node = child(section, fmt::format("PP_CHI.{}", i));
        orbital = {whole(node.attribute("l").value(), "an orbital's l", 0, 9), on_mesh(node),
                   number(node.attribute("occupation").value(), "an orbital's occupation")};
      } else {
        if (rest.size() < 4) fail("PP_PSWFC is cut short");
        orbital = {whole(rest[1], "an orbital's l", 0, 9), numbers(rest.subspan(4), points_, "PP_PSWFC"),
                   number(rest[2], "PP_PSWFC")};
        rest = rest.subspan(4 + points_);
      }
      if (orbital.weight <= 0 || orbital.l > highest_l) continue;
      orbital.r_times_f *= orbital_window(pseudo_.grid.r);
      electrons += orbital.weight;
      pseudo_.orbitals.push_back(orbital);
    }
    const double charge = (pseudo_.grid.weights * pseudo_.valence_density).sum();
    if (std::max(std::abs(electrons - pseudo_.valence), std::abs(charge - pseudo_.valence)) > 0.2 * pseudo_.valence)
      solve_pseudo_atom(pseudo_);
  }

  std::string file_name_;
  pugi::xml_document document_;
  pugi::xml_node root_;
  bool is_version_2_ = false;
  bool is_oncv_ = false;
  bool has_core_ = false;
  int points_ = 0;
  int orbitals_ = 0;
  int projectors_ = 0;
  int projector_points_ = 3;
  Pseudopotential pseudo_;
};

}  // namespace

Pseudopotential read_upf(std::string text, const std::string& file_name) {
  return UpfReader(std::move(text), file_name).read();
}

}  // namespace druse
