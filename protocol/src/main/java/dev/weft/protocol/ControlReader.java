package dev.weft.protocol;

import static dev.weft.protocol.RecordFields.bytes;
import static dev.weft.protocol.RecordFields.isSet;
import static dev.weft.protocol.RecordFields.numbers;
import static dev.weft.protocol.RecordFields.pattern;

import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.AddressDecoder;
import dev.weft.protocol.sbe.BarrierDecoder;
import dev.weft.protocol.sbe.BufferedInterestDecoder;
import dev.weft.protocol.sbe.ChainDecoder;
import dev.weft.protocol.sbe.CreditDecoder;
import dev.weft.protocol.sbe.CrowdedDecoder;
import dev.weft.protocol.sbe.CutDecoder;
import dev.weft.protocol.sbe.DemandDecoder;
import dev.weft.protocol.sbe.DeniedDecoder;
import dev.weft.protocol.sbe.DisconnectDecoder;
import dev.weft.protocol.sbe.DisconnectedDecoder;
import dev.weft.protocol.sbe.DroppedDecoder;
import dev.weft.protocol.sbe.FinishDecoder;
import dev.weft.protocol.sbe.GoodbyeDecoder;
import dev.weft.protocol.sbe.GroupStalledDecoder;
import dev.weft.protocol.sbe.HoldDecoder;
import dev.weft.protocol.sbe.InspectDecoder;
import dev.weft.protocol.sbe.InterestDecoder;
import dev.weft.protocol.sbe.LagDecoder;
import dev.weft.protocol.sbe.LaneAnswerDecoder;
import dev.weft.protocol.sbe.LaneClosedDecoder;
import dev.weft.protocol.sbe.LaneOfferDecoder;
import dev.weft.protocol.sbe.LaneOpenDecoder;
import dev.weft.protocol.sbe.LeaveDecoder;
import dev.weft.protocol.sbe.ListPeersDecoder;
import dev.weft.protocol.sbe.MarkerDecoder;
import dev.weft.protocol.sbe.MembershipDecoder;
import dev.weft.protocol.sbe.MissedDecoder;
import dev.weft.protocol.sbe.NoticeDecoder;
import dev.weft.protocol.sbe.PartDecoder;
import dev.weft.protocol.sbe.PeerListDecoder;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.PresenceDecoder;
import dev.weft.protocol.sbe.ReleaseDecoder;
import dev.weft.protocol.sbe.ReportDecoder;
import dev.weft.protocol.sbe.RoomDecoder;
import dev.weft.protocol.sbe.RuleDecoder;
import dev.weft.protocol.sbe.SettleDecoder;
import dev.weft.protocol.sbe.ShedDecoder;
import dev.weft.protocol.sbe.SlowStartDecoder;
import dev.weft.protocol.sbe.SubscribeDecoder;
import dev.weft.protocol.sbe.SubscribedDecoder;
import dev.weft.protocol.sbe.SyncDecoder;
import dev.weft.protocol.sbe.SyncedDecoder;
import dev.weft.protocol.sbe.TraitsDecoder;
import dev.weft.protocol.sbe.Trouble;
import dev.weft.protocol.sbe.UnsubscribeDecoder;
import dev.weft.protocol.sbe.WatchDecoder;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/**
 * Decodes and checks control records for a {@link RecordHandler}. Fixed fields can be read at any time. All others are decoded before the
 * handler is called, so that bad input is a {@link ProtocolException}, and any other exception is a bug at this end.
 */
final class ControlReader {
    private final RecordHandler handler;
    private final RecoveryReader recovery;

    // The records that a steady stream of messages causes have decoders that are used again.
    private final CreditDecoder credit = new CreditDecoder();
    private final DemandDecoder demand = new DemandDecoder();
    private final RoomDecoder room = new RoomDecoder();
    private final HoldDecoder hold = new HoldDecoder();
    private final ReleaseDecoder release = new ReleaseDecoder();
    private final PartDecoder part = new PartDecoder();
    private final SyncedDecoder synced = new SyncedDecoder();
    private final UnsafeBuffer partBytes = new UnsafeBuffer();

    ControlReader(RecordHandler handler) {
        this.handler = handler;
        recovery = new RecoveryReader(handler);
    }

    void read(RecordReader record) {
        switch (record.templateId()) {
            case CreditDecoder.TEMPLATE_ID ->
                handler.onCredit(record.read(credit).subscriptionId(), credit.bytes());
            case DemandDecoder.TEMPLATE_ID ->
                handler.onDemand(record.read(demand).subscriptionId(), demand.taken(), demand.wanted());
            case RoomDecoder.TEMPLATE_ID ->
                handler.onRoom(record.read(room).groupId(), room.free(), room.spare(), room.arrived());
            case HoldDecoder.TEMPLATE_ID -> {
                byte[] pattern = record.decode(hold, all -> pattern(all.patternLength(), all::getPattern));
                handler.onHold(hold.holdId(), hold.permit(), pattern);
            }
            case ReleaseDecoder.TEMPLATE_ID ->
                handler.onRelease(record.read(release).holdId());
            case SlowStartDecoder.TEMPLATE_ID ->
                handler.onSlowStart(isSet(record.read(new SlowStartDecoder()).onRaw()));
            case PartDecoder.TEMPLATE_ID -> {
                record.read(part);
                record.requireLastField(part);
                part.wrapPart(partBytes);
                handler.onPart(part.sessionId(), part.transferId(), part.start(), partBytes);
            }
            case SyncDecoder.TEMPLATE_ID ->
                handler.onSync(record.read(new SyncDecoder()).token());
            case SyncedDecoder.TEMPLATE_ID ->
                handler.onSynced(record.read(synced).token());
            default -> readAboutSubscription(record);
        }
    }

    private void readAboutSubscription(RecordReader record) {
        switch (record.templateId()) {
            case SubscribeDecoder.TEMPLATE_ID -> {
                var in = new SubscribeDecoder();
                Terms terms = record.decode(
                        in,
                        all -> new Terms(
                                pattern(all.patternLength(), all::getPattern),
                                all.policy(),
                                bytes(all.groupLength(), all::getGroup),
                                all.memberId(),
                                all.maxMessages(),
                                all.maxBytes()));
                handler.onSubscribe(in.subscriptionId(), in.credit(), terms);
            }
            case SubscribedDecoder.TEMPLATE_ID ->
                handler.onSubscribed(record.read(new SubscribedDecoder()).subscriptionId());
            case UnsubscribeDecoder.TEMPLATE_ID -> {
                UnsubscribeDecoder asked = record.read(new UnsubscribeDecoder());
                handler.onUnsubscribe(asked.subscriptionId(), asked.taken());
            }
            case NoticeDecoder.TEMPLATE_ID -> {
                var in = new NoticeDecoder();
                Trouble trouble = record.decode(in, NoticeDecoder::trouble);
                String detail = record.decode(in, NoticeDecoder::detail);
                handler.onNotice(in.subscriptionId(), trouble, Text.printable(detail));
            }
            case DroppedDecoder.TEMPLATE_ID -> {
                DroppedDecoder dropped = record.read(new DroppedDecoder());
                handler.onDropped(dropped.subscriptionId(), dropped.messages());
            }
            case FinishDecoder.TEMPLATE_ID ->
                handler.onFinish(record.read(new FinishDecoder()).subscriptionId());
            case InterestDecoder.TEMPLATE_ID -> {
                var in = new InterestDecoder();
                byte[] pattern = record.decode(in, all -> pattern(all.patternLength(), all::getPattern));
                handler.onInterest(isSet(in.wantedRaw()), Policy.HOLD, 0, pattern);
            }
            case BufferedInterestDecoder.TEMPLATE_ID -> {
                var in = new BufferedInterestDecoder();
                byte[] pattern = record.decode(in, all -> pattern(all.patternLength(), all::getPattern));
                handler.onInterest(
                        isSet(in.wantedRaw()),
                        record.decode(in, BufferedInterestDecoder::policy),
                        in.bufferBytes(),
                        pattern);
            }
            case ShedDecoder.TEMPLATE_ID -> {
                var in = new ShedDecoder();
                byte[] pattern = record.decode(in, all -> pattern(all.patternLength(), all::getPattern));
                handler.onShed(in.messages(), record.decode(in, ShedDecoder::policy), in.bufferBytes(), pattern);
            }
            case MembershipDecoder.TEMPLATE_ID -> {
                var in = new MembershipDecoder();
                Terms terms = record.decode(
                        in,
                        all -> new Terms(
                                pattern(all.patternLength(), all::getPattern),
                                all.policy(),
                                bytes(all.groupLength(), all::getGroup),
                                all.memberId(),
                                1,
                                1));
                handler.onMembership(isSet(in.presentRaw()), terms);
            }
            case GroupStalledDecoder.TEMPLATE_ID ->
                handler.onGroupStalled(record.read(new GroupStalledDecoder()).groupId());
            default -> readAboutMesh(record);
        }
    }

    private void readAboutMesh(RecordReader record) {
        switch (record.templateId()) {
            case GoodbyeDecoder.TEMPLATE_ID ->
                handler.onGoodbye(isSet(record.read(new GoodbyeDecoder()).completeRaw()));
            case ListPeersDecoder.TEMPLATE_ID -> handler.onListPeers();
            case PeerListDecoder.TEMPLATE_ID ->
                handler.onPeerList(record.decode(new PeerListDecoder(), ControlReader::peers));
            case WatchDecoder.TEMPLATE_ID ->
                handler.onWatch(record.read(new WatchDecoder()).clientId());
            case LeaveDecoder.TEMPLATE_ID -> handler.onLeave();
            case SettleDecoder.TEMPLATE_ID ->
                handler.onSettle(record.read(new SettleDecoder()).moveId());
            case CutDecoder.TEMPLATE_ID -> {
                var in = new CutDecoder();
                List<Long> peers = record.decode(in, all -> numbers(all.peers(), CutDecoder.PeersDecoder::incarnation));
                handler.onCut(in.moveId(), in.clientId(), in.key(), peers);
            }
            case ChainDecoder.TEMPLATE_ID -> handler.onChain(record.decode(new ChainDecoder(), ControlReader::hops));
            case MarkerDecoder.TEMPLATE_ID ->
                handler.onMarker(record.read(new MarkerDecoder()).moveId());
            case MissedDecoder.TEMPLATE_ID -> handler.onMissed();
            case PresenceDecoder.TEMPLATE_ID -> {
                PresenceDecoder presence = record.read(new PresenceDecoder());
                handler.onPresence(presence.clientId(), isSet(presence.presentRaw()));
            }
            case BarrierDecoder.TEMPLATE_ID -> {
                BarrierDecoder barrier = record.read(new BarrierDecoder());
                handler.onBarrier(barrier.token(), isSet(barrier.answerRaw()));
            }
            case AddressDecoder.TEMPLATE_ID -> {
                var in = new AddressDecoder();
                String url = record.decode(in, AddressDecoder::url);
                handler.onAddress(in.incarnation(), url);
            }
            default -> readAboutPermissions(record);
        }
    }

    private void readAboutPermissions(RecordReader record) {
        switch (record.templateId()) {
            case RuleDecoder.TEMPLATE_ID -> {
                var in = new RuleDecoder();
                byte[] pattern = record.decode(
                        in,
                        all -> all.patternLength() == 0 ? new byte[0] : pattern(all.patternLength(), all::getPattern));
                handler.onRule(isSet(in.allowsRaw()), pattern);
            }
            case DeniedDecoder.TEMPLATE_ID ->
                handler.onDenied(
                        record.decode(new DeniedDecoder(), all -> pattern(all.subjectLength(), all::getSubject)));
            case InspectDecoder.TEMPLATE_ID -> handler.onInspect();
            case ReportDecoder.TEMPLATE_ID -> {
                var in = new ReportDecoder();
                byte[] text = record.decode(in, all -> bytes(all.partLength(), all::getPart));
                handler.onReport(text, isSet(in.lastRaw()), isSet(in.deniedRaw()));
            }
            case DisconnectDecoder.TEMPLATE_ID -> {
                var in = new DisconnectDecoder();
                String reason = record.decode(in, DisconnectDecoder::reason);
                handler.onDisconnect(in.clientId(), reason);
            }
            case DisconnectedDecoder.TEMPLATE_ID -> {
                var in = new DisconnectedDecoder();
                String denial = record.decode(in, DisconnectedDecoder::denial);
                handler.onDisconnected(isSet(in.foundRaw()), denial);
            }
            case LagDecoder.TEMPLATE_ID ->
                handler.onLag(record.decode(new LagDecoder(), all -> bytes(all.consumerLength(), all::getConsumer)));
            default -> readAboutLanes(record);
        }
    }

    private void readAboutLanes(RecordReader record) {
        switch (record.templateId()) {
            case TraitsDecoder.TEMPLATE_ID -> {
                TraitsDecoder traits = record.read(new TraitsDecoder());
                handler.onTraits(isSet(traits.takesLanesRaw()), isSet(traits.neverSleepsRaw()), traits.cores());
            }
            case CrowdedDecoder.TEMPLATE_ID -> {
                CrowdedDecoder crowded = record.read(new CrowdedDecoder());
                handler.onCrowded(crowded.threads(), crowded.cores());
            }
            case LaneOfferDecoder.TEMPLATE_ID ->
                handler.onLaneOffer(record.decode(
                        new LaneOfferDecoder(),
                        in -> new LaneOffer(
                                in.laneId(),
                                in.slot(),
                                in.subscriptionId(),
                                in.otherId(),
                                in.kind(),
                                bytes(in.subjectLength(), in::getSubject))));
            case LaneAnswerDecoder.TEMPLATE_ID -> {
                LaneAnswerDecoder answer = record.read(new LaneAnswerDecoder());
                handler.onLaneAnswer(answer.laneId(), answer.slot(), isSet(answer.readyRaw()));
            }
            case LaneOpenDecoder.TEMPLATE_ID -> {
                LaneOpenDecoder open = record.read(new LaneOpenDecoder());
                handler.onLaneOpen(open.laneId(), open.slot());
            }
            case LaneClosedDecoder.TEMPLATE_ID -> {
                LaneClosedDecoder closed = record.read(new LaneClosedDecoder());
                handler.onLaneClosed(closed.laneId(), closed.readerId(), closed.readTo());
            }
            default -> recovery.read(record);
        }
    }

    private static List<Hop> hops(ChainDecoder chain) {
        var hops = new ArrayList<Hop>();
        chain.hops().forEach(row -> hops.add(new Hop(row.incarnation(), row.sessionId(), row.transferId())));
        return hops;
    }

    private static List<PeerEntry> peers(PeerListDecoder list) {
        var peers = new ArrayList<PeerEntry>();
        for (PeerListDecoder.PeersDecoder row : list.peers()) {
            peers.add(new PeerEntry(
                    Text.printable(row.name()),
                    Text.printable(row.fabric()),
                    Text.printable(row.address()),
                    Text.printable(row.why()),
                    row.roundTripNs(),
                    row.incarnation()));
        }
        return peers;
    }
}
