package dev.weft.protocol;

import static dev.weft.protocol.RecordAppender.flag;

import dev.weft.protocol.sbe.AcceptEncoder;
import dev.weft.protocol.sbe.AddressEncoder;
import dev.weft.protocol.sbe.AllowanceEncoder;
import dev.weft.protocol.sbe.BarrierEncoder;
import dev.weft.protocol.sbe.BufferedInterestEncoder;
import dev.weft.protocol.sbe.ChainEncoder;
import dev.weft.protocol.sbe.CreditEncoder;
import dev.weft.protocol.sbe.CrowdedEncoder;
import dev.weft.protocol.sbe.CutEncoder;
import dev.weft.protocol.sbe.DemandEncoder;
import dev.weft.protocol.sbe.DeniedEncoder;
import dev.weft.protocol.sbe.DisconnectEncoder;
import dev.weft.protocol.sbe.DisconnectedEncoder;
import dev.weft.protocol.sbe.DroppedEncoder;
import dev.weft.protocol.sbe.FinishEncoder;
import dev.weft.protocol.sbe.GoodbyeEncoder;
import dev.weft.protocol.sbe.GroupStalledEncoder;
import dev.weft.protocol.sbe.HoldEncoder;
import dev.weft.protocol.sbe.InspectEncoder;
import dev.weft.protocol.sbe.InterestEncoder;
import dev.weft.protocol.sbe.LagEncoder;
import dev.weft.protocol.sbe.LaneAnswerEncoder;
import dev.weft.protocol.sbe.LaneClosedEncoder;
import dev.weft.protocol.sbe.LaneOfferEncoder;
import dev.weft.protocol.sbe.LaneOpenEncoder;
import dev.weft.protocol.sbe.LeaveEncoder;
import dev.weft.protocol.sbe.ListPeersEncoder;
import dev.weft.protocol.sbe.MarkerEncoder;
import dev.weft.protocol.sbe.MembershipEncoder;
import dev.weft.protocol.sbe.NoticeEncoder;
import dev.weft.protocol.sbe.PeerListEncoder;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.PresenceEncoder;
import dev.weft.protocol.sbe.ReceivedEncoder;
import dev.weft.protocol.sbe.ReleaseEncoder;
import dev.weft.protocol.sbe.ReportEncoder;
import dev.weft.protocol.sbe.RoomEncoder;
import dev.weft.protocol.sbe.RuleEncoder;
import dev.weft.protocol.sbe.SettleEncoder;
import dev.weft.protocol.sbe.ShedEncoder;
import dev.weft.protocol.sbe.SlowStartEncoder;
import dev.weft.protocol.sbe.SubscribeEncoder;
import dev.weft.protocol.sbe.SubscribedEncoder;
import dev.weft.protocol.sbe.SyncEncoder;
import dev.weft.protocol.sbe.SyncedEncoder;
import dev.weft.protocol.sbe.TraitsEncoder;
import dev.weft.protocol.sbe.Trouble;
import dev.weft.protocol.sbe.UnsubscribeEncoder;
import dev.weft.protocol.sbe.WatchEncoder;
import dev.weft.protocol.sbe.WithdrawEncoder;
import java.util.List;

/** Writes control records to a session. They need no allowance and are never refused. */
public final class ControlWriter {
    /** So many fit one frame, with their texts at these lengths. */
    public static final int PEERS_PER_LIST = 64;

    private static final int MAX_ADDRESS_LENGTH = 80;

    private static final int MAX_WHY_LENGTH = 64;
    private static final int REPORT_PART_LENGTH = 16_000;

    private final RecordAppender out;
    // The records that a steady stream of messages causes have encoders that are used again.
    private final AllowanceEncoder allowance = new AllowanceEncoder();
    private final AcceptEncoder accept = new AcceptEncoder();
    private final ReceivedEncoder received = new ReceivedEncoder();
    private final CreditEncoder credit = new CreditEncoder();
    private final DemandEncoder demand = new DemandEncoder();
    private final RoomEncoder room = new RoomEncoder();
    private final HoldEncoder hold = new HoldEncoder();
    private final ReleaseEncoder release = new ReleaseEncoder();
    private final SyncedEncoder synced = new SyncedEncoder();

    ControlWriter(RecordAppender out) {
        this.out = out;
    }

    public void hold(long holdId, int permit, byte[] pattern) {
        out.write(out.begin(hold).holdId(holdId).permit(permit).putPattern(pattern, 0, pattern.length));
    }

    public void release(long holdId) {
        out.write(out.begin(release).holdId(holdId));
    }

    public void slowStart(boolean on) {
        out.write(out.begin(new SlowStartEncoder()).on(flag(on)));
    }

    public void chain(List<Hop> hops) {
        ChainEncoder chain = out.begin(new ChainEncoder());
        ChainEncoder.HopsEncoder rows = chain.hopsCount(hops.size());
        hops.forEach(hop -> rows.next()
                .incarnation(hop.incarnation())
                .sessionId(hop.sessionId())
                .transferId(hop.transferId()));
        out.write(chain);
    }

    void received(int transferId, int bytes) {
        out.write(out.begin(received).transferId(transferId).bytes(bytes));
    }

    public void sync(long token) {
        out.write(out.begin(new SyncEncoder()).token(token));
    }

    public void goodbye(boolean complete) {
        out.write(out.begin(new GoodbyeEncoder()).complete(flag(complete)));
    }

    public void subscribe(int subscriptionId, int firstCredit, Terms terms) {
        out.write(out.begin(new SubscribeEncoder())
                .subscriptionId(subscriptionId)
                .credit(firstCredit)
                .policy(terms.policy())
                .maxMessages(terms.maxMessages())
                .maxBytes(terms.maxBytes())
                .memberId(terms.memberId())
                .putPattern(terms.pattern(), 0, terms.pattern().length)
                .putGroup(terms.group(), 0, terms.group().length));
    }

    public void subscribed(int subscriptionId) {
        out.write(out.begin(new SubscribedEncoder()).subscriptionId(subscriptionId));
    }

    public void unsubscribe(int subscriptionId, long taken) {
        out.write(out.begin(new UnsubscribeEncoder())
                .subscriptionId(subscriptionId)
                .taken(taken));
    }

    public void credit(int subscriptionId, int bytes) {
        out.write(out.begin(credit).subscriptionId(subscriptionId).bytes(bytes));
    }

    public void notice(int subscriptionId, Trouble trouble, String detail) {
        out.write(out.begin(new NoticeEncoder())
                .subscriptionId(subscriptionId)
                .trouble(trouble)
                .detail(detail));
    }

    public void listPeers() {
        out.write(out.begin(new ListPeersEncoder()));
    }

    public void peerList(List<PeerEntry> peers) {
        PeerListEncoder list = out.begin(new PeerListEncoder());
        PeerListEncoder.PeersEncoder rows = list.peersCount(peers.size());
        for (PeerEntry peer : peers) {
            rows.next()
                    .roundTripNs(peer.roundTripNs())
                    .incarnation(peer.incarnation())
                    .name(peer.name())
                    .fabric(peer.fabric())
                    .address(clipped(peer.address(), MAX_ADDRESS_LENGTH))
                    .why(clipped(peer.why(), MAX_WHY_LENGTH));
        }
        out.write(list);
    }

    public void interest(boolean wanted, Policy policy, int bufferBytes, byte[] pattern) {
        if (policy == Policy.HOLD) {
            out.write(out.begin(new InterestEncoder()).wanted(flag(wanted)).putPattern(pattern, 0, pattern.length));
            return;
        }
        out.write(out.begin(new BufferedInterestEncoder())
                .wanted(flag(wanted))
                .policy(policy)
                .bufferBytes(bufferBytes)
                .putPattern(pattern, 0, pattern.length));
    }

    public void shed(long messages, Policy policy, int bufferBytes, byte[] pattern) {
        out.write(out.begin(new ShedEncoder())
                .messages(messages)
                .policy(policy)
                .bufferBytes(bufferBytes)
                .putPattern(pattern, 0, pattern.length));
    }

    public void demand(int subscriptionId, long taken, long wanted) {
        out.write(out.begin(demand).subscriptionId(subscriptionId).taken(taken).wanted(wanted));
    }

    public void dropped(int subscriptionId, long messages) {
        out.write(out.begin(new DroppedEncoder()).subscriptionId(subscriptionId).messages(messages));
    }

    public void finish(int subscriptionId) {
        out.write(out.begin(new FinishEncoder()).subscriptionId(subscriptionId));
    }

    public void watch(long clientId) {
        out.write(out.begin(new WatchEncoder()).clientId(clientId));
    }

    public void leave() {
        out.write(out.begin(new LeaveEncoder()));
    }

    public void settle(long moveId) {
        out.write(out.begin(new SettleEncoder()).moveId(moveId));
    }

    public void cut(long moveId, long clientId, long key, List<Long> peers) {
        CutEncoder cut =
                out.begin(new CutEncoder()).moveId(moveId).clientId(clientId).key(key);
        CutEncoder.PeersEncoder rows = cut.peersCount(peers.size());
        peers.forEach(peer -> rows.next().incarnation(peer));
        out.write(cut);
    }

    public void marker(long moveId) {
        out.write(out.begin(new MarkerEncoder()).moveId(moveId));
    }

    public void membership(boolean present, Terms terms) {
        out.write(out.begin(new MembershipEncoder())
                .present(flag(present))
                .policy(terms.policy())
                .memberId(terms.memberId())
                .putPattern(terms.pattern(), 0, terms.pattern().length)
                .putGroup(terms.group(), 0, terms.group().length));
    }

    public void room(long groupId, int free, int spare, int arrived) {
        out.write(out.begin(room).groupId(groupId).free(free).spare(spare).arrived(arrived));
    }

    public void groupStalled(long groupId) {
        out.write(out.begin(new GroupStalledEncoder()).groupId(groupId));
    }

    public void presence(long clientId, boolean present) {
        out.write(out.begin(new PresenceEncoder()).clientId(clientId).present(flag(present)));
    }

    public void barrier(long token, boolean answer) {
        out.write(out.begin(new BarrierEncoder()).token(token).answer(flag(answer)));
    }

    public void address(long incarnation, String url) {
        out.write(out.begin(new AddressEncoder()).incarnation(incarnation).url(url));
    }

    public void traits(boolean takesLanes, boolean neverSleeps, int cores) {
        out.write(out.begin(new TraitsEncoder())
                .takesLanes(flag(takesLanes))
                .neverSleeps(flag(neverSleeps))
                .cores(cores));
    }

    public void crowded(int threads, int cores) {
        out.write(out.begin(new CrowdedEncoder()).threads(threads).cores(cores));
    }

    public void laneOffer(LaneOffer offer) {
        out.write(out.begin(new LaneOfferEncoder())
                .laneId(offer.laneId())
                .slot(offer.slot())
                .subscriptionId(offer.subscriptionId())
                .otherId(offer.otherId())
                .kind(offer.kind())
                .putSubject(offer.subject(), 0, offer.subject().length));
    }

    public void laneAnswer(long laneId, int slot, boolean ready) {
        out.write(out.begin(new LaneAnswerEncoder()).laneId(laneId).slot(slot).ready(flag(ready)));
    }

    public void laneOpen(long laneId, int slot) {
        out.write(out.begin(new LaneOpenEncoder()).laneId(laneId).slot(slot));
    }

    public void laneClosed(long laneId, long readerId, long readTo) {
        out.write(out.begin(new LaneClosedEncoder())
                .laneId(laneId)
                .readerId(readerId)
                .readTo(readTo));
    }

    /** Says nothing to a client that may send to every subject. */
    public void rules(SubjectRules rules) {
        if (!rules.permitsAll()) {
            rules.allowed().forEach(pattern -> rule(true, pattern));
            rules.denied().forEach(pattern -> rule(false, pattern));
            if (rules.allowed().isEmpty()) {
                rule(false, new byte[] {Subjects.ANY_REST});
            }
        }
    }

    /** For a client that has had its rules already. */
    public void newRules(SubjectRules rules) {
        rule(false, new byte[0]);
        rules(rules);
        rule(true, new byte[0]);
    }

    public void denied(byte[] subject) {
        out.write(out.begin(new DeniedEncoder()).putSubject(subject, 0, subject.length));
    }

    public void inspect() {
        out.write(out.begin(new InspectEncoder()));
    }

    /** The text is not empty. */
    public void report(byte[] text, boolean denied) {
        for (int at = 0; at < text.length; at += REPORT_PART_LENGTH) {
            int length = Math.min(REPORT_PART_LENGTH, text.length - at);
            out.write(out.begin(new ReportEncoder())
                    .last(flag(at + length == text.length))
                    .denied(flag(denied))
                    .putPart(text, at, length));
        }
    }

    public void disconnect(long clientId, String reason) {
        out.write(out.begin(new DisconnectEncoder()).clientId(clientId).reason(reason));
    }

    public void disconnected(boolean found, String denial) {
        out.write(out.begin(new DisconnectedEncoder()).found(flag(found)).denial(denial));
    }

    public void lag(byte[] consumer) {
        out.write(out.begin(new LagEncoder()).putConsumer(consumer, 0, consumer.length));
    }

    public void synced(long token) {
        out.write(out.begin(synced).token(token));
    }

    void allowance(int bytes) {
        out.write(out.begin(allowance).bytes(bytes));
    }

    void accept(int transferId) {
        out.write(out.begin(accept).transferId(transferId));
    }

    void withdraw(int transferId) {
        out.write(out.begin(new WithdrawEncoder()).transferId(transferId));
    }

    private void rule(boolean allows, byte[] pattern) {
        out.write(out.begin(new RuleEncoder()).allows(flag(allows)).putPattern(pattern, 0, pattern.length));
    }

    private static String clipped(String text, int length) {
        return text.substring(0, Math.min(text.length(), length));
    }
}
