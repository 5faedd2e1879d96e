package dev.weft.client.internal.session;

import dev.weft.client.internal.flow.PublishCredit;
import dev.weft.protocol.Channel;
import dev.weft.protocol.ControlWriter;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.RecoveryWriter;
import dev.weft.protocol.Session;
import org.agrona.concurrent.NanoClock;

/** One session with one broker. Every method needs the client's lock. */
public abstract class BrokerSession implements RecordHandler {
    public final Channel channel;
    public final ControlWriter control;
    public final RecoveryWriter recovery;
    public final Outbound outbound;
    public final PublishCredit credit = new PublishCredit();
    public final SendingRules rules = new SendingRules();

    @SuppressWarnings("this-escape") // its parts only keep it for later
    protected BrokerSession(Intake intake, NanoClock clock) {
        channel = new Channel(1, Session.Type.CLIENT, intake, clock, this);
        control = channel.control();
        recovery = channel.recovery();
        outbound = channel.outbound();
    }

    public abstract Identity broker();

    public abstract boolean isOnThisHost();

    @Override
    public final void onHold(long holdId, int permit, byte[] pattern) {
        credit.onHold(holdId, permit, pattern);
    }

    @Override
    public final void onRelease(long holdId) {
        credit.onRelease(holdId);
    }

    @Override
    public final void onSlowStart(boolean on) {
        credit.onSlowStart(on);
    }

    @Override
    public final void onRule(boolean allows, byte[] pattern) {
        rules.add(allows, pattern);
    }
}
