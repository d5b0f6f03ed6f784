#include "waves/cpu/row_sums.hpp"

#undef HWY_TARGET_INCLUDE
#define HWY_TARGET_INCLUDE "waves/cpu/row_sums.cpp"
#include <hwy/foreach_target.h>

#include "waves/cpu/butterflies-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {
namespace {

template <class T>
void sum_rows(const RowSums<T>& job) {
  using D = RowTag<T>;
  const int stride = job.block.stride();
  for (int row = job.first_row; row < job.end_row; ++row) {
    const auto kinetic = hn::Set(D(), job.kinetic[row]);
    for (int band = 0; band < stride; band += width<D>) {
      const auto coefficient = Wave<D>::at(job.block.row(row) + band, stride);
      auto factor = kinetic;
      if (job.scaled != nullptr) {
        factor = preconditioner(kinetic, hn::LoadU(D(), job.band_kinetic + band),
                                [](double value) HWY_ATTR { return hn::Set(D(), static_cast<T>(value)); });
        (coefficient * factor).store(job.scaled->row(row) + band, stride);
      }
      hn::StoreU(hn::LoadU(D(), job.totals + band) + factor * coefficient.norm(), D(), job.totals + band);
    }
  }
}

}  // namespace

void sum_rows_float(const RowSums<float>& job) { sum_rows(job); }
void sum_rows_double(const RowSums<double>& job) { sum_rows(job); }

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#if HWY_ONCE
namespace druse {

HWY_EXPORT(sum_rows_float);
HWY_EXPORT(sum_rows_double);

void add_row_sums(const RowSums<float>& sums) { HWY_DYNAMIC_DISPATCH(sum_rows_float)(sums); }
void add_row_sums(const RowSums<double>& sums) { HWY_DYNAMIC_DISPATCH(sum_rows_double)(sums); }

}  // namespace druse
#endif
