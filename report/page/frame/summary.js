// The top of the page: whether the GPU is the limit, and which pass, draw and shader to open.

/** @param {FrameReport} frame */
function frameHeader(frame) {
  const counts = [
    counted(frame.passes.length, "pass", "passes"),
    counted(frame.draw_count, "draw"),
    ...(frame.dispatch_count ? [counted(frame.dispatch_count, "dispatch", "dispatches")] : []),
  ];
  const model = frame.model ? `, for ${shortName(modelName(frame.model))}` : "";
  return pageHeader(
    `One frame of ${shortName(frame.app ?? "an app", 60)}`,
    `${counts.join(", ")}, on ${shortName(frame.device ?? "an unnamed device")}. Figures are ` +
      `measured, but ~ and hatching mark those that are modelled${model}; ? could not be had.`,
    frame.notes.map((note) => shortName(note, 2000)),
  );
}

/** @param {FrameReport} frame */
function verdictCard(frame) {
  const [headline, ...rest] = shortName(frame.verdict ?? "The limit is not known", 400).split(": ");
  const reason = rest.join(": ");
  const longest = Math.max(frame.frame_ms ?? 0, frame.cpu_ms ?? 0, frame.gpu_ms ?? 0);
  /** @type {(name: string, ms: number | undefined, limit: string, remark: Child) => Child} */
  const row = (name, ms, limit, remark) => {
    const kind = frame.limit === limit ? "hot" : "part4";
    return element(
      "div",
      "time",
      element("span", "", name),
      gauge(timeText(ms), (100 * (ms ?? 0)) / longest, false, kind),
      element("span", "quiet", remark),
    );
  };
  const rate = !!frame.frame_ms && `${amount(1000 / frame.frame_ms)} a second`;
  const waits = frame.wait_ms !== undefined && `and waits ${timeText(frame.wait_ms)}`;
  const sample = frame.timed_frames > 1 && ` medians of ${frame.timed_frames} frames`;
  const { vertex, fragment, compute } = frame.work;
  const work = stack(
    "The shaders' work",
    Object.entries({ vertex, fragment, compute }),
    (share) => `~${percent(share)}`,
  );
  return element(
    "div",
    "tile verdict",
    element(
      "div",
      "figure",
      headline,
      " ",
      element("span", "quiet", frame.frame_ms !== undefined && tag("measured"), sample),
    ),
    element("p", "", reason.charAt(0).toUpperCase() + reason.slice(1)),
    row("Frame", frame.frame_ms, "display", rate),
    row("CPU", frame.cpu_ms, "cpu", waits),
    row("GPU", frame.gpu_ms, "gpu", false),
    work,
  );
}

/**
 * @param {Scene} scene
 * @param {string} kind
 * @param {Child} name
 * @param {{ms: number | undefined, cost: number, modelled: boolean}} figures
 */
function leadRow(scene, kind, name, { ms, cost, modelled }, place = "") {
  const guessed = modelled || !scene.timed;
  const share = `${guessed ? "~" : ""}${percent(shareOfFrame(scene, ms, cost))}`;
  return element(
    "div",
    "lead",
    element("span", "quiet", kind),
    element("span", "name", name),
    element("b", "", scene.timed && timeText(ms, modelled)),
    element(
      "span",
      "quiet",
      `${share} of ${scene.timed ? "the passes' time" : "the cycles"}${place}`,
    ),
  );
}

/** @param {Scene} scene */
function leadsCard(scene) {
  const { frame } = scene;
  const pass = heaviest(frame.passes, (one) => shareOfFrame(scene, one.gpu_ms, one.cost));
  const draw = heaviest(scene.draws, (one) => shareOfFrame(scene, one.ms, one.cost));
  const shader = heaviest(frame.shaders, (one) => shareOfFrame(scene, one.modelled_ms, one.cost));
  /** @type {(pick: () => void, name: string) => Child} */
  const opener = (pick, name) => button("link", () => (pick(), goToChapter("passes")), name);
  const rows = [];
  if (pass) {
    const index = frame.passes.indexOf(pass);
    const name = opener(() => choosePass(scene, index), passName(scene, index));
    rows.push(leadRow(scene, "pass", name, { ms: pass.gpu_ms, cost: pass.cost, modelled: false }));
  }
  if (draw) {
    const title = `${draw.index} ${shortName(draw.label) || pipelineName(scene, draw.pipeline)}`;
    const name = opener(() => chooseDraw(scene, draw), title);
    const kind = isDispatch(scene, draw) ? "dispatch" : "draw";
    rows.push(
      leadRow(
        scene,
        kind,
        name,
        { ...draw, modelled: true },
        `, in pass ${passName(scene, draw.pass)}`,
      ),
    );
  }
  if (shader) {
    const figures = { ms: shader.modelled_ms, cost: shader.cost, modelled: true };
    rows.push(
      leadRow(
        scene,
        "shader",
        shaderLink(shader),
        figures,
        `, over ${counted(shader.draws, "draw")}`,
      ),
    );
  }
  const title = ["gpu", "unknown"].includes(frame.limit) ? "Open first" : "Dearest on the GPU";
  return rows.length > 0 && element("div", "tile", element("div", "figure", title), ...rows);
}

/** @param {Scene} scene */
function summaryCards(scene) {
  return element("div", "cards", verdictCard(scene.frame), leadsCard(scene));
}
