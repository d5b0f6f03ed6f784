#pragma once

#include <gmock/gmock.h>
#include <gtest/gtest.h>
#include <sys/types.h>

#include <functional>
#include <string>
#include <vector>

#include "base/random.hpp"
#include "engines/catalogue.hpp"

namespace druse::test {

using ::testing::AllOf;
using ::testing::HasSubstr;

Path repository();
Path reference(const std::string& name);

/// A file of Debian's quantum-espresso-data.
inline Path espresso_pseudo(const std::string& name) { return Path("/usr/share/espresso/pseudo") / name; }

/// Stands for the user's cache folder in this process and its children.
Path cache_home();

/// A folder that goes away with the test.
class Scratch {
 public:
  Scratch();
  ~Scratch();
  Scratch(const Scratch&) = delete;
  Scratch& operator=(const Scratch&) = delete;

  [[nodiscard]] std::string operator/(const std::string& name) const { return folder_ / name; }
  [[nodiscard]] std::string file(const std::string& name, std::string_view text) const;

 private:
  Path folder_;
};

/// The message of the Error that the action throws, or "no error".
std::string error_of(const std::function<void()>& action);

/// Checks a property for many random streams, which are the same in every run.
void for_all(int cases, const std::function<void(Random&)>& property);

/// Runs the check once for each instruction set that this machine has.
void on_every_simd_target(const std::function<void()>& check);

Element element(std::string_view symbol);
Structure structure_in(const std::string& file_name, std::string_view text);
Structure rock_salt(double edge);
Structure diamond(std::string_view symbol, double edge);
Structure rutile();
Structure repeated(const Structure& structure, int a, int b, int c);
Structure jiggled(Structure structure, double amplitude, Random& random);

/// A random structure of the group, with its operations.
SymmetricStructure random_crystal(const std::string& formula, int group, Random& random);

/// The same crystal in a badly skewed and rotated cell, perhaps left-handed, with another origin.
Structure disguised(const Structure& structure, Random& random);

double largest_difference(const std::vector<Vec3>& a, const std::vector<Vec3>& b);

/// From the name of a potential, the path of a TOML file, or the text of an [engine] table.
std::unique_ptr<Engine> engine_from(const std::string& description, const std::string& formula,
                                    const Structure* structure = nullptr);

struct Finished {
  int exit_code;
  std::string output;
  std::string errors;

  [[nodiscard]] Document json() const;
};

/// The program, running in a folder.
class Process {
 public:
  Process(const Scratch& folder, const std::vector<std::string>& arguments, std::size_t largest_file = 0);
  ~Process();
  Process(const Process&) = delete;
  Process& operator=(const Process&) = delete;

  void send(int signal) const;
  Finished wait();

 private:
  Scratch streams_;
  pid_t id_;
};

inline Finished run(const Scratch& folder, const std::vector<std::string>& arguments) {
  return Process(folder, arguments).wait();
}

}  // namespace druse::test
