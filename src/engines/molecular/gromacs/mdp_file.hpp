#pragma once

#include <map>
#include <span>

#include "base/error.hpp"
#include "base/files.hpp"
#include "base/text.hpp"

namespace druse::molecular {

/// The options of an .mdp file. Letter case, dashes and underscores do not matter in keys or in choices, and an empty
/// value stands for the default.
class MdpFile {
 public:
  /// An empty path gives no options.
  explicit MdpFile(const Path& path);

  [[nodiscard]] std::string_view text(std::string_view key);
  double number(std::string_view key, double usual, double least, double most);
  std::int64_t integer(std::string_view key, std::int64_t usual, std::int64_t least, std::int64_t most);
  std::vector<double> numbers(std::string_view key, std::size_t count, double least, double most);

  /// The first choice is the default.
  int choice(std::string_view key, std::initializer_list<std::string_view> supported);
  bool is_on(std::string_view key) { return choice(key, {"no", "yes", "false", "true"}) % 2 == 1; }

  /// Takes the options that these patterns name without reading them. A pattern may end in *.
  void pass_over(std::string_view patterns);

  /// Changes with the value of any option that has been read so far.
  [[nodiscard]] std::string identity_of_taken() const { return content_hash(values_read_); }

  /// Throws if an option has not been taken.
  void refuse_the_rest() const;

  template <class... Args>
  [[noreturn]] void refuse(std::string_view key, fmt::format_string<Args...> why, Args&&... args) const {
    fail("{}: {}", place_of(key), fmt::format(why, std::forward<Args>(args)...));
  }

 private:
  struct Option {
    std::string key, value;
    int line;
    bool is_taken = false;
  };

  [[nodiscard]] std::string place_of(std::string_view key) const;

  std::string name_, values_read_;
  std::map<std::string, Option> options_;
  std::vector<std::string> asked_;
};

}  // namespace druse::molecular
