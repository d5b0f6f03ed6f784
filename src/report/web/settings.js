// What is needed to repeat the run.

/** Nested settings as [dotted key, text]. Members of a list of tables count from 1, like stages. */
function flatSettings(value, key = "") {
  const isNested = (member) => member !== null && typeof member === "object";
  const isTable = (member) => isNested(member) && !Array.isArray(member);
  if (!isNested(value)) return [[key, value === "" ? '""' : String(value)]];
  if (Array.isArray(value)) {
    if (value.some(isTable)) return value.flatMap((member, i) => flatSettings(member, `${key}[${i + 1}]`));
    return [[key, JSON.stringify(value)]];
  }
  return Object.entries(value).flatMap(([name, member]) => flatSettings(member, key ? `${key}.${name}` : name));
}

function showSettings(run) {
  fill(byId("version"), `Druse ${shown.report.version}`);
  fill(byId("command"), run.command).hidden = !run.command;
  fill(
    byId("settings"),
    flatSettings(run.settings).map(([key, text]) => factOf(key, text)),
  );
}
