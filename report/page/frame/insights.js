// The insights, each of which can select its draws.

/**
 * @param {Scene} scene
 * @param {Insight} insight
 */
function chooseInsight(scene, insight) {
  const ofPasses = () =>
    [...new Set(insight.passes)].flatMap((pass) =>
      drawsOfPass(scene, pass).map((draw) => draw.index),
    );
  const draws = (insight.draws.length ? [...insight.draws] : ofPasses()).sort((a, b) => a - b);
  const title = shortName(insight.kind);
  choose(scene, { kind: "insight", title, draws, insight });
}

/**
 * @param {Scene} scene
 * @param {Insight} insight
 */
function insightItem(scene, insight) {
  const { draws, passes, finding, remedy } = insight;
  const subject = draws.length
    ? counted(draws.length, "draw")
    : counted(passes.length, "pass", "passes");
  const select = button("control", () => {
    if (scene.choice?.insight === insight) return choose(scene, undefined);
    chooseInsight(scene, insight);
    goToChapter(draws.length && scene.frame.state.length ? "state" : "passes");
  });
  select.textContent = `Select ${subject}`;
  const markChosen = () => (select.ariaPressed = `${scene.choice?.insight === insight}`);
  scene.watchers.push(markChosen);
  markChosen();
  return element(
    "li",
    "",
    element("code", "", shortName(insight.kind, 40)),
    element(
      "div",
      "",
      element("div", "", shortName(finding && remedy ? finding : insight.message, 2000)),
      finding && remedy && element("div", "remedy", shortName(remedy, 2000)),
    ),
    draws.length + passes.length > 0 && select,
  );
}

/** @param {Scene} scene */
function insightsChapter(scene) {
  const { insights } = scene.frame;
  const list = element("ul", "insights");
  const more = inPortions(list, insights, 10, (insight) => insightItem(scene, insight));
  return insights.length
    ? chapter("Insights", "the weightiest first", list, more)
    : chapter("Insights", "none: no waste that Shadeline knows of was found");
}
