package dev.weft.client.internal.flow;

import dev.weft.protocol.HoldTable;

/** What {@link PublishCredit} keeps about one subject. To lose it only makes the subject start slowly again. */
public final class Flow {
    final byte[] subject;
    final HoldTable.Matches<PublishCredit.Hold> holds = new HoldTable.Matches<>();

    // For a slow start: what it has sent in this round, in this second before that, and in the second before.
    long round;
    long second;
    long inRound;
    long inSecond;
    long inLastSecond;

    public Flow(byte[] subject) {
        this.subject = subject;
    }
}
