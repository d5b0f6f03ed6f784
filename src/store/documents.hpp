#pragma once

#include "store/record.hpp"

// Records as documents, for tasks and for MongoDB. The keys are the names of the columns in docs/store.md.
namespace druse {

/// What became of a candidate: the part of its record that a worker fills in.
Document outcome_document(const Record& record);
void take_outcome(const Document& outcome, Record& record);

/// All but its files.
Document record_document(const Record& record);
Record record_in(const Document& document);

Document evaluation_document(const JobEvaluation& evaluation);
JobEvaluation evaluation_in(const Document& document);

}  // namespace druse
