#pragma once

#include "engines/learned/learned_engine.hpp"

// A learned potential as a document, exact to the last bit. The given potential that it builds on is not in it.
namespace druse {

Document model_document(const LearnedEngine& engine);
std::shared_ptr<const Engine> model_in(const Document& document, std::shared_ptr<const Engine> given);

}  // namespace druse
