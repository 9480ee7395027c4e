// A profile's page: its heading, the list of shaders, and the one that the address picks.

/** @param {Profile} profile */
function profileHeader(profile) {
  const frames = `${amount(profile.frames)} frame${profile.frames === 1 ? "" : "s"}`;
  const subject = profile.origin === "player" ? "the player" : profile.app;
  const modelled = `Operations, cycles and percentages are modelled, for ${modelName(profile.model)}.`;
  const [title, method] =
    profile.origin === "static"
      ? ["Static analysis", `Nothing was run: every block is counted once. ${modelled}`]
      : [
          `${frames} of ${subject}${profile.pass ? `, in the pass ${profile.pass}` : ""}`,
          `Invocations, hits, lanes and times are measured, on ${profile.device} in subgroups of ` +
            `${profile.subgroup_size}. ${modelled}`,
        ];
  return pageHeader(title, method, [...profile.model_notes, ...profile.notes, ...profile.errors]);
}

/** @param {Profile} profile */
function shaderList(profile) {
  const total = profile.shaders.reduce((sum, shader) => sum + shader.cost, 0);
  const numbers = new Map(profile.shaders.map((shader, index) => [shader, index + 1]));
  /** @type {Column<Shader>[]} */
  const ofRun = [
    {
      title: "cost",
      hint: "Its share of all modelled cycles",
      value: (shader) => shader.cost,
      show: (shader) => bar((100 * shader.cost) / total, 100),
    },
    { title: "invocations", hint: "Measured", value: (shader) => shader.invocations },
  ];
  /** @type {Column<Shader>[]} */
  const columns = [
    ...(profile.origin === "static" ? [] : ofRun),
    {
      title: "cycles",
      hint: "Modelled, per invocation",
      value: (shader) => shader.cost / (shader.invocations || 1),
    },
    ...mixColumns((/** @type {Shader} */ shader) => shader.invocations),
    { title: "stage", value: (shader) => shader.stage },
    {
      title: "shader",
      value: shaderName,
      show: (shader) => {
        const link = element("a", "", shaderName(shader));
        link.href = `#${numbers.get(shader)}`;
        return link;
      },
    },
  ];
  return element("nav", "", sortableTable("Shaders", columns, profile.shaders, 8));
}

/** @param {Profile} profile */
function summedMaps(profile) {
  const maps = [
    picture(profile.heat_map, "Modelled cycles per pixel, over the shaders"),
    picture(profile.overdraw, "Measured fragments per pixel, over the shaders"),
  ];
  return maps.some(Boolean)
    ? section("Heat map of the frame", false, element("div", "beside", ...maps))
    : "";
}

function showPage() {
  const profile = /** @type {Profile} */ (readDocument("profile-document"));
  const half = /** @type {Half | undefined} */ (readDocument("half-document"));
  const main = element("main", "");
  main.tabIndex = -1;

  function showChosen() {
    const shader =
      profile.shaders[Number(location.hash.slice(1)) - 1] ??
      profile.shaders.find((other) => other.id === half?.id) ??
      profile.shaders[0];
    if (!shader) return;
    main.replaceChildren(shaderView(profile, shader, shader.id === half?.id ? half : undefined));
    document.title = `${shaderName(shader)} – Shadeline`;
  }

  document.body.append(
    profileHeader(profile),
    profile.shaders.length > 1 ? shaderList(profile) : "",
    summedMaps(profile),
    main,
  );
  addEventListener("hashchange", () => {
    showChosen();
    main.focus({ preventScroll: true });
  });
  showChosen();
}

showPage();
