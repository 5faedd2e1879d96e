package dev.weft.broker.allocation;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.FabricUrl;
import dev.weft.protocol.Body;
import dev.weft.protocol.Channel;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.Outbound;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.Session;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Role;
import java.util.Map;

/** A client that counts what it gets, and answers requests. */
final class Service implements RecordHandler {
    private static final byte[] SUBJECT = "subject".getBytes(UTF_8);
    private static final int SUBSCRIPTION = 1;
    private static final int DEMAND = 16;

    long messages;
    long bytes;
    int holds;

    private final RingFabric fabric;
    private final Channel channel;
    private boolean member;
    private boolean slow;
    private int owedCredit;
    private long lastCallId;

    Service(long id, FabricUrl broker, Map<FabricUrl, RingFabric> network) {
        var intake = new Intake(1 << 20, new MemoryPool(1 << 24), new MemoryPool(1 << 24), Wire.MAX_MESSAGE_LENGTH);
        channel = new Channel(1, Session.Type.CLIENT, intake, () -> 0, this);
        channel.outbound().publishAs(id, id);
        var connection =
                new Connection(Identity.ofClient(Role.CLIENT, id, "service"), (link, remote) -> channel.session());
        fabric = new RingFabric(network);
        connection.dialled(fabric.connect(broker, connection));
    }

    void subscribe(Policy policy) {
        var terms = new Terms(SUBJECT, policy, new byte[0], 1, 1, 1);
        channel.control().subscribe(SUBSCRIPTION, 256 * 1024, terms);
        member = terms.isGroup();
        if (member) {
            channel.control().demand(SUBSCRIPTION, 0, DEMAND);
        }
    }

    void send(Kind kind, byte[] payload) {
        long callId = kind == Kind.REQUEST ? ++lastCallId : 0;
        send(Envelope.of(kind, SUBJECT, 0, callId, callId == 0 ? 0 : 1000, 0), payload);
    }

    /** A slow subscriber gives no credit back. */
    void beSlow(boolean nowSlow) {
        slow = nowSlow;
    }

    int doWork() {
        int work = fabric.poll(0);
        if (owedCredit > 0 && !slow) {
            channel.control().credit(SUBSCRIPTION, owedCredit);
            owedCredit = 0;
        }
        return work + channel.doWork();
    }

    @Override
    public void onMessage(MessageView message, byte[] largePayload) {
        messages += message.count();
        bytes += message.totalBytes();
        if (message.kind() != Kind.REPLY) {
            owedCredit += message.cost() + (largePayload == null ? 0 : largePayload.length);
        }
        if (member) {
            channel.control().demand(SUBSCRIPTION, messages, messages + DEMAND);
        }
        if (message.kind() == Kind.REQUEST) {
            send(
                    Envelope.of(Kind.REPLY, new byte[0], message.publisherId(), message.callId(), 0, 0),
                    new byte[message.totalBytes()]);
        }
    }

    @Override
    public void onSubscribed(int subscriptionId) {}

    @Override
    public void onMeshed() {}

    @Override
    public void onRule(boolean allows, byte[] pattern) {}

    @Override
    public void onHold(long holdId, int permit, byte[] pattern) {
        holds++;
    }

    @Override
    public void onRelease(long holdId) {}

    private void send(byte[] envelope, byte[] payload) {
        if (Outbound.fitsRecord(envelope.length, payload.length)) {
            channel.outbound().send(envelope, Body.of(payload), 0, 0);
        } else {
            channel.outbound().offer(envelope, Body.of(payload), 0, 0);
        }
    }
}
