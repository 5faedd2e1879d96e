// Draws this broker on the left, its peers on the right, and a labelled curve for each link.

/** @typedef {{ label: string, kind: "used" | "standby" | "down" }} Edge */
/** @typedef {{ name: string, edges: Edge[] }} Neighbour */

const MESH_MOST = 12;
const MESH_ROW = 26;
const MESH_GAP = 16;

/** @type {(link: LinkReport) => Edge["kind"]} */
const linkKind = (link) => (!link.answering ? "down" : link.inUse ? "used" : "standby");

/** @type {(url: string) => string} */
const fabricOf = (url) => url.split(":", 1).join("");

/**
 * Those in trouble come first, so that they are never the ones left out.
 * @type {(report: BrokerReport) => Neighbour[]}
 */
function neighbours(report) {
  /** @type {Neighbour[]} */
  const all = [];
  for (const link of report.links) {
    const edge = { label: `${link.fabric} · ${link.answering ? time(link.roundTripNs) : "silent"}`, kind: linkKind(link) };
    // Brokers may share a name, but each has one link in use.
    const peer = all.findLast((other) => other.name === link.peer);
    if (peer && !(link.inUse && peer.edges.some((other) => other.kind === "used"))) peer.edges.push(edge);
    else all.push({ name: link.peer, edges: [edge] });
  }
  for (const { url } of report.unreached) {
    all.push({ name: url.replace(/^\w+:\/\//, ""), edges: [{ label: `${fabricOf(url)} · no link`, kind: "down" }] });
  }
  return all.sort((one, other) => Number(isDown(other)) - Number(isDown(one)) || one.name.localeCompare(other.name));
}

/** @type {(peer: Neighbour) => boolean} */
const isDown = (peer) => peer.edges.every((edge) => edge.kind === "down");

/** @type {(kind: string, text: string, x: number, y: number, width: number, height: number) => Element} */
function meshBox(kind, text, x, y, width, height) {
  const letters = [...printable(text)];
  const room = Math.floor((width - 8) / (kind === "label" ? 6 : 8));
  return svg(
    "g",
    { class: kind },
    svg("title", {}, text),
    svg("rect", { x, y: y - height / 2, width, height, rx: 10 }),
    svg("text", { x: x + width / 2, y, "text-anchor": "middle" }, letters.length > room ? letters.slice(0, room - 1).join("") + "…" : text),
  );
}

/** @type {(report: BrokerReport) => void} */
function drawMesh(report) {
  const target = byId("mesh");
  const all = neighbours(report);
  const peers = all.slice(0, MESH_MOST);
  const width = target.clientWidth;
  const [selfWidth, peerWidth, labelWidth] = [width * 0.2, width * 0.28, 98];
  const peerX = width - peerWidth - 1;
  const labelX = peerX - labelWidth - (width - 260) * 0.1;
  const bend = (selfWidth + labelX) / 2;
  const needed = peers.reduce((sum, peer) => sum + peer.edges.length * MESH_ROW + MESH_GAP, 0);
  const height = Math.max(needed, 120);

  let y = (height - needed + MESH_GAP) / 2;
  const drawn = peers.flatMap((peer) => {
    const size = peer.edges.length * MESH_ROW;
    const edges = peer.edges.map(({ label, kind }, i) => {
      const at = y + (i + 0.5) * MESH_ROW;
      const d = `M${selfWidth} ${height / 2}C${bend} ${height / 2} ${bend} ${at} ${labelX} ${at}H${peerX}`;
      return svg("g", { class: kind }, svg("path", { class: "curve", d }), meshBox("label", label, labelX, at, labelWidth, 20));
    });
    const box = meshBox(isDown(peer) ? "node down" : "node", peer.name, peerX, y + size / 2, peerWidth, size + 8);
    y += size + MESH_GAP;
    return [...edges, box];
  });
  const selfX = peers.length > 0 ? 0 : (width - selfWidth) / 2;
  target.setAttribute("height", String(height));
  patch(target, [...drawn, meshBox("node self", report.name, selfX, height / 2, selfWidth, 44)]);
  patch(byId("mesh-note"), all.length > 0 ? more(all.length - MESH_MOST) : [note("This broker has no peers.")]);
}
