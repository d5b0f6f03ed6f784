// The ranking: a table to sort, filter and choose from.

const verdictTones = { stable: "good", doubtful: "warn", unstable: "bad" };

/** Each column also has `key`, by which it sorts. */
function rankingColumns(run) {
  const numeric = (name, unit, key, write) => ({ name, unit, key, kind: "number", cell: (s) => write(key(s)) });
  const ranks = new Map(run.structures.map((structure, i) => [structure, i + 1]));
  const any = (field) => run.structures.some((structure) => structure[field] != null);
  const hasTies = !run.hull && run.structures[1]?.ties_with_best;
  const height = (s) => {
    if (s.is_stable) return badgeOf("stable", "good");
    return [hasTies && s.ties_with_best && [badgeOf("tie"), " "], milli(s.above_hull_ev_per_atom)];
  };
  return [
    numeric("Rank", "", (s) => ranks.get(s), String),
    { name: "Cell", key: (s) => (run.hull ? s.formula : s.atoms), cell: (s) => formulaLabel(s.formula) },
    { name: "Space group", key: (s) => s.space_group, cell: groupCell },
    { name: heightName(run), unit: "meV/atom", kind: "number", key: (s) => s.above_hull_ev_per_atom, cell: height },
    run.hull &&
      numeric(
        "Formation",
        "eV/atom",
        (s) => s.formation_ev_per_atom,
        (value) => fixed(value, 4),
      ),
    numeric(
      "Enthalpy",
      "eV/atom",
      (s) => s.enthalpy_ev_per_atom,
      (value) => fixed(value, 4),
    ),
    numeric(
      "Volume",
      "Å³/atom",
      (s) => s.volume_a3_per_atom,
      (value) => fixed(value, 2),
    ),
    any("band_gap_ev") &&
      numeric(
        "Gap",
        "eV",
        (s) => s.band_gap_ev,
        (value) => fixed(value, 2),
      ),
    numeric("Found", "times", (s) => s.times_found, wholeNumber),
    any("phonons") && {
      name: "Phonons",
      key: (s) => s.phonons?.verdict,
      cell: ({ phonons }) => phonons && html("span", { class: verdictTones[phonons.verdict] }, phonons.verdict),
    },
    { name: "Origin", key: (s) => s.operator, cell: (s) => quietText(operatorLabel(s.operator)) },
  ].filter(Boolean);
}

/** Missing values go last in either direction. */
function compareKeys(a, b, direction) {
  if (a == null || b == null) return (a == null) - (b == null);
  return direction * (typeof a === "string" ? a.localeCompare(b, "en", { numeric: true }) : a - b);
}

/** Each word must be the structure's formula, element, space group or origin, or the start of its group's symbol. */
function matchesFilter(structure, filter) {
  const plain = (text) => String(text).toLowerCase().replace(/[_-]/g, "");
  const { formula, space_group, space_group_symbol, operator } = structure;
  const whole = [formula, reducedFormula(formula), space_group, ...formula.match(/[A-Z][a-z]*/g)].map(plain);
  const starts = [space_group_symbol, operator, ...operator.split("_")].map(plain);
  const matches = (word) => whole.includes(word) || starts.some((text) => text.startsWith(word));
  return plain(filter).split(/\s+/).every(matches);
}

function showRanking(run) {
  const host = byId("ranking-table");
  byId("filter").hidden = run.structures.length === 0;
  if (run.structures.length === 0) {
    fill(byId("ranking-count"));
    fill(host, noticeOf("No structure has been ranked yet."));
    return;
  }
  const columns = rankingColumns(run);
  let [sorted, direction] = [columns[0], 1];
  const table = tableOf(columns, run.structures, (column) => {
    [sorted, direction] = [column, column === sorted ? -direction : 1];
    arrange();
  });
  const rows = new Map(run.structures.map((structure, i) => [structure, table.tBodies[0].rows[i]]));
  for (const [{ id }, row] of rows) withAttributes(row, { "data-id": id, click: () => choose(id) });

  function arrange() {
    const kept = run.structures.filter((structure) => matchesFilter(structure, byId("filter").value));
    kept.sort((a, b) => compareKeys(sorted.key(a), sorted.key(b), direction));
    fill(
      table.tBodies[0],
      kept.map((structure) => rows.get(structure)),
    );
    table.querySelector("[aria-sort]")?.removeAttribute("aria-sort");
    table.tHead.rows[0].cells[columns.indexOf(sorted)].setAttribute(
      "aria-sort",
      direction > 0 ? "ascending" : "descending",
    );
    fill(byId("ranking-count"), kept.length < rows.size && `${kept.length} of `, countOf(rows.size, "structure"));
    host.scrollTop = 0;
    markChosenRow(false);
  }

  byId("filter").oninput = arrange;
  host.onkeydown = (event) => {
    const neighbour = { ArrowDown: "nextElementSibling", ArrowUp: "previousElementSibling" }[event.key];
    if (!neighbour) return;
    event.preventDefault();
    const current = host.querySelector("[aria-current=true]");
    choose(Number((current ? current[neighbour] : table.tBodies[0].rows[0])?.dataset.id));
  };
  fill(host, table);
  arrange();
}

/** Scrolls the table alone, never the page. */
function markChosenRow(shouldScroll = true) {
  const host = byId("ranking-table");
  host.querySelector("[aria-current]")?.removeAttribute("aria-current");
  const row = host.querySelector(`[data-id="${shown.chosen?.id}"]`);
  row?.setAttribute("aria-current", true);
  if (!row || !shouldScroll) return;
  const highest = row.offsetTop - host.querySelector("thead").offsetHeight;
  const lowest = row.offsetTop + row.offsetHeight - host.clientHeight;
  host.scrollTop = Math.max(lowest, Math.min(host.scrollTop, highest));
}
