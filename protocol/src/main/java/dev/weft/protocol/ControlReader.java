package dev.weft.protocol;

import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.AddressDecoder;
import dev.weft.protocol.sbe.BarrierDecoder;
import dev.weft.protocol.sbe.ChainDecoder;
import dev.weft.protocol.sbe.CreditDecoder;
import dev.weft.protocol.sbe.CrowdedDecoder;
import dev.weft.protocol.sbe.CutDecoder;
import dev.weft.protocol.sbe.DemandDecoder;
import dev.weft.protocol.sbe.DeniedDecoder;
import dev.weft.protocol.sbe.DroppedDecoder;
import dev.weft.protocol.sbe.FinishDecoder;
import dev.weft.protocol.sbe.Flag;
import dev.weft.protocol.sbe.GoodbyeDecoder;
import dev.weft.protocol.sbe.GroupStalledDecoder;
import dev.weft.protocol.sbe.HoldDecoder;
import dev.weft.protocol.sbe.InspectDecoder;
import dev.weft.protocol.sbe.InterestDecoder;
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
import dev.weft.protocol.sbe.PresenceDecoder;
import dev.weft.protocol.sbe.ReleaseDecoder;
import dev.weft.protocol.sbe.ReportDecoder;
import dev.weft.protocol.sbe.RoomDecoder;
import dev.weft.protocol.sbe.RuleDecoder;
import dev.weft.protocol.sbe.SettleDecoder;
import dev.weft.protocol.sbe.SubscribeDecoder;
import dev.weft.protocol.sbe.SubscribedDecoder;
import dev.weft.protocol.sbe.SyncDecoder;
import dev.weft.protocol.sbe.SyncedDecoder;
import dev.weft.protocol.sbe.TraitsDecoder;
import dev.weft.protocol.sbe.UnsubscribeDecoder;
import dev.weft.protocol.sbe.WatchDecoder;
import java.util.ArrayList;
import java.util.List;
import org.agrona.concurrent.UnsafeBuffer;

/** Decodes and checks control records for a {@link RecordHandler}. */
final class ControlReader {
    private final RecordHandler handler;

    // The records that a steady stream of messages causes have decoders that are used again.
    private final CreditDecoder credit = new CreditDecoder();
    private final DemandDecoder demand = new DemandDecoder();
    private final RoomDecoder room = new RoomDecoder();
    private final HoldDecoder hold = new HoldDecoder();
    private final ReleaseDecoder release = new ReleaseDecoder();
    private final PartDecoder part = new PartDecoder();
    private final UnsafeBuffer partBytes = new UnsafeBuffer();

    ControlReader(RecordHandler handler) {
        this.handler = handler;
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
                record.read(hold);
                handler.onHold(hold.holdId(), hold.permit(), pattern(hold.patternLength(), hold::getPattern));
            }
            case ReleaseDecoder.TEMPLATE_ID ->
                handler.onRelease(record.read(release).holdId());
            case PartDecoder.TEMPLATE_ID -> {
                record.read(part).wrapPart(partBytes);
                handler.onPart(part.sessionId(), part.transferId(), part.start(), partBytes);
            }
            case SyncDecoder.TEMPLATE_ID ->
                handler.onSync(record.read(new SyncDecoder()).token());
            case SyncedDecoder.TEMPLATE_ID ->
                handler.onSynced(record.read(new SyncedDecoder()).token());
            default -> readAboutSubscription(record);
        }
    }

    private void readAboutSubscription(RecordReader record) {
        switch (record.templateId()) {
            case SubscribeDecoder.TEMPLATE_ID -> {
                SubscribeDecoder asked = record.read(new SubscribeDecoder());
                byte[] pattern = pattern(asked.patternLength(), asked::getPattern);
                byte[] group = bytes(asked.groupLength(), asked::getGroup);
                handler.onSubscribe(
                        asked.subscriptionId(),
                        asked.credit(),
                        new Terms(
                                pattern,
                                asked.policy(),
                                group,
                                asked.memberId(),
                                asked.maxMessages(),
                                asked.maxBytes()));
            }
            case SubscribedDecoder.TEMPLATE_ID ->
                handler.onSubscribed(record.read(new SubscribedDecoder()).subscriptionId());
            case UnsubscribeDecoder.TEMPLATE_ID -> {
                UnsubscribeDecoder asked = record.read(new UnsubscribeDecoder());
                handler.onUnsubscribe(asked.subscriptionId(), asked.taken());
            }
            case NoticeDecoder.TEMPLATE_ID -> {
                NoticeDecoder notice = record.read(new NoticeDecoder());
                handler.onNotice(notice.subscriptionId(), notice.trouble(), Text.printable(notice.detail()));
            }
            case DroppedDecoder.TEMPLATE_ID -> {
                DroppedDecoder dropped = record.read(new DroppedDecoder());
                handler.onDropped(dropped.subscriptionId(), dropped.messages());
            }
            case FinishDecoder.TEMPLATE_ID ->
                handler.onFinish(record.read(new FinishDecoder()).subscriptionId());
            case InterestDecoder.TEMPLATE_ID -> {
                InterestDecoder interest = record.read(new InterestDecoder());
                handler.onInterest(
                        interest.wanted() == Flag.YES, pattern(interest.patternLength(), interest::getPattern));
            }
            case MembershipDecoder.TEMPLATE_ID -> {
                MembershipDecoder member = record.read(new MembershipDecoder());
                byte[] pattern = pattern(member.patternLength(), member::getPattern);
                byte[] group = bytes(member.groupLength(), member::getGroup);
                handler.onMembership(
                        member.present() == Flag.YES,
                        new Terms(pattern, member.policy(), group, member.memberId(), 1, 1));
            }
            case GroupStalledDecoder.TEMPLATE_ID ->
                handler.onGroupStalled(record.read(new GroupStalledDecoder()).groupId());
            default -> readAboutMesh(record);
        }
    }

    private void readAboutMesh(RecordReader record) {
        switch (record.templateId()) {
            case GoodbyeDecoder.TEMPLATE_ID ->
                handler.onGoodbye(record.read(new GoodbyeDecoder()).complete() == Flag.YES);
            case ListPeersDecoder.TEMPLATE_ID -> handler.onListPeers();
            case PeerListDecoder.TEMPLATE_ID -> handler.onPeerList(peers(record.read(new PeerListDecoder())));
            case WatchDecoder.TEMPLATE_ID ->
                handler.onWatch(record.read(new WatchDecoder()).clientId());
            case LeaveDecoder.TEMPLATE_ID -> handler.onLeave();
            case SettleDecoder.TEMPLATE_ID ->
                handler.onSettle(record.read(new SettleDecoder()).moveId());
            case CutDecoder.TEMPLATE_ID -> {
                CutDecoder cut = record.read(new CutDecoder());
                var peers = new ArrayList<Long>();
                cut.peers().forEach(row -> peers.add(row.incarnation()));
                handler.onCut(cut.moveId(), cut.clientId(), cut.key(), peers);
            }
            case ChainDecoder.TEMPLATE_ID -> {
                var hops = new ArrayList<Hop>();
                record.read(new ChainDecoder())
                        .hops()
                        .forEach(row -> hops.add(new Hop(row.incarnation(), row.sessionId(), row.transferId())));
                handler.onChain(hops);
            }
            case MarkerDecoder.TEMPLATE_ID ->
                handler.onMarker(record.read(new MarkerDecoder()).moveId());
            case MissedDecoder.TEMPLATE_ID -> {
                MissedDecoder missed = record.read(new MissedDecoder());
                handler.onMissed(missed.incarnation(), missed.certain() == Flag.YES);
            }
            case PresenceDecoder.TEMPLATE_ID -> {
                PresenceDecoder presence = record.read(new PresenceDecoder());
                handler.onPresence(presence.clientId(), presence.present() == Flag.YES);
            }
            case BarrierDecoder.TEMPLATE_ID -> {
                BarrierDecoder barrier = record.read(new BarrierDecoder());
                handler.onBarrier(barrier.token(), barrier.answer() == Flag.YES);
            }
            case AddressDecoder.TEMPLATE_ID -> {
                AddressDecoder address = record.read(new AddressDecoder());
                handler.onAddress(address.incarnation(), address.url());
            }
            default -> readAboutPermissions(record);
        }
    }

    private void readAboutPermissions(RecordReader record) {
        switch (record.templateId()) {
            case RuleDecoder.TEMPLATE_ID -> {
                RuleDecoder rule = record.read(new RuleDecoder());
                handler.onRule(rule.allows() == Flag.YES, pattern(rule.patternLength(), rule::getPattern));
            }
            case DeniedDecoder.TEMPLATE_ID -> {
                DeniedDecoder denied = record.read(new DeniedDecoder());
                handler.onDenied(pattern(denied.subjectLength(), denied::getSubject));
            }
            case InspectDecoder.TEMPLATE_ID -> handler.onInspect();
            case ReportDecoder.TEMPLATE_ID -> {
                ReportDecoder report = record.read(new ReportDecoder());
                handler.onReport(
                        bytes(report.partLength(), report::getPart),
                        report.last() == Flag.YES,
                        report.denied() == Flag.YES);
            }
            default -> readAboutLanes(record);
        }
    }

    private void readAboutLanes(RecordReader record) {
        switch (record.templateId()) {
            case TraitsDecoder.TEMPLATE_ID -> {
                TraitsDecoder traits = record.read(new TraitsDecoder());
                handler.onTraits(traits.takesLanes() == Flag.YES, traits.neverSleeps() == Flag.YES, traits.cores());
            }
            case CrowdedDecoder.TEMPLATE_ID -> {
                CrowdedDecoder crowded = record.read(new CrowdedDecoder());
                handler.onCrowded(crowded.threads(), crowded.cores());
            }
            case LaneOfferDecoder.TEMPLATE_ID -> {
                LaneOfferDecoder offer = record.read(new LaneOfferDecoder());
                handler.onLaneOffer(new LaneOffer(
                        offer.laneId(),
                        offer.slot(),
                        offer.subscriptionId(),
                        offer.otherId(),
                        offer.kind(),
                        bytes(offer.subjectLength(), offer::getSubject)));
            }
            case LaneAnswerDecoder.TEMPLATE_ID -> {
                LaneAnswerDecoder answer = record.read(new LaneAnswerDecoder());
                handler.onLaneAnswer(answer.laneId(), answer.slot(), answer.ready() == Flag.YES);
            }
            case LaneOpenDecoder.TEMPLATE_ID -> {
                LaneOpenDecoder open = record.read(new LaneOpenDecoder());
                handler.onLaneOpen(open.laneId(), open.slot());
            }
            case LaneClosedDecoder.TEMPLATE_ID -> {
                LaneClosedDecoder closed = record.read(new LaneClosedDecoder());
                handler.onLaneClosed(closed.laneId(), closed.readerId(), closed.readTo());
            }
            default -> throw new ProtocolException("there is no record of type " + record.templateId());
        }
    }

    private static byte[] bytes(int length, BytesField field) {
        var bytes = new byte[length];
        field.copyTo(bytes, 0, length);
        return bytes;
    }

    private static byte[] pattern(int length, BytesField field) {
        byte[] pattern = bytes(length, field);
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
                    Text.printable(row.why()),
                    row.roundTripNs(),
                    row.incarnation()));
        }
        return peers;
    }

    @FunctionalInterface
    private interface BytesField {
        void copyTo(byte[] destination, int offset, int length);
    }
}
