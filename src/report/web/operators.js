// What became of each operator's candidates.

const statusColours = {
  relaxed: "var(--accent)",
  rough: "var(--soft)",
  abandoned: "var(--faint)",
  sampled: "var(--good)",
  failed: "var(--bad)",
};

/** Only the operators that were used. `compared` counts the candidates that had parents in their own stage. */
function operatorTallies(run) {
  const { operator, status, stage, height, parent, other_parent, is_new } = run.candidates;
  const isResting = restingStatuses(run);
  const tallies = run.operators.map((name) => ({
    name,
    fates: run.statuses.map(() => 0),
    made: 0,
    distinct: 0,
    compared: 0,
    improved: 0,
    listed: run.structures.filter((structure) => structure.operator === name).length,
  }));
  for (let i = 0; i < operator.length; ++i) {
    const tally = tallies[operator[i]];
    tally.made += 1;
    tally.fates[status[i]] += 1;
    tally.distinct += is_new[i];
    const first = parent[i] - 1;
    if (first < 0 || stage[first] !== stage[i] || height[first] == null) continue;
    tally.compared += 1;
    const toBeat = Math.min(height[first], other_parent[i] ? (height[other_parent[i] - 1] ?? Infinity) : Infinity);
    if (isResting[status[i]] && height[i] != null && height[i] < toBeat - 1e-3) tally.improved += 1;
  }
  return tallies.filter((tally) => tally.made > 0).sort((a, b) => b.made - a.made);
}

function showOperators(run) {
  const tallies = operatorTallies(run);
  byId("operators").hidden = tallies.length === 0;
  const fates = ({ fates: counts, made }) =>
    meterOf(
      counts.map((count, k) => [statusColours[run.statuses[k]], count / made]),
      counts.flatMap((count, k) => (count ? `${wholeNumber(count)} ${run.statuses[k]}` : [])).join(", "),
    );
  const columns = [
    { name: "Operator", cell: (t) => operatorLabel(t.name) },
    { name: "Candidates", kind: "number", cell: (t) => wholeNumber(t.made) },
    { name: "Their fates", kind: "wide", cell: fates },
    { name: "Distinct", kind: "number", cell: (t) => percentOf(t.distinct, t.made) },
    { name: "Improved", kind: "number", cell: (t) => percentOf(t.improved, t.compared) },
    { name: "In the ranking", kind: "number", cell: (t) => wholeNumber(t.listed) },
  ];
  fill(byId("operators-table"), tableOf(columns, tallies));
  const seen = run.statuses.filter((_, k) => tallies.some((tally) => tally.fates[k] > 0));
  fill(
    byId("operators-legend"),
    seen.map((status) => legendEntry(statusColours[status], status)),
  );
}
