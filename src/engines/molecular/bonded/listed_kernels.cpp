// One interaction in each lane.
#include "engines/molecular/bonded/listed_forces.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "engines/molecular/bonded/listed_kernels.cpp"
#include <hwy/foreach_target.h>

#include "engines/molecular/lanes-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::molecular::HWY_NAMESPACE {
namespace {

#include "engines/molecular/bonded/listed_formulas.hpp"
#include "engines/molecular/bonded/map_formula.hpp"

/// One vector of a list's interactions.
class Batch {
 public:
  Batch(const InteractionList& list, const ListedJob& job, std::size_t first)
      : job_(job),
        atoms_(&list.atoms[first / widest_vector * widest_vector * atoms_of(list.form) + first % widest_vector]),
        parameters_(
            &list.parameters[first / widest_vector * widest_vector * list.parameters_each + first % widest_vector]),
        count_(std::min(lanes, list.count - static_cast<int>(first))) {}

  [[nodiscard]] HWY_NOINLINE Vectors position(std::ptrdiff_t atom) const {
    return gather(job_.positions, atoms_ + atom * widest_vector);
  }
  HWY_NOINLINE void push(std::ptrdiff_t atom, const Vectors& force) const {
    scatter(force, job_.forces, atoms_ + atom * widest_vector);
  }
  [[nodiscard]] Floats parameter(std::ptrdiff_t which) const {
    return read<Floats>(parameters_ + which * widest_vector);
  }

  [[nodiscard]] Vectors on_map(Floats first, Floats second) const {
    Vectors values{};
    for (int lane = 0; lane < count_; ++lane) {
      const MapSurface& map = job_.maps[static_cast<int>(parameters_[lane])];
      const std::array<float, 3> value = map_value({map.size, map.knots.data()}, first[lane], second[lane]);
      values.x[lane] = value[0];
      values.y[lane] = value[1];
      values.z[lane] = value[2];
    }
    return values;
  }

 private:
  const ListedJob& job_;
  const int* atoms_;
  const float* parameters_;
  int count_;
};

}  // namespace

void add_listed_forces(const InteractionList& list, const ListedJob& job, Energies& energies) {
  for (int first = 0; first < list.count; first += lanes) {
    Floats coulomb{};
    Batch batch(list, job, first);
    energies[list.term] +=
        sum_of_lanes(ListedFormulas(batch, list.form, list.parameters_each, job.coulomb_factor).evaluate(coulomb));
    if (list.form == Form::pair) energies[Term::coulomb_14] += sum_of_lanes(coulomb);
  }
}

}  // namespace druse::molecular::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse::molecular {

HWY_EXPORT(add_listed_forces);

void add_listed_forces(const InteractionList& list, const ListedJob& job, Energies& energies) {
  HWY_DYNAMIC_DISPATCH(add_listed_forces)(list, job, energies);
}

}  // namespace druse::molecular
#endif
