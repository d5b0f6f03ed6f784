#include <array>

#include "base/text.hpp"
#include "cli/command.hpp"

namespace druse::cli {
namespace {

/// A command or a flag, as a shell offers it.
struct Offer {
  std::string word;
  std::string help;
  bool takes_value = false;
  std::vector<Offer> flags;
};

/// The first sentence, without what would need quoting in some shell.
std::string hint_from(std::string_view help) {
  if (help.ends_with('.')) help.remove_suffix(1);
  return replaced(without(help.substr(0, help.find(". ")), "`[]\\"), "'", "’");
}

std::vector<Offer> offers_for(const std::vector<std::unique_ptr<Command>>& commands) {
  std::vector<Offer> offers;
  for (const auto& command : commands) {
    const auto description = command->describe();
    Offer offer{description.name, hint_from(description.summary)};
    Settings settings;
    command->declare(settings);
    for (const Setting& setting : settings.all()) {
      const auto flags = flags_of(setting);
      for (const std::string& flag : flags)
        offer.flags.push_back({flag, flag == flags[0] ? hint_from(setting.help) : "", flags.size() == 1});
    }
    offer.flags.insert(offer.flags.end(), {{"--json", hint_from(json_help)}, {"--help", "Describe the command"}});
    offers.push_back(std::move(offer));
  }
  return offers;
}

std::string words_of(const std::vector<Offer>& offers) {
  std::string words;
  for (const Offer& offer : offers) words += offer.word + " ";
  return words;
}

std::string bash_script(const std::vector<Offer>& commands) {
  std::string cases;
  for (const Offer& command : commands)
    cases += fmt::format("      {}) words='{}' ;;\n", command.word, words_of(command.flags));
  return fmt::format(R"sh(_druse() {{
  local words=
  if ((COMP_CWORD == 1)); then
    words='{}--help --version'
  elif [[ ${{COMP_WORDS[COMP_CWORD]}} == -* ]]; then
    case ${{COMP_WORDS[1]}} in
{}    esac
  fi
  mapfile -t COMPREPLY < <(compgen -W "$words" -- "${{COMP_WORDS[COMP_CWORD]}}")
}}
complete -o default -F _druse druse
)sh",
                     words_of(commands), cases);
}

std::string zsh_script(const std::vector<Offer>& commands) {
  std::string names;
  std::string cases;
  for (const Offer& command : commands) {
    names += fmt::format("    '{}:{}'\n", command.word, command.help);
    cases += fmt::format("    {}) _arguments \\\n", command.word);
    for (const Offer& flag : command.flags)
      cases += fmt::format("      '*{}[{}]{}' \\\n", flag.word, flag.help, flag.takes_value ? ":value:_files" : "");
    cases += "      '*:file:_files' ;;\n";
  }
  return fmt::format(R"sh(#compdef druse
_druse() {{
  local -a names=(
{}  )
  if ((CURRENT == 2)); then
    _describe command names
    return
  fi
  shift words
  ((CURRENT--))
  case $words[1] in
{}  esac
}}
if [[ $funcstack[1] == _druse ]]; then _druse "$@"; else compdef _druse druse; fi
)sh",
                     names, cases);
}

std::string fish_script(const std::vector<Offer>& commands) {
  std::string script;
  for (const Offer& command : commands) {
    script += fmt::format("complete -c druse -n __fish_use_subcommand -f -a {} -d '{}'\n", command.word, command.help);
    for (const Offer& flag : command.flags) {
      script += fmt::format("complete -c druse -n '__fish_seen_subcommand_from {}' -l {}{} -d '{}'\n", command.word,
                            flag.word.substr(2), flag.takes_value ? " -r" : "", flag.help);
    }
  }
  return script;
}

}  // namespace

std::string completion_script(const std::string& shell, const std::vector<std::unique_ptr<Command>>& commands) {
  constexpr std::array<std::string_view, 3> shells = {"bash", "zsh", "fish"};
  constexpr std::array writers = {bash_script, zsh_script, fish_script};
  return writers[index_of_choice(Table(shell, "--completion"), shells)](offers_for(commands));
}

}  // namespace druse::cli
