package dev.weft.broker.fuzz;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.Channel;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.Intake;
import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.RecordHandler;
import dev.weft.protocol.Session;
import dev.weft.protocol.Terms;
import dev.weft.protocol.Wire;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.sbe.Trouble;
import java.util.List;
import org.agrona.concurrent.NanoClock;

/** A client that keeps the rules and subscribes to everything. It ends its session if the broker passes on anything damaged. */
final class Witness implements RecordHandler {
    private static final long ID = 0x1234_5678_9ABCL;

    private final Channel channel;
    private final Connection connection;
    private boolean toldToLeave;

    Witness(FakeFabric fabric, NanoClock clock) {
        var intake = new Intake(1 << 20, new MemoryPool(1 << 24), new MemoryPool(1 << 24), Wire.MAX_MESSAGE_LENGTH);
        channel = new Channel(1, Session.Type.CLIENT, intake, clock, this);
        connection = new Connection(Identity.ofClient(Role.CLIENT, ID, "witness"), (link, remote) -> channel.session());
        connection.dialled(fabric.dial(connection));
        channel.control()
                .subscribe(1, Integer.MAX_VALUE, new Terms(">".getBytes(UTF_8), Policy.HOLD, new byte[0], 0, 1, 1));
    }

    int doWork(long nowNs) {
        channel.tick(nowNs);
        if (connection.closeReason() != null && !toldToLeave) {
            throw new AssertionError("The witness lost its session: " + connection.closeReason());
        }
        return channel.doWork();
    }

    void leave() {
        toldToLeave = true;
        connection.close("The witness left.");
    }

    @Override
    public void onMessage(MessageView message, byte[] largePayload) {}

    @Override
    public void onSubscribed(int subscriptionId) {}

    @Override
    public void onMeshed() {}

    @Override
    public void onRule(boolean allows, byte[] pattern) {}

    @Override
    public void onCaptured(long streamId, List<String> patterns) {}

    @Override
    public void onNotice(int subscriptionId, Trouble trouble, String detail) {}

    @Override
    public void onLeave() {
        channel.control().leave();
    }

    @Override
    public void onGoodbye(boolean complete) {
        leave();
    }
}
