package dev.weft.protocol;

import dev.weft.protocol.sbe.AcceptDecoder;
import dev.weft.protocol.sbe.AllowanceDecoder;
import dev.weft.protocol.sbe.ChunkDecoder;
import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.sbe.OfferDecoder;
import dev.weft.protocol.sbe.ReceivedDecoder;
import dev.weft.protocol.sbe.WithdrawDecoder;
import org.agrona.concurrent.NanoClock;

/** A session with flow control both ways. It decodes records, and passes on those that are not its own business. */
public final class Channel {
    private final Session session;
    private final ControlWriter control;
    private final RecoveryWriter recovery;
    private final Outbound outbound;
    private final Inbound inbound;
    private final ControlReader controlReader;
    private final AllowanceDecoder allowance = new AllowanceDecoder();
    private final OfferDecoder offer = new OfferDecoder();
    private final AcceptDecoder accept = new AcceptDecoder();
    private final ChunkDecoder chunk = new ChunkDecoder();
    private final ReceivedDecoder received = new ReceivedDecoder();

    /** The session's id is not zero, and is never used again by this incarnation. */
    public Channel(long sessionId, Session.Type type, Intake intake, NanoClock clock, RecordHandler handler) {
        controlReader = new ControlReader(handler);
        session = new Session(sessionId, type, clock, this::onRecord);
        var appender = new RecordAppender(session);
        control = new ControlWriter(appender);
        recovery = new RecoveryWriter(appender);
        outbound = new Outbound(session, control, clock);
        inbound = new Inbound(session, control, intake, clock, handler);
    }

    public Session session() {
        return session;
    }

    public ControlWriter control() {
        return control;
    }

    public RecoveryWriter recovery() {
        return recovery;
    }

    public Outbound outbound() {
        return outbound;
    }

    public Inbound inbound() {
        return inbound;
    }

    /** Grants what room there is, moves large messages on and flushes. Returns the amount of work. */
    public int doWork() {
        inbound.grantRoom();
        return outbound.sendChunks() + session.flush();
    }

    /** Whether {@link #doWork} may have something to do even if no record comes or is written. */
    public boolean isBusy() {
        return session.hasUnsent() || inbound.isBusy() || outbound.hasTransfers();
    }

    /** Runs the timers. Call it about every {@link Wire#TICK_NS}. */
    public void tick(long nowNs) {
        session.tick(nowNs, inbound.hasArrivals());
        inbound.tick();
    }

    private void onRecord(RecordReader record) {
        if (record.templateId() == MessageDecoder.TEMPLATE_ID) {
            inbound.onMessage(record);
        } else {
            onOtherRecord(record);
        }
    }

    private void onOtherRecord(RecordReader record) {
        switch (record.templateId()) {
            case AllowanceDecoder.TEMPLATE_ID ->
                outbound.onAllowance(record.read(allowance).bytes());
            case OfferDecoder.TEMPLATE_ID -> {
                record.requireLastField(record.read(offer));
                inbound.onOffer(offer);
            }
            case AcceptDecoder.TEMPLATE_ID ->
                outbound.onAccept(record.read(accept).transferId());
            case ChunkDecoder.TEMPLATE_ID -> {
                record.requireLastField(record.read(chunk));
                inbound.onChunk(chunk);
            }
            case ReceivedDecoder.TEMPLATE_ID ->
                outbound.onReceived(record.read(received).transferId(), received.bytes());
            case WithdrawDecoder.TEMPLATE_ID ->
                inbound.onWithdraw(record.read(new WithdrawDecoder()).transferId());
            default -> controlReader.read(record);
        }
    }
}
