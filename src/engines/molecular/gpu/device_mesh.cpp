#include <numbers>

#include "engines/molecular/gpu/device_parts.hpp"

namespace druse::molecular {

DeviceMesh::DeviceMesh(gpu::DevicePtr device, const Topology& topology, const Mesh& mesh)
    : device_(std::move(device)),
      state_(mesh.state()),
      atom_charges_(gpu::Buffer<float>::holding(device_, topology.of_each_atom<float>(&Atom::charge))),
      values_(device_, mesh.size().prod()),
      spectrum_(device_, std::size_t{2} * (mesh.size().x() / 2 + 1) * mesh.size().y() * mesh.size().z()),
      splines_(gpu::Buffer<Splines>::holding(device_, std::span(&state_.splines, 1))),
      charges_(device_, values_.size()),
      transform_(device_->mesh_transform(mesh.size().z(), mesh.size().y(), mesh.size().x())) {
  std::vector<float> moduli;
  for (int axis = 0; axis < 3; ++axis)
    std::copy_n(state_.inverse_moduli[axis].begin(), mesh.size()[axis], std::back_inserter(moduli));
  inverse_moduli_ = gpu::Buffer<float>::holding(device_, moduli);
  charges_.clear();
}

void DeviceMesh::add_forces(const Mat3& box, const gpu::Float4* positions, gpu::Sums sums) const {
  const IntVec3& size = state_.layout.size;
  const gpu::MeshShape shape{{size.x(), size.y(), size.z()},
                             state_.layout.order,
                             columns_for_device(box.inverse().transpose()),
                             splines_.data()};
  const int atoms = static_cast<int>(atom_charges_.size());
  const int atoms_for_a_warp = device_->description().width / square(gpu::InterpolateMesh<0>::side);
  const auto interpolate = [&](gpu::Fixed* charges, const float* potential) {
    const auto with = [&]<int Order>() {
      launch(*device_,
             gpu::InterpolateMesh<Order>{shape, atoms, positions, atom_charges_.data(), charges, potential, sums},
             (atoms - 1) / atoms_for_a_warp + 1);
    };
    shape.order == 4 ? with.template operator()<4>() : with.template operator()<0>();
  };
  interpolate(charges_.data(), nullptr);
  launch(*device_, gpu::TakeCharges{charges_.data(), values_.data()}, size.prod());
  transform_->to_spectrum(values_.data(), spectrum_.data());
  launch(*device_,
         gpu::SolveMesh{shape, inverse_moduli_.data(),
                        static_cast<float>(state_.coulomb_factor / (std::numbers::pi * box.determinant())),
                        static_cast<float>(square(std::numbers::pi / state_.beta)), spectrum_.data(), sums},
         std::int64_t{size.y()} * size.z());
  transform_->to_values(spectrum_.data(), values_.data());
  interpolate(nullptr, values_.data());
}

}  // namespace druse::molecular
