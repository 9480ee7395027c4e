// All that a profile says of one shader.

/** @type {Record<string, string>} */
const PROVENANCES = {
  matched: "The file compiles to the app's module.",
  unverified: "Unverified: the file was counted in the shader's place, and may differ from it.",
  decompiled: "The source is decompiled, as the module has no lines.",
};

/** @type {[string, "alu" | "efu" | "texture"][]} */
const MIX_UNITS = [
  ["ALU", "alu"],
  ["EFU", "efu"],
  ["tex", "texture"],
];

/** @param {Shader} shader */
function shaderName(shader) {
  const file = shader.source === "decompiled" ? undefined : shader.files[0]?.file;
  const variant = Object.entries(shader.variant ?? {}).map(([name, value]) => `${name}=${value}`);
  const name = shader.module ?? file ?? shader.id;
  return variant.length ? `${name} with ${variant.join(", ")}` : name;
}

/**
 * @template {{mix: Mix}} Row
 * @param {(row: Row) => number} invocations
 * @returns {Column<Row>[]}
 */
function mixColumns(invocations) {
  return MIX_UNITS.map(([title, unit]) => ({
    title,
    hint: "Modelled operations per invocation",
    value: (row) => row.mix[unit] / (invocations(row) || 1),
  }));
}

/**
 * @template {Share} Row
 * @param {Shader} shader
 * @param {Row[]} rows
 * @param {boolean} ran
 * @returns {Column<Row>[]}
 */
function shareColumns(shader, rows, ran) {
  const highest = highestOf(rows, (row) => row.percent);
  /** @type {Column<Row>[]} */
  const columns = [
    {
      title: "cost",
      hint: "Its own share of the modelled cycles",
      value: (row) => row.percent,
      show: (row) => bar(row.percent, highest),
    },
    {
      title: "+calls",
      hint: "With all that it calls",
      value: (row) => row.percent_inclusive,
      show: (row) => percent(row.percent_inclusive),
    },
    {
      title: "hits",
      hint: "Measured runs per invocation",
      value: (row) => row.hits / shader.invocations,
    },
  ];
  return ran ? columns : columns.slice(0, -1);
}

/**
 * @param {Shader} shader
 * @param {boolean} ran
 */
function linesSection(shader, ran) {
  const texts = new Map(shader.files.map((file) => [file.file, file.text?.split("\n")]));
  /** @param {Line} line */
  const text = (line) => texts.get(line.file)?.[line.line - 1]?.trim() ?? "";
  const rows = shader.lines.filter((line) => line.percent_inclusive > 0);
  /** @type {Column<Line>} */
  const lanes = {
    title: "lanes",
    hint: "Measured share of a subgroup's lanes that were busy",
    value: (line) => line.lane_use,
    show: laneText,
  };
  /** @type {Column<Line>[]} */
  const columns = [
    ...shareColumns(shader, rows, ran),
    ...(ran ? [lanes] : []),
    ...mixColumns(() => shader.invocations),
    { title: "line", value: placeName, show: lineLink },
    { title: "text", value: text, show: (line) => highlight(text(line))[0] },
  ];
  return rows.length > 0 && section("Lines", false, sortableTable("Lines", columns, rows, 10));
}

/**
 * @param {Shader} shader
 * @param {boolean} ran
 */
function functionsSection(shader, ran) {
  const rows = shader.functions;
  /** @type {Column<ShaderFunction>[]} */
  const columns = [
    ...shareColumns(shader, rows, ran),
    ...mixColumns(() => shader.invocations),
    {
      title: "function",
      value: (row) => row.name,
      show: (row) => lineLink(row, row.name || "(no name)"),
    },
  ];
  return (
    rows.length > 1 && section("Functions", false, sortableTable("Functions", columns, rows, 10))
  );
}

// These keep their colours from one bar to the next.
const FIXED_PARTS = [
  ["alu", "efu", "texture"],
  ["vertex", "fragment", "compute"],
];

/**
 * One bar in parts, with its key below.
 * @param {string} title
 * @param {[string, number][]} parts
 * @param {(size: number) => string} show
 */
function stack(title, parts, show) {
  const present = parts.filter(([, size]) => size > 0);
  const fixed = FIXED_PARTS.find((names) => parts.some(([name]) => name === names[0])) ?? [];
  const order = [...new Set([...fixed, ...present.map(([name]) => name)])];
  /** @param {string} name */
  const colour = (name) => `part${order.indexOf(name) % 6}`;
  const pieces = each(present, ([name, size]) => {
    const piece = element("span", colour(name));
    piece.style.flexGrow = `${size / highestOf(present, ([, other]) => other / 1000)}`;
    return piece;
  });
  const key = each(present, ([name, size]) =>
    element("span", "", element("i", colour(name)), `${name} `, element("b", "", show(size))),
  );
  return (
    present.length > 0 &&
    element(
      "div",
      "",
      element("div", "quiet", title),
      element("div", "stack", pieces),
      element("div", "key", key),
    )
  );
}

/** @param {Shader} shader */
function mixSection(shader) {
  /** @param {number} total */
  const perInvocation = (total) => amount(total / shader.invocations);
  /** @type {[string, number][]} */
  const units = shader.units.map((unit) => [unit.name, unit.percent]);
  return section(
    "Mix",
    tag("modelled"),
    element(
      "div",
      "stacks",
      stack("Cycles, by the unit that spends them", units, percent),
      stack("Operations per invocation", Object.entries(shader.mix), perInvocation),
      stack("Of which ALU", Object.entries(shader.alu), perInvocation),
    ),
  );
}

/** @param {Driver} report */
function driverSection(report) {
  const maker = `${report.driver ?? "its driver"}${report.absent ? ", without that GPU" : ""}`;
  const programs = each(report.programs, (program) =>
    element(
      "div",
      "key",
      element("b", "", program.name),
      each(program.statistics, ({ name, text, value }) =>
        element("span", "", `${name} `, element("b", "", text ?? amount(value))),
      ),
    ),
  );
  return section(
    "The driver's own figures",
    element("span", "quiet", `for ${report.device}, from ${maker}`),
    programs,
  );
}

/** @param {Shader} shader */
function adviceSection(shader) {
  const rows = each(shader.advice, (advice) =>
    element(
      "tr",
      "",
      element("td", "saving", percent(advice.percent)),
      element("td", "text", lineLink(advice)),
      element("td", "text prose", advice.message),
    ),
  );
  return (
    shader.advice.length > 0 &&
    section(
      "Advice",
      element("span", "quiet", tag("modelled"), " the saving of each, taken alone"),
      element("table", "", element("tbody", "", rows)),
    )
  );
}

/**
 * @param {Profile} profile
 * @param {Shader} shader
 */
function summaryTiles(profile, shader) {
  const time = shader.pass_time;
  const passes = time?.passes.map((pass) => pass.name).join(", ");
  const before = time?.before
    ? ` Before the edit, ${spreadText(time.before)}${noiseText(time.before)}.`
    : "";
  return element(
    "div",
    "tiles",
    profile.origin !== "static" && tile("Invocations", tag("measured"), amount(shader.invocations)),
    shader.invocations > 0 &&
      tile(
        "Cycles per invocation",
        tag("modelled"),
        amount(shader.cost / shader.invocations),
        `for ${profile.model}${shader.bound ? `, bound by its ${shader.bound} unit` : ""}`,
      ),
    time &&
      tile(
        "GPU time of its passes",
        tag("measured"),
        `${amount(time.median_ms)} ms`,
        `${spreadText(time)}. With all else that is drawn in ${passes}.${before}`,
      ),
  );
}

/**
 * @param {Profile} profile
 * @param {Shader} shader
 * @param {Half | undefined} half
 */
function shaderView(profile, shader, half) {
  const ran = profile.origin !== "static";
  const provenance = shader.swapped
    ? "This is an edit, swapped in for the app's own shader."
    : PROVENANCES[shader.source];
  const remarks = [provenance, shader.untimed && `No GPU time: ${shader.untimed}`, ...shader.notes];
  const maps = [
    picture(shader.heat_map, "Modelled cycles per pixel"),
    picture(shader.overdraw, "Measured fragments per pixel"),
  ];
  const details = () => [
    mixSection(shader),
    shader.driver && driverSection(shader.driver),
    maps.some(Boolean) && section("Heat map", false, element("div", "beside", ...maps)),
    flameSection(shader.calls),
    linesSection(shader, ran),
    functionsSection(shader, ran),
    adviceSection(shader),
    half && halfSection(half),
    sourceSection(shader, ran, half?.lines ?? []),
  ];
  const identity = element("span", "quiet", ` ${shader.stage} shader ${shader.id}`);
  return element(
    "article",
    "",
    element("h2", "", shaderName(shader), identity),
    notes(remarks.flatMap((remark) => remark || [])),
    summaryTiles(profile, shader),
    ...(shader.invocations > 0 ? details() : []),
  );
}
