// What the page uses of status.json. The records of dev.weft.broker.report say what each field means.

interface StatusAnswer {
  partitions: string[];
  report: BrokerReport;
}

interface BrokerReport {
  name: string;
  mesh: string;
  uptimeNs: number;
  stopping: boolean;
  totals: Totals;
  latencies: { upToNs: number[]; counts: number[] };
  clients: ClientReport[];
  subscriptions: SubscriptionReport[];
  holds: HoldReport[];
  links: LinkReport[];
  unreached: { url: string; reason: string }[];
  consumers: ConsumerReport[];
  consumerCount: number;
}

interface ConsumerReport {
  stream: string;
  name: string;
  state: string;
  lag: number;
  unacknowledged: number;
  waitedMs: number;
  members: number;
  clientIds: string[];
}

interface Traffic {
  messagesIn: number;
  messagesOut: number;
}

interface Totals extends Traffic {
  clients: number;
  subscriptions: number;
  peers: number;
  bytesIn: number;
  bytesOut: number;
  unwanted: number;
  dropped: number;
  denied: number;
  memoryUsedBytes: number;
  memoryBudgetBytes: number;
}

interface ClientReport extends Traffic {
  id: string;
  name: string;
  identity: string;
  fabric: string;
  subscriptions: number;
  queuedBytes: number;
}

interface SubscriptionReport {
  clientId: string;
  client: string;
  pattern: string;
  kind: string;
  queuedBytes: number;
  holding: boolean;
  stalledMs: number;
}

interface HoldReport {
  pattern: string;
  cause: string;
  holder: string;
  ageMs: number;
  held: string[];
}

interface LinkReport extends Traffic {
  peer: string;
  fabric: string;
  address: string;
  inUse: boolean;
  why: string;
  answering: boolean;
  roundTripNs: number;
  retransmits: number;
}
