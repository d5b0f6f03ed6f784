#include "engines/learned/nep_file.hpp"

#include <fmt/ranges.h>

#include <algorithm>
#include <map>

#include "base/line_reader.hpp"

namespace druse {
namespace {

/// In pm, from H to Pu: the radii of Grimme's D3, after Pyykkö and Atsumi. GPUMD scales ZBL's range by 4/3 of them.
constexpr std::array<int, 94> d3_radii = {
    32,  46,  120, 94,  77,  75,  71,  63,  64,  67,  140, 125, 113, 104, 110, 102, 99,  96,  176,
    154, 133, 122, 121, 110, 107, 104, 100, 99,  101, 109, 112, 109, 115, 110, 114, 117, 189, 167,
    147, 139, 132, 124, 115, 113, 113, 108, 115, 123, 128, 126, 126, 123, 132, 131, 209, 176, 162,
    147, 158, 157, 156, 155, 151, 152, 151, 150, 149, 149, 148, 153, 146, 137, 131, 123, 118, 116,
    111, 112, 113, 132, 130, 130, 136, 131, 138, 142, 201, 181, 167, 158, 152, 153, 154, 155};

/// The optional invariants, in the order of their flags. {1, 0, 0} stands for q_1111.
constexpr std::array<std::array<int, 3>, 6> optional_invariants = {
    {{2, 2, 2}, {1, 0, 0}, {1, 1, 2}, {1, 2, 3}, {2, 3, 3}, {1, 3, 4}}};

const std::vector<std::string> nep_fields = {"format_version", "model", "cutoff",           "n_max", "basis_size",
                                             "l_max",          "ann",   "energy_reference", "zbl"};
const std::vector<std::string> nep_blocks = {"parameters", "q_scaler", "zbl_parameters"};

/// The named lines and blocks of numbers of either layout. NEP4 has one block, without a name.
class NepRecords {
 public:
  /// A line's values, and where it is.
  struct Field {
    LineReader place;
    std::string name;
    Words words;

    [[nodiscard]] double number(std::size_t i) const { return place.number(words[i], name); }
    [[nodiscard]] int integer(std::size_t i, int least, int most) const {
      return static_cast<int>(place.integer(words[i], name, least, most));
    }
  };

  std::vector<std::string> names;
  bool is_versioned = false;
  bool says_zbl = false;

  explicit NepRecords(const PotentialFile& file) : reader_(file.text, file.name) {
    read_first_line();
    std::vector<double>* block = is_versioned ? nullptr : &blocks_[""];
    for (reader_.skip_blank_lines(); !reader_.at_end();) {
      const std::string_view line = trimmed(before(reader_.line({}), "#"));
      if (line.empty()) continue;
      if (const auto number = block != nullptr ? parse_number(line) : std::nullopt) {
        block->push_back(*number);
      } else if (line[0] == '@' && is_versioned) {
        block = open_block(split(line.substr(1)));
      } else if (std::isalpha(static_cast<unsigned char>(line[0])) != 0) {
        add_field(split(line));
        if (is_versioned) block = nullptr;
      } else {
        if (block == nullptr) reader_.fail("'{}' is outside any block", excerpt(line));
        for (const auto word : split(line)) block->push_back(reader_.number(word, "a parameter"));
      }
    }
  }

  [[nodiscard]] bool has(const std::string& name) const { return fields_.contains(name); }

  [[nodiscard]] const Field& field(const std::string& name, std::initializer_list<std::size_t> lengths) const {
    const auto found = fields_.find(name);
    if (found == fields_.end()) reader_.fail("there is no '{}' line", name);
    if (std::ranges::count(lengths, found->second.words.size()) == 0)
      found->second.place.fail("expected {} values for {}", fmt::join(lengths, " or "), name);
    return found->second;
  }

  /// The parameters, the scalers and ZBL's parameters, in a row.
  [[nodiscard]] std::vector<double> numbers(std::array<std::size_t, 3> counts) {
    if (!is_versioned) return take_block("", counts[0] + counts[1] + counts[2]);
    std::vector<double> all;
    for (std::size_t i = 0; i < counts.size(); ++i)
      std::ranges::copy(take_block(nep_blocks[i], counts[i]), std::back_inserter(all));
    return all;
  }

 private:
  void read_first_line() {
    const Words words = split(before(reader_.filled_line("the kind of model"), "#"));
    const std::string kind = words.empty() ? "" : lowercase(words[0]);
    if (!kind.starts_with("nep")) reader_.fail("this is not a NEP model, which starts with nep, nep4 or nep4_zbl");
    is_versioned = kind == "nep";
    says_zbl = kind == "nep4_zbl";
    if (!is_versioned && !says_zbl && kind != "nep4") refuse_model(reader_, kind);
    const long count = reader_.integer(words.size() > 1 ? words[1] : "", "the number of elements", 1, d3_radii.size());
    if (std::ssize(words) != count + 2) reader_.fail("expected {} elements, found {}", count, words.size() - 2);
    for (const auto name : std::span(words).subspan(2)) {
      const auto element = Element::find(name);
      if (!element || element->number() > std::ssize(d3_radii))
        reader_.fail("'{}' is not an element from H to Pu", excerpt(name));
      if (std::ranges::count(names, element->symbol()) > 0) reader_.fail("{} is listed twice", element->symbol());
      names.emplace_back(element->symbol());
    }
  }

  [[noreturn]] static void refuse_model(const LineReader& place, std::string_view kind) {
    place.fail(
        "'{}' models are not supported; Druse reads energy models without charges, spins or dispersion, as nep4, "
        "nep4_zbl or format_version 1",
        excerpt(kind));
  }

  void add_field(const Words& words) {
    const std::string name = lowercase(words[0]);
    if (std::ranges::count(nep_fields, name) == 0)
      reader_.fail("unknown line '{}'{}", excerpt(words[0]), suggestion(name, nep_fields));
    if (!fields_.emplace(name, Field{reader_, name, {words.begin() + 1, words.end()}}).second)
      reader_.fail("there is a second '{}' line", name);
    if (name == "model" && lowercase(field(name, {1}).words[0]) != "nep") refuse_model(reader_, words[1]);
    if (name == "format_version" && field(name, {1}).words[0] != "1")
      reader_.fail("this is format_version {}, and Druse reads 1", excerpt(words[1]));
  }

  std::vector<double>* open_block(const Words& words) {
    const std::string name = words.empty() ? "" : lowercase(words[0]);
    if (words.size() != 2 || std::ranges::count(nep_blocks, name) == 0 || blocks_.contains(name))
      reader_.fail("expected '@ NAME COUNT', once for each of {}", fmt::join(nep_blocks, ", "));
    return &blocks_[name];
  }

  std::vector<double> take_block(const std::string& name, std::size_t count) {
    std::vector<double> values = std::move(blocks_[name]);
    if (values.size() != count) {
      reader_.fail("the header calls for {} numbers{}, but there are {}{}", count, name.empty() ? "" : " in " + name,
                   values.size(), values.size() < count ? "; the file may have been cut short" : "");
    }
    return values;
  }

  LineReader reader_;
  std::map<std::string, Field> fields_;
  std::map<std::string, std::vector<double>> blocks_;
};

/// Takes the wanted elements' part out of the numbers.
class NepAssembly {
 public:
  NepAssembly(NepRecords& records, NepModel& model) : records_(records), types_(records.names.size()) {
    for (const auto* required : {"format_version", "model"}) {
      if (records.is_versioned) std::ignore = records.field(required, {1});
    }
    read_invariants(model);
    for (std::size_t part = 0; part < 2; ++part) {
      channels_[part] = 1 + records.field("n_max", {2}).integer(part, 0, 63);
      basis_[part] = 1 + records.field("basis_size", {2}).integer(part, 0, 63);
    }
    widths_ = {channels_[0] + model.invariants.size() * channels_[1]};
    for (std::size_t layer = 0; layer < 2; ++layer) {
      const int neurons = records.field("ann", {2}).integer(layer, layer == 0 ? 1 : 0, 4096);
      if (neurons == 0) continue;
      network_size_ += (widths_.back() + 1) * neurons;
      widths_.push_back(neurons);
    }
    network_size_ += widths_.back();
    has_zbl_ = records.says_zbl || records.has("zbl");
    is_zbl_flexible_ = has_zbl_ && zbl().number(0) == 0 && zbl().number(1) == 0;
    scalers_ = coefficients_start(1) + types_ * types_ * channels_[1] * basis_[1];
    numbers_ = records.numbers({scalers_, widths_[0], is_zbl_flexible_ ? 5 * types_ * (types_ + 1) : 0});
  }

  [[nodiscard]] NepNetwork network_of(std::size_t type) const {
    using RowMajor = Eigen::Matrix<double, Eigen::Dynamic, Eigen::Dynamic, Eigen::RowMajor>;
    NepNetwork network;
    std::size_t at = type * network_size_;
    for (std::size_t layer = 1; layer < widths_.size(); ++layer) {
      const Eigen::Map<const RowMajor> weights(&numbers_[at], static_cast<long>(widths_[layer]),
                                               static_cast<long>(widths_[layer - 1]));
      at += weights.size();
      network.layers.push_back({weights, -slice(at, widths_[layer]), NepLayer::Activation::tanh});
      at += widths_[layer];
    }
    network.layers[0].weights.array().rowwise() *= slice(scalers_, widths_[0]).array().transpose();
    network.output = slice(at, widths_.back());
    network.offset = -numbers_[types_ * network_size_];
    if (records_.is_versioned) network.offset += records_.field("energy_reference", {types_}).number(type);
    return network;
  }

  [[nodiscard]] NepPair pair_of(std::size_t centre, std::size_t other) const {
    const auto& cutoffs = records_.field("cutoff", {4, 2 * types_ + 2});
    const auto mean_cutoff = [&](std::size_t part) {
      const std::size_t step = cutoffs.words.size() == 4 ? 0 : 2;
      return (cutoffs.number(step * centre + part) + cutoffs.number(step * other + part)) / 2;
    };
    NepPair pair{0, mean_cutoff(0), mean_cutoff(1), coefficients(0, centre, other), coefficients(1, centre, other)};
    if (pair.angular_cutoff < 1 || pair.radial_cutoff < pair.angular_cutoff || pair.radial_cutoff > 100)
      cutoffs.place.fail("cut-offs must be from 1 to 100 Å, the radial one first and no smaller");
    if (has_zbl_) pair.core = core_of(std::min(centre, other), std::max(centre, other));
    return pair;
  }

 private:
  [[nodiscard]] const NepRecords::Field& zbl() const { return records_.field("zbl", {2, 3}); }

  [[nodiscard]] Eigen::VectorXd slice(std::size_t first, std::size_t count) const {
    return Eigen::Map<const Eigen::VectorXd>(&numbers_[first], static_cast<long>(count));
  }

  void read_invariants(NepModel& model) const {
    const auto& field = records_.field("l_max", {3, 4, 5, 6, 7});
    const int top_l = field.integer(0, 1, highest_nep_l);
    for (int l = 1; l <= top_l; ++l) model.invariants.push_back({Invariant::Kind::power, l});
    for (std::size_t flag = 1; flag < field.words.size(); ++flag) {
      const auto& degrees = optional_invariants[flag - 1];
      if (field.integer(flag, 0, 2) == 0) continue;
      if (degrees[2] > top_l) field.place.fail("q_{} needs an l_max of {}", fmt::join(degrees, ""), degrees[2]);
      model.invariants.push_back(degrees[2] == 0 ? Invariant{Invariant::Kind::squared_power, 1}
                                                 : Invariant::triple_of(degrees));
    }
  }

  [[nodiscard]] std::size_t coefficients_start(std::size_t part) const {
    return types_ * network_size_ + 1 + part * types_ * types_ * channels_[0] * basis_[0];
  }

  /// NEP4 stores them as [n][k][pair], and version 1 as [pair][n][k].
  [[nodiscard]] Eigen::MatrixXd coefficients(std::size_t part, std::size_t centre, std::size_t other) const {
    const std::size_t pair = centre * types_ + other;
    const std::size_t count = channels_[part] * basis_[part];
    Eigen::MatrixXd transposed(basis_[part], channels_[part]);
    for (std::size_t i = 0; i < count; ++i) {
      transposed.data()[i] =
          numbers_[coefficients_start(part) + (records_.is_versioned ? pair * count + i : i * types_ * types_ + pair)];
    }
    return transposed.transpose();
  }

  [[nodiscard]] CoreRepulsion core_of(std::size_t low, std::size_t high) const {
    const Element a = Element::find(records_.names[low]).value_or(Element());
    const Element b = Element::find(records_.names[high]).value_or(Element());
    double inner = zbl().number(0);
    double outer = zbl().number(1);
    auto screening = CoreRepulsion::universal_screening;
    if (is_zbl_flexible_) {
      const double* own = &numbers_[scalers_ + widths_[0] + 10 * (low * types_ - low * (low + 1) / 2 + high)];
      inner = own[0];
      outer = own[1];
      std::copy_n(own + 2, screening.size(), screening.begin());
    } else if (zbl().words.size() == 3) {
      inner = 0;
      outer = std::min(outer, zbl().number(2) * (d3_radii[a.number() - 1] + d3_radii[b.number() - 1]) / 75);
    }
    if (inner < 0 || outer <= inner || outer > 100) zbl().place.fail("ZBL needs 0 <= inner radius < outer radius");
    return CoreRepulsion::between(a, b, inner, outer, screening);
  }

  const NepRecords& records_;
  std::size_t types_;
  std::array<std::size_t, 2> channels_{}, basis_{};  ///< radial and angular
  std::vector<std::size_t> widths_;                  ///< of the descriptor and of each hidden layer
  std::size_t network_size_ = 0;
  std::size_t scalers_ = 0;  ///< where they start
  bool has_zbl_ = false;
  bool is_zbl_flexible_ = false;
  std::vector<double> numbers_;
};

}  // namespace

NepModel read_nep(const PotentialFile& file, const WantedElements& wanted) {
  NepRecords records(file);
  NepModel model{wanted.elements};
  const NepAssembly assembly(records, model);
  const auto places = wanted.find_among(records.names, file.name);
  for (const int centre : places) {
    model.networks.push_back(assembly.network_of(centre));
    for (const int other : places) model.pairs.push_back(assembly.pair_of(centre, other));
  }
  return model;
}

}  // namespace druse
