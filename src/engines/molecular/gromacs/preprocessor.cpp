#include "engines/molecular/gromacs/preprocessor.hpp"

#include <set>

#include "base/child.hpp"

namespace druse::molecular {
namespace {

constexpr int deepest_include = 64;
constexpr int most_includes = 20'000;
constexpr int deepest_macro = 16;
constexpr int most_macros_in_a_line = 10'000;
constexpr double largest_parameter = 1e18;

class Preprocessor {
 public:
  Preprocessor(Macros macros, const std::vector<Path>& folders, const std::function<void(const TopologyLine&)>& take)
      : macros_(std::move(macros)), folders_(folders), take_(take) {}

  void read(const Path& file, int depth) {
    const std::string text = read_text(file);
    const std::string name = file.string();
    LineReader reader(text, name);
    std::vector<Branch> branches;
    while (!reader.at_end()) {
      std::string whole(trimmed(before(reader.line("a line"), ";")));
      while (whole.ends_with('\\') && !reader.at_end()) {
        whole.back() = ' ';
        whole += trimmed(before(reader.line("a line"), ";"));
      }
      const bool is_active = branches.empty() || branches.back().is_active;
      if (whole.starts_with('#')) {
        const std::string_view command = trimmed(std::string_view(whole).substr(1));
        const std::string_view verb = before(command, " \t\"<");
        const std::string_view rest = trimmed(command.substr(verb.size()));
        if (!follow_branch(verb, rest, branches, reader) && is_active) obey(verb, rest, file, depth, reader);
      } else if (is_active) {
        TopologyLine line{reader, macros_, whole};
        int replaced_macros = 0;
        expand(whole, 0, replaced_macros, line);
        if (!line.words.empty()) take_(line);
      }
    }
    if (!branches.empty()) reader.fail("an #ifdef or #ifndef has no #endif");
  }

  std::set<std::string, std::less<>> used_macros;

 private:
  struct Branch {
    bool is_active, is_other_active, has_else;
  };

  bool follow_branch(std::string_view verb, std::string_view name, std::vector<Branch>& branches,
                     const LineReader& reader) {
    if (verb == "ifdef" || verb == "ifndef") {
      if (name.empty()) reader.fail("#{} needs a name", verb);
      used_macros.emplace(before(name, " \t"));
      const bool is_reached = branches.empty() || branches.back().is_active;
      const bool is_met = macros_.contains(before(name, " \t")) == (verb == "ifdef");
      branches.push_back({is_reached && is_met, is_reached && !is_met, false});
      return true;
    }
    if (verb == "if" || verb == "elif") reader.fail("#{} is not supported; use #ifdef", verb);
    if (verb != "else" && verb != "endif") return false;
    if (branches.empty() || (verb == "else" && branches.back().has_else)) reader.fail("#{} has no #ifdef", verb);
    branches.back() = {branches.back().is_other_active, false, true};
    if (verb == "endif") branches.pop_back();
    return true;
  }

  void obey(std::string_view verb, std::string_view rest, const Path& file, int depth, const LineReader& reader) {
    const std::string name(before(rest, " \t"));
    if (verb == "define") {
      macros_[name] = trimmed(rest.substr(name.size()));
    } else if (verb == "undef") {
      macros_.erase(name);
    } else if (verb == "include") {
      if (depth == deepest_include) reader.fail("includes nest over {} deep; does a file include itself?", depth);
      if (++includes_ > most_includes) reader.fail("there are over {} includes", most_includes);
      read(included(rest, file, reader), depth + 1);
    } else if (verb == "error") {
      reader.fail("#error {}", excerpt(rest));
    } else {
      reader.fail("#{} is not supported", excerpt(verb));
    }
  }

  [[nodiscard]] Path included(std::string_view quoted, const Path& from, const LineReader& reader) const {
    if (!quoted.starts_with('"') && !quoted.starts_with('<')) reader.fail("#include needs a name in quotes");
    const std::string_view name = before(quoted.substr(1), "\">");
    std::optional<Path> found = find_in_folders({from.parent_path()}, name);
    if (!found) found = find_in_folders(folders_, name);
    if (!found) {
      reader.fail("cannot find '{}'; put it beside this file, or set GMXLIB to the folder that holds the force fields",
                  excerpt(name));
    }
    return *found;
  }

  void expand(std::string_view text, int depth, int& count, TopologyLine& line) {
    for (const std::string_view word : split(text)) {
      const auto macro = macros_.find(word);
      if (macro == macros_.end()) {
        line.words.push_back(word);
        continue;
      }
      if (depth == deepest_macro || ++count > most_macros_in_a_line)
        line.place.fail("the macro {} expands without end", excerpt(word));
      used_macros.emplace(word);
      expand(macro->second, depth + 1, count, line);
    }
  }

  Macros macros_;
  const std::vector<Path>& folders_;
  const std::function<void(const TopologyLine&)>& take_;
  int includes_ = 0;
};

}  // namespace

std::vector<Path> library_folders() {
  std::vector<Path> folders;
  const std::string named = environment_variable("GMXLIB").value_or("");
  for (const std::string_view folder : split(named, ":")) folders.emplace_back(folder);
  if (const auto data = environment_variable("GMXDATA")) folders.push_back(Path(*data) / "top");
  const std::string programs = environment_variable("PATH").value_or("");
  for (const std::string_view folder : split(programs, ":")) folders.push_back(Path(folder) / "../share/gromacs/top");
  folders.insert(folders.end(), {"/usr/local/gromacs/share/gromacs/top", "/usr/share/gromacs/top"});
  return folders;
}

std::optional<Path> find_in_folders(const std::vector<Path>& folders, const Path& name) {
  std::error_code ignored;
  for (const Path& folder : folders) {
    if (std::filesystem::is_regular_file(folder / name, ignored)) return folder / name;
  }
  return std::nullopt;
}

std::string_view TopologyLine::word(std::size_t index, std::string_view expected) const {
  if (index >= words.size()) place.fail("the line ends before {}", expected);
  return words[index];
}

double TopologyLine::number(std::size_t index, std::string_view expected) const {
  const double value = place.number(word(index, expected), expected);
  if (std::abs(value) > largest_parameter) place.fail("{} is over {:g}", expected, largest_parameter);
  return value;
}

int TopologyLine::integer(std::size_t index, std::string_view expected, long least, long most) const {
  return static_cast<int>(place.integer(word(index, expected), expected, least, most));
}

std::vector<double> TopologyLine::numbers(std::size_t first) const {
  std::vector<double> values;
  for (std::size_t i = first; i < words.size(); ++i) values.push_back(number(i, "a parameter"));
  return values;
}

void preprocess(const Path& file, const Macros& macros, const std::vector<Path>& folders,
                const std::function<void(const TopologyLine&)>& take) {
  Preprocessor preprocessor(macros, folders, take);
  preprocessor.read(file, 0);
  for (const auto& [name, value] : macros) {
    // A value may be meant for a branch that is off, but a bare name that nothing asks for is a slip.
    if (!value.empty() || preprocessor.used_macros.contains(name)) continue;
    fail("the .mdp file defines {}, but {} never asks for it{}", excerpt(name), file.string(),
         suggestion(name, std::vector(preprocessor.used_macros.begin(), preprocessor.used_macros.end())));
  }
}

}  // namespace druse::molecular
