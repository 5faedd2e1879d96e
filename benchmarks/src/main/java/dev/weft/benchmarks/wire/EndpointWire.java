package dev.weft.benchmarks.wire;

import dev.weft.fabric.openmx.api.MxConnection;
import dev.weft.fabric.openmx.api.MxEndpoint;
import dev.weft.fabric.openmx.api.MxOptions;
import dev.weft.fabric.openmx.api.MxRequest;
import dev.weft.harness.bench.BenchException;
import dev.weft.harness.process.TwoHosts;
import java.nio.ByteBuffer;
import java.time.Duration;
import java.util.stream.Stream;

/** The Open-MX library, which sends large messages by rendezvous. */
final class EndpointWire implements Wire {
    private static final int DEPTH = 3;
    private static final Duration LIMIT = Duration.ofSeconds(20);

    private final MxEndpoint endpoint;
    private final MxConnection connection;
    private final Slot[] sends;
    private final Slot[] receives;
    private int nextSend;
    private int nextReceive;

    private record Slot(MxRequest request, ByteBuffer buffer) {}

    EndpointWire(boolean near, int size, Runnable onListening) throws InterruptedException {
        endpoint = MxEndpoint.open(MxOptions.on(TwoHosts.INTERFACE)
                .name(near ? "near" : "far")
                .patience(Duration.ofHours(1))
                .spin(LIMIT));
        if (!near) {
            onListening.run();
        }
        connection = endpoint.connect(near ? "far" : "near", 0, 0, LIMIT);
        sends = slots(size);
        receives = slots(size);
        for (int i = 0; i < DEPTH - 1; i++) {
            endpoint.receive(0, 0, receives[i].buffer, receives[i].request);
        }
    }

    @Override
    public ByteBuffer outgoing() throws InterruptedException {
        return await(sends[nextSend]);
    }

    @Override
    public void send() {
        endpoint.send(connection, 0, sends[nextSend].buffer, sends[nextSend].request);
        nextSend = (nextSend + 1) % DEPTH;
    }

    @Override
    public ByteBuffer receive() throws InterruptedException {
        Slot used = receives[(nextReceive + DEPTH - 1) % DEPTH];
        endpoint.receive(0, 0, used.buffer, used.request);
        Slot slot = receives[nextReceive];
        nextReceive = (nextReceive + 1) % DEPTH;
        return await(slot);
    }

    @Override
    public void poll() throws InterruptedException {
        endpoint.poll(Duration.ofMillis(1));
    }

    private ByteBuffer await(Slot slot) throws InterruptedException {
        if (slot.request.state() != MxRequest.State.IDLE && !endpoint.await(slot.request, LIMIT)) {
            throw new BenchException("The other endpoint does not answer.");
        }
        return slot.buffer;
    }

    private static Slot[] slots(int size) {
        return Stream.generate(() -> new Slot(new MxRequest(), ByteBuffer.allocateDirect(size)))
                .limit(DEPTH)
                .toArray(Slot[]::new);
    }
}
