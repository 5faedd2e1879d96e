package dev.weft.broker.internal.routing;

import dev.weft.broker.internal.flow.PublisherCredit;
import dev.weft.protocol.Intake;
import dev.weft.protocol.SubjectRules;
import org.jspecify.annotations.Nullable;

/** One endpoint as a sender. */
public final class Ingress {
    /** Pays for its messages while they wait. */
    public final Intake intake;

    public final PublisherCredit credit;

    /** Whether it brings the messages of another broker's clients, which go only to this broker's subscriptions. */
    public final boolean isPeer;

    final long id;

    /** Null if it may send to any subject. */
    @Nullable
    SubjectRules rules;

    long version;

    @Nullable
    Route latest;

    /** The id differs from that of every other. */
    public Ingress(long id, boolean isPeer, SubjectRules rules, Intake intake, PublisherCredit credit) {
        this.id = id;
        this.isPeer = isPeer;
        this.rules = rules.permitsAll() ? null : rules;
        this.intake = intake;
        this.credit = credit;
    }

    public void setRules(SubjectRules fresh) {
        rules = fresh.permitsAll() ? null : fresh;
        onRoutesChanged();
    }

    /** Has its routes be looked up again. */
    public void onRoutesChanged() {
        version++;
    }

    public boolean lastSentTo(byte[] pattern) {
        return latest != null && equals(latest.sender) && latest.matches(pattern);
    }
}
