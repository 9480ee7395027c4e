// The frame's shaders, and its buffers and images.

/**
 * @param {Scene} scene
 * @returns {LongColumn<FrameShader>[]}
 */
function shaderColumns(scene) {
  /** @type {(title: string, value: (shader: FrameShader) => number) => LongColumn<FrameShader>} */
  const perInvocation = (title, value) => ({
    title,
    group: "~ per invocation",
    width: 4.5,
    value: (shader) => (shader.invocations ? value(shader) : NaN),
    show: (shader) =>
      shader.profile === undefined ? "?" : shader.invocations > 0 && amount(value(shader)),
  });
  /** @param {FrameShader} shader */
  const time = ({ profile, cost, modelled_ms }) =>
    profile === undefined || (cost > 0 && !modelled_ms) ? NaN : modelled_ms;
  /** @param {FrameShader} shader */
  const runs = (shader) => (shader.profile === undefined ? NaN : shader.invocations);
  return [
    { title: "shader", isText: true, value: frameShaderName, show: (shader) => shaderLink(shader) },
    {
      title: scene.timed ? "GPU time" : "~ share",
      hint: "Its part of its passes' measured time, by modelled cost",
      width: 12,
      value: (shader) => (scene.timed ? time(shader) : shader.cost),
      show: (shader) => timeGauge(scene, time(shader), shader.cost, true),
    },
    {
      title: "draws",
      group: "measured",
      width: 4.5,
      value: (shader) => shader.draws,
      show: (shader) => amount(shader.draws),
    },
    {
      title: "invocations",
      group: "measured",
      width: 7,
      value: runs,
      show: (shader) => countText(runs(shader)),
    },
    perInvocation("cycles", (shader) => shader.per_invocation.cycles),
    ...MIX_UNITS.map(([title, unit]) =>
      perInvocation(title, (shader) => shader.per_invocation[unit]),
    ),
    { title: "stage", isText: true, width: 6, value: (shader) => shader.stage },
    {
      title: "ID",
      isText: true,
      width: 9.5,
      value: (shader) => shader.id,
      show: (shader) => element("code", "", shortName(shader.id)),
    },
  ];
}

/** @param {Scene} scene */
function shadersChapter(scene) {
  const { shaders } = scene.frame;
  if (!shaders.length) return undefined;
  const table = new LongTable({
    name: "Shaders",
    columns: shaderColumns(scene),
    sortedBy: 1,
    rowsInView: 12,
    follow: (shader) => shaderLink(shader).click(),
  });
  table.show(shaders);
  return chapter("Shaders", "Each leads to its lines.", table.element);
}

/** @param {Scene} scene */
function resourcesChapter(scene) {
  const { resources } = scene.frame;
  if (!resources.length) return undefined;
  const largest = highestOf(resources, (resource) => resource.bytes);
  /** @param {Resource} resource */
  const about = (resource) => shortName(resource.description ?? "");
  /** @type {LongColumn<Resource>[]} */
  const columns = [
    { title: "name", isText: true, value: (resource) => shortName(resource.name) },
    {
      title: "size",
      width: 12,
      value: (resource) => resource.bytes || NaN,
      show: ({ bytes, kind }) =>
        gauge(
          sizeText(bytes),
          (100 * bytes) / largest,
          false,
          kind === "image" ? "part0" : "part2",
        ),
    },
    { title: "kind", isText: true, width: 4.5, value: (resource) => resource.kind },
    { title: "description", isText: true, value: about },
    {
      title: "in this frame",
      isText: true,
      width: 8.5,
      value: (resource) => (resource.used ? "used" : "not seen in use"),
    },
  ];
  const table = new LongTable({ name: "Resources", columns, sortedBy: 1, rowsInView: 12 });
  table.show(resources);
  const filter = filterField("Filter by name, kind or format", (matches) =>
    table.show(
      resources.filter(
        (one) => matches?.(`${shortName(one.name)} ${one.kind} ${about(one)}`) ?? true,
      ),
    ),
  );
  const totals = [...groupBy(resources, (resource) => resource.kind)].map(
    ([kind, own]) =>
      `${sizeText(own.reduce((sum, { bytes }) => sum + bytes, 0))} in ${counted(own.length, kind)}`,
  );
  return chapter(
    "Resources",
    totals.join(", "),
    resources.length > 12 && element("div", "toolbar", filter),
    table.element,
  );
}
