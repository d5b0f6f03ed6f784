#include "crystal/space_group.hpp"

// spglib's error code is shared between threads, so only its return values are trusted.
#include <omp.h>
#include <spglib.h>

#include <algorithm>
#include <memory>

#include "base/error.hpp"
#include "base/random.hpp"
#include "crystal/symmetry_finder.hpp"

// NOLINTBEGIN(modernize-avoid-c-arrays): spglib's interface is made of them
namespace druse {
namespace {

using RowMajor = Eigen::Matrix<double, 3, 3, Eigen::RowMajor>;
using IntRowMajor = Eigen::Matrix<int, 3, 3, Eigen::RowMajor>;
using Dataset = std::unique_ptr<SpglibDataset, decltype(&spg_free_dataset)>;
static_assert(sizeof(Vec3) == sizeof(double[3]) && sizeof(IntRowMajor) == sizeof(int[3][3]));

std::vector<Operation> to_operations(int count, const int (*rotations)[3][3], const double (*translations)[3]) {
  std::vector<Operation> operations;
  operations.reserve(count);
  for (int i = 0; i < count; ++i) operations.push_back({IntRowMajor(&rotations[i][0][0]), Vec3(translations[i])});
  return operations;
}

}  // namespace

GroupSetting GroupSetting::by_hall_number(int hall_number) {
  const SpglibSpacegroupType type = spg_get_spacegroup_type(hall_number);
  return {type.number, hall_number, type.international_short, type.international_full, type.hall_symbol};
}

const GroupSetting& GroupSetting::standard(int number) {
  static const std::vector<GroupSetting> first_settings = [] {
    std::vector<GroupSetting> settings;
    for (int hall_number = 1; hall_number <= count; ++hall_number) {
      auto setting = by_hall_number(hall_number);
      if (setting.number > std::ssize(settings)) settings.push_back(std::move(setting));
    }
    return settings;
  }();
  return first_settings.at(number - 1);
}

std::vector<Operation> GroupSetting::operations() const {
  int rotations[192][3][3];
  double translations[192][3];
  const int found = spg_get_symmetry_from_database(rotations, translations, hall_number);
  return to_operations(found, rotations, translations);
}

Mat3 GroupSetting::primitive_axes() const {
  switch (short_symbol[0]) {
    case 'A':
      return Mat3{{2, 0, 0}, {0, 1, -1}, {0, 1, 1}} / 2;
    case 'C':
      return Mat3{{1, 1, 0}, {-1, 1, 0}, {0, 0, 2}} / 2;
    case 'I':
      return Mat3{{-1, 1, 1}, {1, -1, 1}, {1, 1, -1}} / 2;
    case 'F':
      return Mat3{{0, 1, 1}, {1, 0, 1}, {1, 1, 0}} / 2;
    case 'R':
      return Mat3{{2, -1, -1}, {1, 1, -2}, {1, 1, 1}} / 3;
    default:
      return Mat3::Identity();
  }
}

std::vector<Operation> GroupSetting::primitive_operations() const {
  const Mat3 axes = primitive_axes();
  const Mat3 inverse = axes.inverse();
  std::vector<Operation> primitive;
  for (const Operation& conventional : operations()) {
    const IntMat3 rotation = rounded(inverse * conventional.rotation.cast<double>() * axes);
    if (std::ranges::any_of(primitive, [&](const Operation& known) { return known.rotation == rotation; })) continue;
    primitive.push_back({rotation, wrapped(inverse * conventional.translation)});
  }
  return primitive;
}

int group_of_operations(std::span<const Operation> operations, const Mat3& lattice) {
  std::vector<IntRowMajor> rotations;
  std::vector<Vec3> translations;
  const double hand = lattice.determinant() > 0 ? 1 : -1;
  for (const Operation& operation : operations) {
    rotations.emplace_back(operation.rotation);
    translations.emplace_back(hand * operation.translation);
  }
  RowMajor axes = hand * lattice;
  constexpr double tolerance = 0.05;  // Å: the operations are a group already, and only their noise must pass
  return spg_get_spacegroup_type_from_symmetry(
             reinterpret_cast<int(*)[3][3]>(rotations.data()), reinterpret_cast<double(*)[3]>(translations.data()),
             static_cast<int>(operations.size()), reinterpret_cast<double(*)[3]>(axes.data()), tolerance)
      .number;
}

StandardCell standard_cell(const Structure& primitive, std::span<const Operation> operations) {
  // spglib's time grows as the cube of the atoms, so a large cell is replaced by three general orbits of its group.
  Structure stand_in = primitive;
  if (primitive.size() > 3 * std::ssize(operations)) {
    stand_in = {primitive.lattice, {}, {}, {}};
    Random random(1);
    for (const int number : {1, 2, 3}) {
      const Vec3 site = random.uniform_vector();
      for (const Operation& operation : operations) stand_in.add(Element(number), operation(site));
    }
  }
  stand_in = with_right_handed_axes(stand_in);
  RowMajor lattice = stand_in.lattice;
  std::vector<int> types(stand_in.size());
  std::ranges::transform(stand_in.elements, types.begin(), &Element::number);
  omp_set_num_threads(1);  // for this thread: spglib may be built to start threads of its own
  const Dataset dataset(
      spg_get_dataset(reinterpret_cast<double(*)[3]>(lattice.data()),
                      reinterpret_cast<double(*)[3]>(stand_in.fractional.data()), types.data(), stand_in.size(), 1e-6),
      &spg_free_dataset);
  if (!dataset || dataset->n_operations != std::ssize(operations))
    fail("spglib found no standard cell for {}", primitive.composition().formula());

  // Standard coordinates are P x + p.
  const Mat3 to_standard = RowMajor(&dataset->transformation_matrix[0][0]);
  const IntMat3 multiple = rounded(to_standard.inverse());
  Structure conventional = supercell(with_right_handed_axes(primitive), multiple);
  conventional.lattice = RowMajor(&dataset->std_lattice[0][0]);
  for (Vec3& position : conventional.fractional) position = wrapped(position + Vec3(dataset->origin_shift));
  return {GroupSetting::by_hall_number(dataset->hall_number), conventional, multiple};
}

StandardCell conventional_cell(const Structure& structure, double tolerance) {
  if (tolerance > 0) {
    if (const FoundSymmetry found(structure, tolerance); found.space_group() > 1) {
      const FoundSymmetry exact(found.ideal_primitive().structure, 1e-7);
      return standard_cell(exact.primitive(), exact.primitive_operations());
    }
  }
  return {GroupSetting::standard(1), with_right_handed_axes(structure), IntMat3::Identity()};
}

}  // namespace druse
// NOLINTEND(modernize-avoid-c-arrays)
