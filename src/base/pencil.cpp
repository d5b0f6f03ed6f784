#include "base/pencil.hpp"

#include <cblas.h>

#include <Eigen/Core>
#include <complex>
#define lapack_complex_float std::complex<float>    // NOLINT(readability-identifier-naming): LAPACKE's names
#define lapack_complex_double std::complex<double>  // NOLINT(readability-identifier-naming)
#include <lapacke.h>

namespace druse {
namespace {

/// Of four routines, the one for this type.
template <class S, class... Routines>
constexpr auto routine_for(Routines... routines) {
  constexpr std::size_t index =
      (Eigen::NumTraits<S>::IsComplex ? 2 : 0) + (sizeof(typename Eigen::NumTraits<S>::Real) == 8 ? 1 : 0);
  return std::get<index>(std::tuple(routines...));
}

template <class S>
class LapackPencil {
 public:
  using Real = typename Eigen::NumTraits<S>::Real;

  explicit LapackPencil(const Pencil<Real>& pencil)
      : n_(pencil.size),
        hamiltonian_(reinterpret_cast<S*>(pencil.hamiltonian)),
        overlap_(reinterpret_cast<S*>(pencil.overlap)),
        values_(pencil.values) {}

  bool invert_root() {
    return potrf(LAPACK_COL_MAJOR, 'L', n_, overlap_, n_) == 0 &&
           trtri(LAPACK_COL_MAJOR, 'L', 'N', n_, overlap_, n_) == 0;
  }

  bool solve(int columns) {
    multiply(CblasLeft, CblasNoTrans, n_);
    multiply(CblasRight, CblasConjTrans, n_);
    if (!diagonalise()) return false;
    multiply(CblasLeft, CblasConjTrans, columns);
    return true;
  }

 private:
  /// The workspaces have the sizes in LAPACK's manual: asked for them, it answers with a float, which past 2^24 may
  /// round down to too little.
  bool diagonalise() {
    const int for_blocks = 64 * n_;
    Eigen::VectorX<Real> reals(1 + 6 * n_ + 2 * n_ * n_ + for_blocks);
    Eigen::VectorXi integers(3 + 5 * n_);
    if constexpr (Eigen::NumTraits<S>::IsComplex) {
      Eigen::VectorX<S> work(2 * n_ + n_ * n_ + for_blocks);
      return heevd(LAPACK_COL_MAJOR, 'V', 'L', n_, hamiltonian_, n_, values_, work.data(), work.size(), reals.data(),
                   reals.size(), integers.data(), integers.size()) == 0;
    } else {
      return heevd(LAPACK_COL_MAJOR, 'V', 'L', n_, hamiltonian_, n_, values_, reals.data(), reals.size(),
                   integers.data(), integers.size()) == 0;
    }
  }

  /// Multiplies the first columns of H by L^-1.
  void multiply(CBLAS_SIDE side, CBLAS_TRANSPOSE form, int columns) {
    const S one = 1;
    if constexpr (Eigen::NumTraits<S>::IsComplex) {
      trmm(CblasColMajor, side, CblasLower, form, CblasNonUnit, n_, columns, &one, overlap_, n_, hamiltonian_, n_);
    } else {
      trmm(CblasColMajor, side, CblasLower, form, CblasNonUnit, n_, columns, one, overlap_, n_, hamiltonian_, n_);
    }
  }

  static constexpr auto potrf = routine_for<S>(LAPACKE_spotrf, LAPACKE_dpotrf, LAPACKE_cpotrf, LAPACKE_zpotrf);
  static constexpr auto trtri = routine_for<S>(LAPACKE_strtri, LAPACKE_dtrtri, LAPACKE_ctrtri, LAPACKE_ztrtri);
  static constexpr auto heevd =
      routine_for<S>(LAPACKE_ssyevd_work, LAPACKE_dsyevd_work, LAPACKE_cheevd_work, LAPACKE_zheevd_work);
  static constexpr auto trmm = routine_for<S>(cblas_strmm, cblas_dtrmm, cblas_ctrmm, cblas_ztrmm);

  int n_;
  S* hamiltonian_;
  S* overlap_;
  Real* values_;
};

}  // namespace

template <class Real>
bool invert_overlap_root(const Pencil<Real>& pencil) {
  return pencil.is_complex ? LapackPencil<std::complex<Real>>(pencil).invert_root()
                           : LapackPencil<Real>(pencil).invert_root();
}

template <class Real>
bool solve_pencil(const Pencil<Real>& pencil, int columns) {
  return pencil.is_complex ? LapackPencil<std::complex<Real>>(pencil).solve(columns)
                           : LapackPencil<Real>(pencil).solve(columns);
}

template bool invert_overlap_root(const Pencil<float>&);
template bool invert_overlap_root(const Pencil<double>&);
template bool solve_pencil(const Pencil<float>&, int);
template bool solve_pencil(const Pencil<double>&, int);

}  // namespace druse
