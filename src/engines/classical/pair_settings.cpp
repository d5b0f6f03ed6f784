#include "engines/classical/pair_settings.hpp"

#include <algorithm>
#include <cmath>
#include <map>

#include "crystal/element_table.hpp"

namespace druse {
namespace {

double not_negative(const Table& value) {
  if (value.number() < 0) value.fail("must not be negative");
  return value.number();
}

double positive(const Table& value) {
  if (value.number() <= 0) value.fail("must be positive");
  return value.number();
}

std::map<ElementPair, PairTerms> terms_by_pair(const PairSettings& settings) {
  std::map<ElementPair, PairTerms> terms;
  for (const auto& [pair, entry] : by_element_pair(settings.buckingham)) {
    entry.refuse_keys_other_than({"A", "rho", "C"});
    terms[pair].repulsion = entry.at("A").number();
    terms[pair].decay = terms[pair].repulsion == 0 ? 0 : 1 / positive(entry.at("rho"));
    terms[pair].c6 += entry.has("C") ? entry.at("C").number() : 0;
  }
  for (const auto& [pair, entry] : by_element_pair(settings.morse)) {
    entry.refuse_keys_other_than({"D", "a", "r0"});
    terms[pair].morse_depth = entry.at("D").number();
    terms[pair].morse_decay = positive(entry.at("a"));
    terms[pair].morse_length = not_negative(entry.at("r0"));
  }
  for (const auto& [pair, entry] : by_element_pair(settings.lennard_jones)) {
    entry.refuse_keys_other_than({"epsilon", "sigma"});
    const double c6 = 4 * not_negative(entry.at("epsilon")) * std::pow(not_negative(entry.at("sigma")), 6);
    terms[pair].c6 += c6;
    terms[pair].c12 += c6 * std::pow(entry.at("sigma").number(), 6);
  }
  for (const auto& [pair, entry] : by_element_pair(settings.repulsion12)) terms[pair].c12 += not_negative(entry);
  return terms;
}

}  // namespace

void PairSettings::declare(Settings& settings) {
  settings.add("cutoff", &cutoff, "Where the pair terms end, in Å. The Coulomb sum has no cut-off.")
      .range(0.5, 50)
      .measures(Quantity::length);
  settings.add("shift", &shift, "Shift each pair's terms to zero at the cut-off.");
  settings.add("charges", &charges, "Point charges, for every element or none: `{ Ti = 2.196, O = -1.098 }`.");
  settings.add("buckingham", &buckingham,
               "A exp(-r/rho) - C/r^6: `{ \"Ti-O\" = { A = 16957.5, rho = 0.194, C = 12.59 } }`.");
  settings.add("morse", &morse, "D [(1 - exp(-a (r - r0)))^2 - 1]: `{ \"Si-O\" = { D = 0.34, a = 2.0, r0 = 2.1 } }`.");
  settings.add("lennard_jones", &lennard_jones,
               "4 epsilon [(sigma/r)^12 - (sigma/r)^6]: `{ \"Ar-Ar\" = { epsilon = 0.0104, sigma = 3.4 } }`.");
  settings.add("repulsion12", &repulsion12, "C/r^12: `{ \"O-O\" = 1.0 }`.");
}

PairModel PairSettings::model(const std::vector<Element>& elements, const Table& table) const {
  const auto terms = terms_by_pair(*this);
  const auto charge_of = by_element(charges);
  if (!cutoff && !terms.empty()) table.fail("the key 'cutoff' is missing");
  PairModel model{elements, {}, {}, cutoff.value_or(1), shift};
  for (const Element element : elements) {
    if (!charge_of.empty() && !charge_of.contains(element))
      charges.fail("{} has no charge; give it one, if only 0", element.symbol());
    model.charges.push_back(charge_of.empty() ? 0 : charge_of.at(element).number());
  }
  for (std::size_t a = 0; a < elements.size(); ++a) {
    for (std::size_t b = 0; b < elements.size(); ++b) {
      const auto found = terms.find(std::minmax(elements[a], elements[b]));
      // Like charges keep themselves apart, and published models leave such pairs out.
      if (found == terms.end() && model.charges[a] * model.charges[b] <= 0) {
        table.fail("nothing keeps {0} and {1} apart; give the pair \"{0}-{1}\" a term, if only repulsion12 = 0",
                   elements[a].symbol(), elements[b].symbol());
      }
      model.terms.push_back(found == terms.end() ? PairTerms{} : found->second);
    }
  }
  return model;
}

}  // namespace druse
