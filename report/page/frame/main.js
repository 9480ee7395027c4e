// A frame's page: its chapters, or in their place the shader that the address picks.

/**
 * @param {Scene} scene
 * @param {HTMLElement[]} chapters
 */
function chapterMenu(scene, chapters) {
  const links = each(chapters, ({ id, dataset }) =>
    button("link", () => goToChapter(id), dataset.title),
  );
  const chosen = button("control chosen", () => choose(scene, undefined));
  chosen.title = "Clear the selection (Escape)";
  const showChosen = () => {
    const { choice } = scene;
    chosen.hidden = !choice;
    const count =
      choice && choice.kind !== "draw" ? `: ${counted(choice.draws.length, "draw")}` : "";
    chosen.replaceChildren(element("span", "name", `${choice?.title ?? ""}${count}`), " ✕");
  };
  scene.watchers.push(showChosen);
  showChosen();
  return element("nav", "menu", links, chosen);
}

/**
 * @param {Profile} profile
 * @param {Shader} shader
 */
function shaderOfFrame(profile, shader) {
  const back = element("a", "", "← The frame");
  back.href = "#frame";
  const command = element(
    "code",
    "",
    `shadeline profile ${shader.id.replace(/[^0-9a-f]/g, "").slice(0, 8)}`,
  );
  const hint = element("span", "quiet", "While the app runs: ", command);
  return [element("nav", "menu", back, hint), shaderView(profile, shader, undefined)];
}

function showFramePage() {
  const frame = /** @type {FrameReport} */ (readDocument("frame-document"));
  const scene = readScene(frame, /** @type {PackedDraw[]} */ (readDocument("draws-document")));
  const makers = [
    timelineChapter,
    insightsChapter,
    stateChapter,
    drawsChapter,
    shadersChapter,
    graphChapter,
    resourcesChapter,
  ];
  const chapters = makers.flatMap((make) => make(scene) ?? []);
  const overview = element(
    "main",
    "frame",
    summaryCards(scene),
    chapterMenu(scene, chapters),
    ...chapters,
  );
  const lines = element("main", "lines");
  lines.tabIndex = -1;
  let goBack = () => {};

  function showChosen() {
    const shader = frame.profile?.shaders[Number(/^#shader-(\d+)$/.exec(location.hash)?.[1])];
    if (shader && !overview.classList.contains("away")) {
      const [top, focus] = [scrollY, lastFocus];
      goBack = () => (scrollTo(0, top), focus?.focus({ preventScroll: true }));
    }
    overview.classList.toggle("away", !!shader);
    lines.replaceChildren(...(frame.profile && shader ? shaderOfFrame(frame.profile, shader) : []));
    lines.hidden = !shader;
    document.title = `${shortName(shader ? shaderName(shader) : (frame.app ?? "A frame"))} – Shadeline`;
    if (!shader) return goBack();
    scrollTo(0, 0);
    lines.focus({ preventScroll: true });
  }

  /** @type {HTMLElement | undefined} following a link takes the focus away before we hear of it */
  let lastFocus;
  overview.addEventListener(
    "focusin",
    ({ target }) => (lastFocus = /** @type {HTMLElement} */ (target)),
  );
  history.scrollRestoration = "manual";
  document.body.append(frameHeader(frame), overview, lines);
  addEventListener("hashchange", showChosen);
  addEventListener("keydown", ({ key, target }) => {
    if (key !== "Escape" || target instanceof HTMLInputElement) return;
    if (lines.hidden) choose(scene, undefined);
    else location.hash = "frame";
  });
  showChosen();
}

showFramePage();
