// What happened between two reports of one broker.

class Interval {
  /**
   * @param {BrokerReport | undefined} before is ignored if the broker has restarted since
   * @param {BrokerReport} now
   */
  constructor(before, now) {
    const follows = before && now.uptimeNs > before.uptimeNs && now.totals.messagesIn >= before.totals.messagesIn;
    this.before = follows ? before : undefined;
    this.now = now;
  }

  /** @type {(old: number | undefined, current: number) => number} */
  perSecond(old, current) {
    if (!this.before || old === undefined) return NaN;
    return (Math.max(0, current - old) * 1e9) / (this.now.uptimeNs - this.before.uptimeNs);
  }

  /** @type {(total: keyof Totals) => number} */
  rate(total) {
    return this.perSecond(this.before?.totals[total], this.now.totals[total]);
  }

  /** @type {(old: Traffic | undefined, current: Traffic) => [number, number]} */
  inAndOut(old, current) {
    return [this.perSecond(old?.messagesIn, current.messagesIn), this.perSecond(old?.messagesOut, current.messagesOut)];
  }

  /**
   * Takes the samples of a bucket to be spread evenly over it, as Prometheus does.
   * @type {(share: number) => number}
   */
  latency(share) {
    const { upToNs, counts } = this.now.latencies;
    const added = counts.map((samples, i) => samples - (this.before?.latencies.counts[i] ?? samples));
    let rank = share * added.reduce((sum, samples) => sum + samples, 0);
    for (const [i, samples] of added.entries()) {
      const from = upToNs[i - 1] ?? 0;
      if (samples > 0 && rank <= samples) return from + (((upToNs[i] ?? from) - from) * rank) / samples;
      rank -= samples;
    }
    return NaN;
  }
}
