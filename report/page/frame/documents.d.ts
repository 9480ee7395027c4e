// What the page reads of protocol/frame.h. A figure that could not be had is absent.

interface Work {
  vertex: number;
  fragment: number;
  compute: number;
}

interface Operations {
  alu: number;
  efu: number;
  texture: number;
  cycles: number;
}

interface FrameShader {
  id: string;
  name: string;
  stage: string;
  profile?: number;
  invocations: number;
  per_invocation: Operations;
  cost: number;
  modelled_ms: number;
  draws: number;
}

interface Pipeline {
  name: string;
  shaders: number[];
  per_vertex?: Operations;
  per_fragment?: Operations;
  per_invocation?: Operations;
}

interface Attachment {
  name: string;
  role: string;
  load: string;
  store: string;
}

interface Pass {
  name: string;
  title?: string;
  kind: "render" | "compute";
  gpu_ms?: number;
  width: number;
  height: number;
  cost: number;
  attachments: Attachment[];
}

interface Dependency {
  from: number;
  to: number;
  name: string;
  use: string;
}

interface Resource {
  name: string;
  kind: "buffer" | "image";
  bytes: number;
  description?: string;
  used: boolean;
}

interface Span {
  track: string;
  name: string;
  category: string;
  start_ms: number;
  duration_ms: number;
  pass?: number;
}

interface StateRow {
  name: string;
  draws: number[];
  values: number[];
  marks: number[];
  hashes: number[];
  names: string[];
}

interface Insight {
  kind: string;
  message: string;
  finding?: string;
  remedy?: string;
  draws: number[];
  passes: number[];
  row?: string;
}

interface FrameReport {
  app?: string;
  device?: string;
  model?: string;
  frame_ms?: number;
  cpu_ms?: number;
  wait_ms?: number;
  gpu_ms?: number;
  timed_frames: number;
  limit: "unknown" | "cpu" | "gpu" | "display";
  verdict?: string;
  draw_count: number;
  dispatch_count: number;
  work: Work;
  notes: string[];
  insights: Insight[];
  passes: Pass[];
  shaders: FrameShader[];
  pipelines: Pipeline[];
  resources: Resource[];
  dependencies: Dependency[];
  timeline: Span[];
  state: StateRow[];
  profile?: Profile;
}

// As report/frame/html.c writes it. For a text, 0 is that of the draw before.
type PackedDraw = [
  pass: number,
  pipeline: number,
  command: string | null | 0,
  label: string | null | 0,
  vertices: number | null,
  instances: number | null,
  shaded: number | null,
  fragments: number | null,
  invocations: number | null,
  cost: number,
  ms: number,
  vertexPercent: number,
  fragmentPercent: number,
  computePercent: number,
];

// The page's own.

type Counter = "vertices" | "shaded" | "fragments" | "invocations";

// Of a draw, or of many. A count is NaN if no draw has it.
interface Figures extends Record<Counter, number>, Work {
  ms: number; // NaN if it is not known
  cost: number; // in cycles, as is the work
}

interface Draw extends Figures {
  index: number;
  pass: number;
  pipeline: number;
  command: string;
  label: string;
  instances: number;
}

interface Scene {
  frame: FrameReport;
  draws: Draw[];
  firstDraws: number[]; // of each pass, and then the number of all
  timed: boolean; // some pass is, so things weigh their milliseconds, and not their cycles
  total: number; // the weight of all passes
  choice?: Choice;
  watchers: (() => void)[]; // of the choice
}

// The draws that the user has picked, which every view marks.
interface Choice {
  title: string;
  draws: number[]; // rising
  kind: "insight" | "pass" | "pipeline" | "draw";
  insight?: Insight;
  pass?: number;
  source?: HTMLElement; // the view that it was picked in, which stays as it is
}

// A row of the table of draws: a pass, a pipeline or a draw.
interface DrawRow extends Figures {
  key: string; // by which it stays open
  name: () => string;
  draws: Draw[];
  pass?: number; // on a pass's row
  pipeline?: number;
  measured: boolean; // its time is
  partial?: Counter[]; // the counts that some of its draws lack
  children?: () => DrawRow[];
}

interface LongColumn<Row> extends Column<Row> {
  width?: number; // in rem; columns without one share the rest
  group?: string; // a heading over neighbours
  isText?: boolean;
}

interface Viewport {
  start: number; // the stretch that is shown, in the picture's own unit
  size: number;
  width: number; // in CSS pixels
}

type Palette = (name: string) => string; // the theme's colours

interface Spot {
  place: number; // in the picture's own unit
  y: number; // in CSS pixels
}

// What a Strip shows.
interface StripPicture {
  name: string;
  labels: { name: string; height: number }[]; // of its rows
  start: number;
  size: number;
  least: number; // the shortest stretch that may fill the width
  paint(pen: CanvasRenderingContext2D, view: Viewport, colour: Palette): void;
  describe(place: number, y: number): string[] | undefined; // a title, then lines
  pick(place: number, y: number): void;
  step(key: string): Spot | undefined; // moves the keyboard's place
}
