// How numbers, formulas and space groups are written.

/** With a true minus sign, no negative zero, and a dash for a missing value. */
function fixed(value, digits) {
  if (!Number.isFinite(value)) return "–";
  const text = Math.abs(value).toFixed(digits);
  return value < 0 && Number(text) !== 0 ? `−${text}` : text;
}

const milli = (electronVolts, digits = 1) => fixed(electronVolts == null ? NaN : 1e3 * electronVolts, digits);
const shortNumber = (value) => String(Number(value.toPrecision(8))).replace("-", "−");
const wholeNumber = (count) => count.toLocaleString("en-US");
const countOf = (count, noun) => `${wholeNumber(count)} ${noun}${count === 1 ? "" : "s"}`;
const percentOf = (part, whole) => (whole > 0 ? `${fixed((100 * part) / whole, 1)}%` : "–");
const operatorLabel = (name) => name.replaceAll("_", " ");

function formulaLabel(formula) {
  return html(
    "span",
    {},
    formula.split(/(\d+)/).map((part, i) => (i % 2 ? html("sub", {}, part) : part)),
  );
}

/** For a canvas, which has no markup. */
const formulaText = (formula) => formula.replace(/\d/g, (digit) => "₀₁₂₃₄₅₆₇₈₉"[digit]);

/** "Ni6Al2" gives "Ni3Al". */
function reducedFormula(formula) {
  const terms = [...formula.matchAll(/([A-Z][a-z]*)(\d*)/g)].map(([, symbol, count]) => [symbol, Number(count || 1)]);
  const divisor = (a, b) => (b ? divisor(b, a % b) : a);
  const units = terms.reduce((common, [, count]) => divisor(common, count), 0);
  return terms.map(([symbol, count]) => symbol + (count > units ? count / units : "")).join("");
}

/** Sets "P6_3/mmc" or "Fd-3m" as in print. A copy of the text keeps its minus sign. */
function groupLabel(symbol) {
  const set = (part) => {
    if (/^_\d/.test(part)) return html("sub", {}, part[1]);
    if (/^-\d/.test(part)) return [html("span", { class: "unseen" }, "-"), html("span", { class: "overbar" }, part[1])];
    return /^[A-Za-z]/.test(part) ? html("i", {}, part) : part;
  };
  return html(
    "span",
    { class: "group" },
    symbol
      .split(/([_-]\d|[A-Za-z]+)/)
      .filter(Boolean)
      .map(set),
  );
}

/** The symbol and the number, for a table. */
function groupCell({ space_group: number, space_group_symbol: symbol }) {
  return number > 0 ? [groupLabel(symbol ?? groupSymbol(number)), quietText(` (${number})`)] : "–";
}

/** The name of a structure, a phase or a candidate, such as Ni3Al Pm-3m. */
function phaseLabel({ formula, space_group, space_group_symbol }) {
  return [formulaLabel(reducedFormula(formula)), " ", groupLabel(space_group_symbol ?? groupSymbol(space_group))];
}

/** What a height is measured from. */
const heightName = (run) => (run.hull ? "Above hull" : "Above best");
