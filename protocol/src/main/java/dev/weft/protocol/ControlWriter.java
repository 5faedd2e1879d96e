package dev.weft.protocol;

import dev.weft.protocol.sbe.AcceptEncoder;
import dev.weft.protocol.sbe.AllowanceEncoder;
import dev.weft.protocol.sbe.CreditEncoder;
import dev.weft.protocol.sbe.Flag;
import dev.weft.protocol.sbe.GoodbyeEncoder;
import dev.weft.protocol.sbe.HoldEncoder;
import dev.weft.protocol.sbe.InterestEncoder;
import dev.weft.protocol.sbe.ListPeersEncoder;
import dev.weft.protocol.sbe.NoticeEncoder;
import dev.weft.protocol.sbe.PeerListEncoder;
import dev.weft.protocol.sbe.ReleaseEncoder;
import dev.weft.protocol.sbe.SubscribeEncoder;
import dev.weft.protocol.sbe.SubscribedEncoder;
import dev.weft.protocol.sbe.SyncEncoder;
import dev.weft.protocol.sbe.SyncedEncoder;
import dev.weft.protocol.sbe.Trouble;
import dev.weft.protocol.sbe.UnsubscribeEncoder;
import dev.weft.protocol.sbe.WithdrawEncoder;
import java.util.List;
import org.agrona.ExpandableArrayBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;

/** Writes control records to a session. They need no allowance and are never refused. */
public final class ControlWriter {
    /** With the limit on peers, this keeps a list of them within one frame. */
    private static final int MAX_ADDRESS_LENGTH = 100;

    private final Session session;
    private final RecordWriter writer = new RecordWriter();
    private final ExpandableArrayBuffer scratch = new ExpandableArrayBuffer();
    // The records that a steady stream of messages causes have encoders that are used again.
    private final AllowanceEncoder allowance = new AllowanceEncoder();
    private final AcceptEncoder accept = new AcceptEncoder();
    private final CreditEncoder credit = new CreditEncoder();
    private final HoldEncoder hold = new HoldEncoder();
    private final ReleaseEncoder release = new ReleaseEncoder();

    ControlWriter(Session session) {
        this.session = session;
    }

    public void hold(long holdId, int permit, byte[] pattern) {
        write(begin(hold).holdId(holdId).permit(permit).putPattern(pattern, 0, pattern.length));
    }

    public void release(long holdId) {
        write(begin(release).holdId(holdId));
    }

    public void sync(long token) {
        write(begin(new SyncEncoder()).token(token));
    }

    public void goodbye(boolean complete) {
        write(begin(new GoodbyeEncoder()).complete(flag(complete)));
    }

    public void subscribe(int subscriptionId, int firstCredit, byte[] pattern) {
        write(begin(new SubscribeEncoder())
                .subscriptionId(subscriptionId)
                .credit(firstCredit)
                .putPattern(pattern, 0, pattern.length));
    }

    public void subscribed(int subscriptionId) {
        write(begin(new SubscribedEncoder()).subscriptionId(subscriptionId));
    }

    public void unsubscribe(int subscriptionId) {
        write(begin(new UnsubscribeEncoder()).subscriptionId(subscriptionId));
    }

    public void credit(int subscriptionId, int bytes) {
        write(begin(credit).subscriptionId(subscriptionId).bytes(bytes));
    }

    public void notice(int subscriptionId, Trouble trouble, String detail) {
        write(begin(new NoticeEncoder())
                .subscriptionId(subscriptionId)
                .trouble(trouble)
                .detail(detail));
    }

    public void listPeers() {
        write(begin(new ListPeersEncoder()));
    }

    public void peerList(List<PeerEntry> peers) {
        PeerListEncoder list = begin(new PeerListEncoder());
        PeerListEncoder.PeersEncoder rows = list.peersCount(peers.size());
        for (PeerEntry peer : peers) {
            String address = peer.address();
            rows.next()
                    .roundTripNs(peer.roundTripNs())
                    .name(peer.name())
                    .fabric(peer.fabric())
                    .address(address.substring(0, Math.min(address.length(), MAX_ADDRESS_LENGTH)));
        }
        write(list);
    }

    public void interest(boolean wanted, byte[] pattern) {
        write(begin(new InterestEncoder()).wanted(flag(wanted)).putPattern(pattern, 0, pattern.length));
    }

    void synced(long token) {
        write(begin(new SyncedEncoder()).token(token));
    }

    void allowance(int bytes) {
        write(begin(allowance).bytes(bytes));
    }

    void accept(int transferId) {
        write(begin(accept).transferId(transferId));
    }

    void withdraw(int transferId) {
        write(begin(new WithdrawEncoder()).transferId(transferId));
    }

    private <T extends MessageEncoderFlyweight> T begin(T encoder) {
        return writer.begin(encoder, scratch, 0);
    }

    private void write(MessageEncoderFlyweight record) {
        int length = writer.end(record);
        if (session.endReason() == null) {
            int offset = session.append(length);
            session.buffer().putBytes(offset, scratch.byteArray(), 0, length);
        }
    }

    private static Flag flag(boolean value) {
        return value ? Flag.YES : Flag.NO;
    }
}
