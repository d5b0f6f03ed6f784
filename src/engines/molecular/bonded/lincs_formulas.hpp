// A back end includes this inside its own namespace, with DRUSE_FORMULA and its Point. See Lincs.

/// for_each(count, work) calls work(0) ... work(count - 1), in any order, and waits for them all.
template <class ForEach>
DRUSE_FORMULA void solve_lincs(const LincsView<Point> net, const Point* positions, Point* velocities, float time,
                               const ForEach& for_each) {
  float* const solution = net.terms;
  const auto term = [&](int power) { return net.terms + (power % 2 == 0 ? net.bond_count : 2 * net.bond_count); };
  const auto present = [&](int i) { return positions[net.bonds[i].first] - positions[net.bonds[i].second]; };
  for_each(net.bond_count,
           [&](int i) { net.directions[i] = (1 / std::sqrt(dot(present(i), present(i)))) * present(i); });
  for_each(net.bond_count, [&](int i) {
    for (int k = net.bonds[i].first_coupling; k < net.bonds[i].end_coupling; ++k)
      net.values[k] = net.couplings[k].factor * dot(net.directions[i], net.directions[net.couplings[k].other]);
  });
  for (int iteration = 0; iteration <= net.iterations; ++iteration) {
    for_each(net.bond_count, [&](int i) {
      const LincsBond bond = net.bonds[i];
      const Point ahead = present(i) + time * (velocities[bond.first] - velocities[bond.second]);
      const float along = dot(net.directions[i], ahead);
      const Point across = ahead - along * net.directions[i];
      // A bond that has turned needs less along its old direction. One that has turned too far gets NaN.
      const float wanted = iteration == 0 ? bond.length : std::sqrt(bond.length * bond.length - dot(across, across));
      solution[i] = term(0)[i] = bond.scale * (along - wanted);
    });
    for (int power = 0; power < net.order; ++power) {
      for_each(net.bond_count, [&](int i) {
        float sum = 0;
        for (int k = net.bonds[i].first_coupling; k < net.bonds[i].end_coupling; ++k)
          sum += net.values[k] * term(power)[net.couplings[k].other];
        term(power + 1)[i] = sum;
        solution[i] += sum;
      });
    }
    for_each(net.atom_count, [&, rate = 1 / time](int i) {
      Point change{};
      for (int k = net.atoms[i].first_link; k < net.atoms[i].end_link; ++k)
        change = change + (net.links[k].weight * solution[net.links[k].bond]) * net.directions[net.links[k].bond];
      velocities[net.atoms[i].atom] = velocities[net.atoms[i].atom] + rate * change;
    });
  }
}
