#include "molecular_support.hpp"

#include "base/text.hpp"

namespace druse::test {

MolecularCase::MolecularCase(const std::string& name, const std::string& options)
    : gro(reference(name) / "conf.gro"), files{reference(name) / "topol.top"} {
  std::map<std::string_view, std::string_view> lines;
  const std::string usual = read_text(reference(name) / "md.mdp");
  for (const std::string* text : {&usual, &options}) {
    for (const std::string_view line : split(*text, "\n,")) lines[trimmed(before(line, "="))] = line;
  }
  std::string mdp;
  for (const auto& line : lines) mdp += std::string(line.second) + '\n';
  files.mdp = folder.file("md.mdp", mdp);
  if (std::filesystem::exists(reference(name) / "places.gro")) files.restraints = reference(name) / "places.gro";
}

std::vector<std::string> MolecularCase::words(const std::string& command, const std::string& flags) const {
  std::vector<std::string> all = {command, gro, "--top", files.top, "--mdp", files.mdp, "--json"};
  if (!files.restraints.empty()) all.insert(all.end(), {"--restraints", files.restraints});
  for (const std::string_view word : split(flags)) all.emplace_back(word);
  return all;
}

Finished MolecularCase::run(const std::string& command, const std::string& flags) const {
  return test::run(folder, words(command, flags));
}

Eigen::ArrayXd column_in(const Path& run_folder, std::string_view name) {
  const std::string text = read_text(run_folder / "energies.tsv");
  const Words rows = split(text, "\n");
  const Words names = split(rows[0], "\t");
  const auto column = std::ranges::find(names, name) - names.begin();
  Eigen::ArrayXd values(rows.size() - 1);
  for (int row = 0; row < values.size(); ++row)
    values[row] = parse_number(split(rows[row + 1]).at(column)).value_or(NAN);
  return values;
}

}  // namespace druse::test
