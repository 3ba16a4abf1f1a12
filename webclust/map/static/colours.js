// Colours for the points: a hue for each cluster or category, and shades for what has an order.

const GREY = "#8b949e";
const CATEGORY_HUES = [210, 25, 150, 320, 50, 265, 185, 355, 95, 235];
const MOST_SHADES = 6;
const ORDERED_SHARE = 0.9; // of a column's values, which must be numbers or dates. The rest may say "n/a"

const NUMERIC_DATE = /^(\d\d?)[-/.](\d\d?)[-/.](\d{4}|\d\d)(?:$|[ T,])/;
const ISO_DATE = /^(\d{4})[-/](\d\d?)(?:[-/](\d\d?))?(?:$|[ T])/;
const MONTH = /\b(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\b.*\d\d/i;
// A sign and a currency, digits with any separators, and a unit, as in -$3,999.50, 5.1% and "4 out of 5 stars".
const QUANTITY = /^([-−+]?)(?:\p{Lu}{0,2}\p{Sc})?\s?([-−]?)(\d(?:[\d.,\s]*\d)?|\.\d+)\s?(.*?)s?$/u;

export const tone = (hue, isDark) => hue === null ? GREY : `hsl(${hue} 60% ${isDark ? 62 : 45}%)`;

/** From yellow for the lowest, at 0, to violet for the highest, at 1. On a dark page, the highest is the brightest. */
function shade(height, isDark) {
  if (isDark) return `hsl(${260 - 210 * height} 65% ${52 + 14 * height}%)`;
  return `hsl(${45 + 215 * height} 70% ${56 - 22 * height}%)`;
}

/** A colour for each of a column's values, and a legend of [name, colour]. */
export function colourBy(values, isDark) {
  const counts = new Map();
  for (const value of values) {
    if (value !== null && value !== "") counts.set(value, (counts.get(value) ?? 0) + 1);
  }
  const sizes = sizesOf(counts);
  const groups = sizes ? ranges(counts, sizes, isDark) : categories(counts, isDark);
  const colourOf = new Map(groups.flatMap((group) => group.values.map((value) => [value, group.colour])));
  const colours = values.map((value) => colourOf.get(value) ?? GREY);
  const legend = groups.map((group) => [group.name, group.colour]);
  if (colours.includes(GREY)) legend.push([colourOf.size < counts.size ? "other" : "none", GREY]);
  return { colours, legend };
}

function categories(counts, isDark) {
  const commonestFirst = [...counts.keys()].sort((a, b) => counts.get(b) - counts.get(a));
  return commonestFirst
    .slice(0, CATEGORY_HUES.length)
    .map((value, n) => ({ name: `${value}`, values: [value], colour: tone(CATEGORY_HUES[n], isDark) }));
}

/**
 * The values in order, cut into ranges. Each range takes an equal share of the items that are left, so a value
 * that most items have, such as 0, gets one shade and leaves the others to the rest.
 */
function ranges(counts, sizes, isDark) {
  const ascending = [...sizes.keys()].sort((a, b) => sizes.get(a) - sizes.get(b));
  const groups = [];
  let itemsLeft = ascending.reduce((sum, value) => sum + counts.get(value), 0);
  let room = 0; // for more items in the last range
  ascending.forEach((value, n) => {
    const shadesLeft = MOST_SHADES - groups.length;
    const hasShadeToSpare = ascending.length - n <= shadesLeft;
    if (shadesLeft && (counts.get(value) > 2 * room || hasShadeToSpare)) {
      groups.push([]);
      room = itemsLeft / shadesLeft;
    }
    groups.at(-1).push(value);
    room -= counts.get(value);
    itemsLeft -= counts.get(value);
  });
  return groups.map((values, n) => ({
    name: [...new Set([values[0], values.at(-1)].map(written))].join(" – "),
    values,
    colour: shade(n / Math.max(groups.length - 1, 1), isDark),
  }));
}

/** A value as the user wrote it, without a time of day or a long fraction. A year gets no comma. */
function written(value) {
  if (typeof value !== "number") return value.replace(/[ T]\d\d?:\d\d.*/, "");
  return value.toLocaleString("en", { useGrouping: "min2", maximumSignificantDigits: Math.abs(value) < 1 ? 3 : 8 });
}

/** A number to sort each value by, if nearly all are dates or quantities, and otherwise null. */
function sizesOf(counts) {
  const values = [...counts.keys()];
  const total = (some) => some.reduce((sum, value) => sum + counts.get(value), 0);
  for (const reader of [dateReader(values), quantityReader(values)]) {
    const sizes = new Map(values.map((value) => [value, reader(value)]).filter(([, size]) => Number.isFinite(size)));
    if (sizes.size && total([...sizes.keys()]) >= ORDERED_SHARE * total(values)) return sizes;
  }
  return null;
}

/** Reads the dates of one column. In 4/7/2020 the month is first, unless another value shows that the day is. */
function dateReader(values) {
  const isDayFirst = values.some((value) => NUMERIC_DATE.exec(value)?.[1] > 12 || /^\d\d?\.\d\d?\.\d{4}/.test(value));
  return (value) => {
    const iso = ISO_DATE.exec(value);
    if (iso) return Date.UTC(iso[1], iso[2] - 1, iso[3] ?? 1);
    const numeric = NUMERIC_DATE.exec(value);
    if (!numeric) return MONTH.test(value) ? Date.parse(value) : NaN;
    const [day, month] = isDayFirst ? [numeric[1], numeric[2]] : [numeric[2], numeric[1]];
    const year = numeric[3].length === 2 ? `20${numeric[3]}` : numeric[3];
    return Date.UTC(year, month - 1, day);
  };
}

/** Reads the quantities of one column, which must share a unit. A comma is a decimal one if any value shows that. */
function quantityReader(values) {
  const parts = values.map((value) => QUANTITY.exec(value)).filter(Boolean);
  const hasDecimalCommas = parts.some(([, , , digits]) => /,\d\d?$/.test(digits));
  const byUnit = Map.groupBy(parts, ([, , , , unit]) => unit);
  const commonestUnit = [...byUnit.keys()].sort((a, b) => byUnit.get(b).length - byUnit.get(a).length)[0];
  return (value) => {
    if (typeof value === "number") return value;
    const [, sign, laterSign, digits, unit] = QUANTITY.exec(value) ?? [];
    if (digits === undefined || unit !== commonestUnit) return NaN;
    const plain = hasDecimalCommas ? digits.replace(/[.\s]/g, "").replace(",", ".") : digits.replace(/[,\s]/g, "");
    return /[-−]/.test(sign + laterSign) ? -Number(plain) : Number(plain);
  };
}
