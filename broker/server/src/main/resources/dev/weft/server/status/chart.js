// Draws two series over the last two minutes.

/** @typedef {{ atMs: number, values: [number, number] }} Sample */
/** @typedef {{ ticks: number[], share: (value: number) => number, label: (value: number) => string }} Scale */

const CHART_SPAN_MS = 120_000;

/** @type {(values: number[]) => Scale} */
function rateScale(values) {
  const quarter = Math.max(4, ...values) / 4;
  const power = 10 ** Math.floor(Math.log10(quarter));
  const step = power * ([1, 2, 2.5, 5].find((factor) => factor * power >= quarter) ?? 10);
  return { ticks: [0, 1, 2, 3, 4].map((i) => i * step), share: (value) => value / (4 * step), label: count };
}

/**
 * Logarithmic, since a held message waits a million times as long as a free one.
 * @type {(values: number[]) => Scale}
 */
function timeScale(values) {
  const powers = values.length > 0 ? values.map((value) => Math.log10(Math.max(1, value))) : [3, 6];
  const low = Math.floor(Math.min(...powers));
  const high = Math.max(low + 2, Math.ceil(Math.max(...powers)));
  return {
    ticks: Array.from({ length: high - low + 1 }, (_, i) => 10 ** (low + i)),
    share: (value) => (Math.log10(Math.max(1, value)) - low) / (high - low),
    label: time,
  };
}

/** @type {(target: Element, samples: Sample[], scaleOf: (values: number[]) => Scale) => void} */
function drawChart(target, samples, scaleOf) {
  const [left, right, ceiling, floor] = [50, target.clientWidth - 4, 8, target.clientHeight - 22];
  const scale = scaleOf(samples.flatMap((sample) => sample.values).filter(Number.isFinite));
  const endMs = samples.at(-1)?.atMs ?? 0;
  // A page that has just been opened spreads what little it has over the whole width.
  const spanMs = [30_000, 60_000].find((span) => endMs - (samples[0]?.atMs ?? 0) <= span) ?? CHART_SPAN_MS;
  /** @type {(atMs: number) => number} */
  const x = (atMs) => right - ((endMs - atMs) / spanMs) * (right - left);
  /** @type {(value: number) => number} */
  const y = (value) => floor - scale.share(value) * (floor - ceiling);

  const grid = scale.ticks.flatMap((tick) => [
    svg("path", { class: "grid", d: `M${left} ${Math.round(y(tick)) + 0.5}H${right}` }),
    svg("text", { x: left - 8, y: y(tick), "text-anchor": "end" }, scale.label(tick)),
  ]);
  const times = ["end", "middle", "start"].map((anchor, i) =>
    svg("text", { x: x(endMs - (i * spanMs) / 2), y: floor + 14, "text-anchor": anchor }, i ? `${(i * spanMs) / 2000} s ago` : "now"),
  );
  const series = ["first", "second"].map((tone, i) => {
    /** @type {[number, number][][]} */
    const runs = [[]];
    for (const { atMs, values } of samples) {
      const value = values[i] ?? NaN;
      if (Number.isFinite(value)) runs.at(-1)?.push([x(atMs), y(value)]);
      else runs.push([]);
    }
    const paths = runs.filter((run) => run.length > 0).flatMap((run) => [
      svg("path", { class: "area", d: `M${run.join("L")}V${floor}H${run[0]?.[0]}Z` }),
      svg("path", { class: "curve", d: `M${run.join("L")}h0` }),
    ]);
    return svg("g", { class: tone }, ...paths);
  });
  patch(target, [...grid, ...times, ...series.reverse()]);
}
