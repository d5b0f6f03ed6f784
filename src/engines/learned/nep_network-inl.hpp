// From the descriptor of one centre to its energy, and back to dE/dq.
#if defined(DRUSE_NEP_NETWORK_INL) == defined(HWY_TARGET_TOGGLE)
#ifdef DRUSE_NEP_NETWORK_INL
#undef DRUSE_NEP_NETWORK_INL
#else
#define DRUSE_NEP_NETWORK_INL
#endif

#include <algorithm>

#include "engines/learned/nep_kernels.hpp"
#include "engines/learned/small_products-inl.hpp"

HWY_BEFORE_NAMESPACE();
namespace druse::HWY_NAMESPACE {

template <class T>
void apply_layer(const typename CentreTables<T>::Layer& layer, const T* x, T* y) {
  using Activation = NepLayer::Activation;
  transform(x, layer.map.inputs, layer.map.forward.data(), layer.map.outputs, y);
  const double shift = layer.activation == Activation::gaussian ? -dot_product(x, x, layer.map.inputs) / 2 : 0;
  for (int i = 0; i < padded(layer.map.outputs); i += lanes<T>) {
    Pack<T> value = load(y + i) + load(&layer.bias[i]) + all<T>(shift);
    if (layer.activation == Activation::gaussian) value = exp(value);
    if (layer.activation == Activation::tanh) value = all<T>(1) - all<T>(2) / (exp(value + value) + all<T>(1));
    store(value, y + i);
  }
}

/// From dE/dy, which it spoils, to dE/dx.
template <class T>
void pull_through_layer(const typename CentreTables<T>::Layer& layer, const T* x, const T* y, T* by_y, T* by_x) {
  using Activation = NepLayer::Activation;
  Pack<T> total = all<T>(0);
  for (int i = 0; i < padded(layer.map.outputs) && layer.activation != Activation::none; i += lanes<T>) {
    const Pack<T> value = load(y + i);
    const Pack<T> inside = load(by_y + i) * (layer.activation == Activation::tanh ? all<T>(1) - value * value : value);
    store(inside, by_y + i);
    total += inside;
  }
  transform<T>(by_y, layer.map.outputs, layer.map.backward.data(), layer.map.inputs, by_x);
  if (layer.activation != Activation::gaussian) return;
  const Pack<T> by_shift = all<T>(-sum(total));
  for (int i = 0; i < layer.map.inputs; i += lanes<T>) add_to(by_x + i, by_shift * load(x + i));
}

/// Returns the energy without its offset, and fills in `by_descriptor`.
template <class T>
double apply_network(const CentreTables<T>& tables, Surroundings<T>& around) {
  const int layers = static_cast<int>(tables.layers.size());
  const int descriptors = static_cast<int>(tables.linear.size());
  const auto input_of = [&](int layer) {
    return (layer > 0 ? around.activations[layer - 1] : around.descriptor).data();
  };
  double energy = dot_product(tables.linear.data(), input_of(0), descriptors);
  std::ranges::copy(tables.linear, around.by_descriptor.begin());
  if (layers == 0) return energy;

  grow(around.activations, layers);
  for (int i = 0; i < layers; ++i) {
    const auto& layer = tables.layers[i];
    grow(around.activations[i], layer.bias.size());
    for (auto* scratch : {&around.by_output, &around.by_input})
      grow(*scratch, std::max<std::size_t>(layer.bias.size(), descriptors));
    apply_layer(layer, input_of(i), around.activations[i].data());
  }
  energy += dot_product(tables.output.data(), input_of(layers), static_cast<int>(tables.output.size()));
  std::ranges::copy(tables.output, around.by_output.begin());
  for (int i = layers - 1; i >= 0; --i) {
    pull_through_layer(tables.layers[i], input_of(i), input_of(i + 1), around.by_output.data(), around.by_input.data());
    std::swap(around.by_output, around.by_input);
  }
  for (int i = 0; i < descriptors; i += lanes<T>) add_to(&around.by_descriptor[i], load(&around.by_output[i]));
  return energy;
}

}  // namespace druse::HWY_NAMESPACE
HWY_AFTER_NAMESPACE();

#endif
