// Asks the broker for its report every second, and shows it.

const POLL_MS = 1000;
const PATIENCE_MS = 4000;

const partition = new URLSearchParams(location.search).get("partition");
const chooser = /** @type {HTMLSelectElement} */ (byId("partition"));

/** @type {{ atMs: number, rate: [number, number], latency: [number, number] }[]} */
let timeline = [];
/** @type {{ interval: Interval, at: Date } | undefined} */
let latest;
let unbroken = false;

/** @type {(interval?: Interval) => void} */
function record(interval) {
  const atMs = Date.now();
  timeline = timeline.filter((point) => point.atMs <= atMs && atMs - point.atMs <= CHART_SPAN_MS);
  timeline.push({
    atMs,
    rate: interval ? [interval.rate("messagesIn"), interval.rate("messagesOut")] : [NaN, NaN],
    latency: interval ? [interval.latency(0.5), interval.latency(0.99)] : [NaN, NaN],
  });
}

function draw() {
  if (!latest) return;
  const { interval } = latest;
  const report = interval.now;
  byId("main").hidden = false;
  document.title = `${printable(report.name)} · Weft`;
  patch(byId("broker"), [new Text(printable(report.name))]);
  const about = `Mesh ${report.mesh} · ${several(report.totals.peers, "peer")} · up ${age(report.uptimeNs / 1e6)}`;
  byId("about").textContent = printable(about);
  patch(byId("tiles"), tiles(interval));
  patch(byId("holds"), holds(report));
  patch(byId("slow"), slowSubscribers(report));
  patch(byId("consumers"), consumers(report));
  patch(byId("links"), links(interval));
  patch(byId("clients"), clients(interval));
  drawMesh(report);
  drawChart(byId("rate"), timeline.map(({ atMs, rate }) => ({ atMs, values: rate })), rateScale);
  drawChart(byId("latency"), timeline.map(({ atMs, latency }) => ({ atMs, values: latency })), timeScale);
}

/** @type {(tone: string, state: string, problem?: string) => void} */
function announce(tone, state, problem = "") {
  byId("state").className = `pill ${tone}`;
  patch(byId("state"), [new Text(state)]);
  patch(byId("alert"), [new Text(problem)]);
  byId("alert").hidden = !problem;
  byId("main").classList.toggle("stale", Boolean(problem));
}

/** @returns {Promise<StatusAnswer>} */
async function ask() {
  const query = partition === null ? "" : `?${new URLSearchParams({ partition })}`;
  const response = await fetch(`status.json${query}`, { signal: AbortSignal.timeout(PATIENCE_MS) });
  if (response.status === 404 && partition !== null) throw new RangeError(await response.text());
  if (!response.ok) throw new Error(response.statusText);
  return response.json();
}

/** @type {(answer: StatusAnswer) => void} */
function onAnswer({ partitions, report }) {
  // A report is shared for a moment, so one may come twice.
  if (unbroken && report.uptimeNs === latest?.interval.now.uptimeNs) return;
  latest = { interval: new Interval(unbroken ? latest?.interval.now : undefined, report), at: new Date() };
  unbroken = true;
  record(latest.interval);
  patch(chooser, partitions.map((each) => html("option", each === partition ? { selected: "" } : {}, each)));
  byId("chooser").hidden = partitions.length < 2;
  announce(report.stopping ? "warning" : "good", report.stopping ? "Stopping" : "Live");
}

/** @type {(error: unknown) => void} */
function onFailure(error) {
  unbroken = false;
  record();
  const since = latest ? ` What you see is from ${latest.at.toLocaleTimeString()}.` : "";
  if (error instanceof RangeError) announce("fault", "Not found", printable(error.message.trim()));
  else announce("fault", "Unreachable", `The broker does not answer.${since} This page keeps trying.`);
}

async function poll() {
  if (document.hidden) unbroken = false;
  else await ask().then(onAnswer, onFailure);
  setTimeout(poll, POLL_MS);
  draw();
}

chooser.addEventListener("change", () => location.assign(`?${new URLSearchParams({ partition: chooser.value })}`));
addEventListener("resize", draw);
poll();
