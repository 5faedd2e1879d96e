// The page's figures and tables.

/** @type {(subscription: SubscriptionReport) => boolean} */
const isSlow = (subscription) => subscription.holding || subscription.queuedBytes >= 64 * 1024;

/** @type {(interval: Interval) => Element[]} */
function tiles(interval) {
  const { totals } = interval.now;
  const full = totals.memoryUsedBytes >= 0.8 * totals.memoryBudgetBytes;
  const losing = interval.rate("dropped") + interval.rate("denied") > 0;
  /** @type {(label: string, value: string, detail: string, warning?: boolean) => Element} */
  const tile = (label, value, detail, warning = false) =>
    html("div", { class: warning ? "warning" : "" }, html("dt", {}, label), html("dd", {}, value), html("dd", {}, detail));
  return [
    tile("Messages in / s", count(interval.rate("messagesIn")), `${bytes(interval.rate("bytesIn"))} a second`),
    tile("Messages out / s", count(interval.rate("messagesOut")), `${bytes(interval.rate("bytesOut"))} a second`),
    tile("Delivery, p50", time(interval.latency(0.5)), `p99 ${time(interval.latency(0.99))}`),
    tile("Memory", bytes(totals.memoryUsedBytes), `of ${bytes(totals.memoryBudgetBytes)}`, full),
    tile("Dropped", count(totals.dropped), `${count(totals.unwanted)} unwanted, ${count(totals.denied)} denied`, losing),
    tile("Clients", count(totals.clients), several(totals.subscriptions, "subscription")),
  ];
}

/** @type {(report: BrokerReport) => Element[]} */
function holds(report) {
  if (report.holds.length === 0) return [note("No publisher is held.")];
  /** @type {Record<string, string>} */
  const causes = { subscriber: "slow subscriber", group: "slow group", peer: "slow on peer", link: "full link to" };
  const shown = report.holds.slice(0, 6).map((hold) => {
    const held = hold.held.length > 0 ? hold.held.map((client) => named(client)) : ["nobody yet"];
    return html(
      "div",
      { class: "hold" },
      html("div", {}, html("small", {}, causes[hold.cause] ?? hold.cause), named(hold.holder)),
      html("div", { class: "arrow" }, named(hold.pattern, "pattern"), html("small", {}, `for ${age(hold.ageMs)}`)),
      html("div", {}, html("small", {}, "holds"), ...held),
    );
  });
  return [...shown, ...more(report.holds.length - shown.length)];
}

/** @type {(report: BrokerReport) => Element[]} */
function slowSubscribers(report) {
  const rows = report.subscriptions
    .filter(isSlow)
    .sort((one, other) => Number(other.holding) - Number(one.holding))
    .map((slow) => {
      const stalled = slow.holding && slow.stalledMs >= 1000;
      const state = stalled ? pill("fault", `stalled ${age(slow.stalledMs)}`) : pill("warning", slow.holding ? "holding" : "slow");
      return [named(slow.client), named(slow.pattern, "pattern"), slow.kind, bytes(slow.queuedBytes), state];
    });
  const columns = { Client: "", Pattern: "", Kind: "minor faint", Queued: "figure minor", State: "figure" };
  return table(columns, rows, 10, "Every subscriber keeps up.");
}

/** @type {(report: BrokerReport) => Element[]} */
function consumers(report) {
  const rows = report.consumers.slice(0, 15).map((each) => {
    const figures = [each.members, each.lag, each.unacknowledged].map(count);
    const state = pill(each.state === "ok" ? "good" : "warning", each.state);
    return [named(each.stream), named(each.name), ...figures, each.waitedMs < 1000 ? "–" : age(each.waitedMs), state];
  });
  const figure = "figure minor";
  const columns = { Stream: "minor", Consumer: "", Members: figure, Lag: "figure", Unacknowledged: figure, Waited: figure, State: "figure" };
  return [...table(columns, rows, rows.length, "There are none here."), ...more(report.consumerCount - rows.length)];
}

/** @type {(interval: Interval) => Element[]} */
function links(interval) {
  const states = { used: ["good", "in use"], standby: ["", "standing by"], down: ["fault", "silent"] };
  const unreached = interval.now.unreached.map(({ url, reason }) =>
    [named(url), fabricOf(url), pill("fault", "unreachable"), "–", "–", "–", "–", reason]);
  const sorted = interval.now.links.toSorted((one, other) => one.peer.localeCompare(other.peer) || Number(other.inUse) - Number(one.inUse));
  const rows = sorted.map((link) => {
    const old = interval.before?.links.find((other) => other.peer === link.peer && other.address === link.address);
    const [tone = "", state = ""] = states[linkKind(link)];
    const rates = interval.inAndOut(link.inUse ? old : undefined, link).map(count);
    return [named(link.peer), link.fabric, pill(tone, state), ...rates, time(link.roundTripNs), count(link.retransmits), link.inUse ? link.why : ""];
  });
  const figure = "figure minor";
  const columns = { Peer: "", Fabric: "", State: "", "In / s": figure, "Out / s": figure, "Round trip": figure, Resent: figure, Why: "prose faint" };
  return table(columns, [...unreached, ...rows], 100, "There are none.");
}

/** @type {(interval: Interval) => Element[]} */
function clients(interval) {
  const report = interval.now;
  const earlier = new Map(interval.before?.clients.map((client) => [client.id, client]));
  const slow = new Set(report.subscriptions.filter(isSlow).map((subscription) => subscription.clientId));
  const held = new Set(report.holds.flatMap((hold) => hold.held));
  const behind = new Set(report.consumers.filter((each) => each.state === "behind").flatMap((each) => each.clientIds));
  const rows = report.clients
    .map((client) => ({ client, rates: interval.inAndOut(earlier.get(client.id), client) }))
    .map((row) => ({ ...row, both: row.rates[0] + row.rates[1] || 0 }))
    .sort((one, other) => other.both - one.both || one.client.name.localeCompare(other.client.name))
    .map(({ client, rates }) => {
      const troubles = [slow.has(client.id) && "slow", held.has(client.name) && "held", behind.has(client.id) && "behind"].filter(Boolean).join(", ");
      const state = troubles ? pill("warning", troubles) : pill("good", "ok");
      return [named(client.name), named(client.identity), client.fabric, count(client.subscriptions), ...rates.map(count), bytes(client.queuedBytes), state];
    });
  const columns = { Client: "", Identity: "minor faint", Fabric: "minor", Subscriptions: "figure minor", "In / s": "figure", "Out / s": "figure", Queued: "figure minor", State: "figure" };
  return table(columns, rows, 15, "No client is connected.");
}
