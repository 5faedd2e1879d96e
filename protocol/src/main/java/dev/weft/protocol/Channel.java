package dev.weft.protocol;

import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.AcceptDecoder;
import dev.weft.protocol.sbe.AllowanceDecoder;
import dev.weft.protocol.sbe.ChunkDecoder;
import dev.weft.protocol.sbe.CreditDecoder;
import dev.weft.protocol.sbe.Flag;
import dev.weft.protocol.sbe.GoodbyeDecoder;
import dev.weft.protocol.sbe.HoldDecoder;
import dev.weft.protocol.sbe.InterestDecoder;
import dev.weft.protocol.sbe.ListPeersDecoder;
import dev.weft.protocol.sbe.MessageDecoder;
import dev.weft.protocol.sbe.NoticeDecoder;
import dev.weft.protocol.sbe.OfferDecoder;
import dev.weft.protocol.sbe.PeerListDecoder;
import dev.weft.protocol.sbe.ReleaseDecoder;
import dev.weft.protocol.sbe.SubscribeDecoder;
import dev.weft.protocol.sbe.SubscribedDecoder;
import dev.weft.protocol.sbe.SyncDecoder;
import dev.weft.protocol.sbe.SyncedDecoder;
import dev.weft.protocol.sbe.UnsubscribeDecoder;
import dev.weft.protocol.sbe.WithdrawDecoder;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.NanoClock;

/** A session with flow control both ways. It decodes records, and passes on those that are not its own business. */
public final class Channel {
    private final Session session;
    private final ControlWriter control;
    private final Outbound outbound;
    private final Inbound inbound;
    private final RecordHandler handler;
    private final AllowanceDecoder allowance = new AllowanceDecoder();
    private final OfferDecoder offer = new OfferDecoder();
    private final AcceptDecoder accept = new AcceptDecoder();
    private final ChunkDecoder chunk = new ChunkDecoder();
    private final CreditDecoder credit = new CreditDecoder();
    private final HoldDecoder hold = new HoldDecoder();
    private final ReleaseDecoder release = new ReleaseDecoder();

    /** The session's id is not zero, and is never used again by this incarnation. */
    public Channel(long sessionId, Session.Kind kind, Intake intake, NanoClock clock, RecordHandler handler) {
        this.handler = handler;
        session = new Session(sessionId, kind, clock, this::onRecord);
        control = new ControlWriter(session);
        outbound = new Outbound(session, control, clock);
        inbound = new Inbound(session, control, intake, clock, handler);
    }

    public Session session() {
        return session;
    }

    public ControlWriter control() {
        return control;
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

    /** Runs the timers. Call it about every {@link Wire#TICK_NS}. */
    public void tick(long nowNs) {
        session.tick(nowNs, inbound.hasArrivals());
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
            case OfferDecoder.TEMPLATE_ID -> inbound.onOffer(record.read(offer));
            case AcceptDecoder.TEMPLATE_ID ->
                outbound.onAccept(record.read(accept).transferId());
            case ChunkDecoder.TEMPLATE_ID -> inbound.onChunk(record.read(chunk));
            case WithdrawDecoder.TEMPLATE_ID ->
                inbound.onWithdraw(record.read(new WithdrawDecoder()).transferId());
            case HoldDecoder.TEMPLATE_ID -> {
                record.read(hold);
                handler.onHold(hold.holdId(), hold.permit(), pattern(hold.patternLength(), hold::getPattern));
            }
            case ReleaseDecoder.TEMPLATE_ID ->
                handler.onRelease(record.read(release).holdId());
            case SyncDecoder.TEMPLATE_ID ->
                control.synced(record.read(new SyncDecoder()).token());
            case SyncedDecoder.TEMPLATE_ID ->
                handler.onSynced(record.read(new SyncedDecoder()).token());
            case GoodbyeDecoder.TEMPLATE_ID ->
                handler.onGoodbye(record.read(new GoodbyeDecoder()).complete() == Flag.YES);
            case SubscribeDecoder.TEMPLATE_ID -> {
                SubscribeDecoder asked = record.read(new SubscribeDecoder());
                handler.onSubscribe(
                        asked.subscriptionId(), asked.credit(), pattern(asked.patternLength(), asked::getPattern));
            }
            case SubscribedDecoder.TEMPLATE_ID ->
                handler.onSubscribed(record.read(new SubscribedDecoder()).subscriptionId());
            case UnsubscribeDecoder.TEMPLATE_ID ->
                handler.onUnsubscribe(record.read(new UnsubscribeDecoder()).subscriptionId());
            case CreditDecoder.TEMPLATE_ID ->
                handler.onCredit(record.read(credit).subscriptionId(), credit.bytes());
            case NoticeDecoder.TEMPLATE_ID -> {
                NoticeDecoder notice = record.read(new NoticeDecoder());
                handler.onNotice(notice.subscriptionId(), notice.trouble(), Text.printable(notice.detail()));
            }
            case ListPeersDecoder.TEMPLATE_ID -> handler.onListPeers();
            case PeerListDecoder.TEMPLATE_ID -> handler.onPeerList(peers(record.read(new PeerListDecoder())));
            case InterestDecoder.TEMPLATE_ID -> {
                InterestDecoder interest = record.read(new InterestDecoder());
                handler.onInterest(
                        interest.wanted() == Flag.YES, pattern(interest.patternLength(), interest::getPattern));
            }
            default -> throw new ProtocolException("there is no record of type " + record.templateId());
        }
    }

    private static byte[] pattern(int length, BytesField field) {
        var pattern = new byte[length];
        field.copyTo(pattern, 0, length);
        Subjects.verify(pattern, length, true);
        return pattern;
    }

    private static List<PeerEntry> peers(PeerListDecoder list) {
        var peers = new ArrayList<PeerEntry>();
        for (PeerListDecoder.PeersDecoder row : list.peers()) {
            peers.add(new PeerEntry(
                    Text.printable(row.name()),
                    Text.printable(row.fabric()),
                    Text.printable(row.address()),
                    row.roundTripNs()));
        }
        return peers;
    }

    @FunctionalInterface
    private interface BytesField {
        void copyTo(byte[] destination, int offset, int length);
    }
}
