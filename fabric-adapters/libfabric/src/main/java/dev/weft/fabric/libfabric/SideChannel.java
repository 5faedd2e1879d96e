package dev.weft.fabric.libfabric;

import static java.nio.ByteOrder.LITTLE_ENDIAN;
import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Text;
import java.nio.ByteBuffer;
import java.util.concurrent.TimeUnit;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.jspecify.annotations.Nullable;

/**
 * The TCP connection beside a link. It carries the greetings, its end tells of a crash, and it is the doorbell: providers such as shm
 * and efa have nothing to sleep on.
 *
 * <p>Before it sleeps, an end asks for one ring and says how many messages it has received. The other end rings as soon as it has
 * sent more than that, and says how many. So no wake-up is lost whichever path is the faster, and a busy link does not use this one.
 */
final class SideChannel implements LinkHandler {
    static final byte GREETING = 1;
    private static final byte REFUSAL = 2;
    private static final byte ASK = 3;
    private static final byte RING = 4;

    /** A ring for an end whose ring is being read, which a provider in software serves only while it is polled. */
    private static final byte RING_FOR_READ = 5;

    private static final int SIGNAL_BYTES = 1 + Integer.BYTES;
    private static final int MAX_REFUSAL_BYTES = 400;

    /** While a message is overdue, each question makes the sender drive its provider, where the message may be queued. */
    private static final long ASK_AGAIN_NS = TimeUnit.MILLISECONDS.toNanos(5);

    private static final int MOST_ASKS_IN_VAIN = 2_000;

    private final UnsafeBuffer signal = new UnsafeBuffer(new byte[SIGNAL_BYTES]);
    private final FabricCounters counters;
    private @Nullable Link link;
    private boolean open;
    private @Nullable Greeting greeting;
    private @Nullable String closeReason;
    private int sent;
    private int received;
    private int announced;
    private boolean asked;
    private boolean ringOwed;
    private boolean rung;
    private boolean beingRead;
    private long askedNs;
    private int asksInVain;

    SideChannel(FabricCounters counters) {
        this.counters = counters;
    }

    void dial(Fabric tcp, FabricUrl url) {
        link = tcp.connect(url, this);
    }

    /** The other end's IP address and port, once it is connected. */
    @Nullable
    FabricUrl remote() {
        return open && link != null ? FabricUrl.parse(link.remote()) : null;
    }

    @Nullable
    Greeting greeting() {
        return greeting;
    }

    @Nullable
    String closeReason() {
        return closeReason;
    }

    void greet(Greeting own) {
        send(GREETING, own.encode());
    }

    /** Tells the other end why the link will not open. */
    void refuse(String reason) {
        send(REFUSAL, reason.getBytes(UTF_8));
    }

    void close() {
        if (link != null) {
            link.close();
        }
    }

    void onSent(int messages) {
        sent += messages;
        ringIfOwed(RING);
    }

    void onReceived() {
        received++;
        asksInVain = 0;
    }

    void onReadStarted() {
        ringIfOwed(RING_FOR_READ);
    }

    /** Whether the bell has rung since the last call. */
    boolean takeRing() {
        boolean was = rung;
        rung = false;
        return was;
    }

    /** Whether the other end has said, since the last call, that it waits for a read. */
    boolean takeRead() {
        boolean was = beingRead;
        beingRead = false;
        return was;
    }

    /** Whether a ring has announced a message that is not here yet. */
    boolean isOverdue() {
        return announced - received > 0;
    }

    /** Whether such a message has stayed away for ten seconds or more, in which both ends were running. */
    boolean hasLostMessage() {
        return asksInVain > MOST_ASKS_IN_VAIN;
    }

    /** Asks for a ring, and returns how long a sleep may last. */
    long prepareToSleep(long nowNs) {
        if (asked) {
            return Long.MAX_VALUE;
        }
        if (isOverdue()) {
            if (nowNs - askedNs < ASK_AGAIN_NS) {
                return ASK_AGAIN_NS;
            }
            asksInVain++;
        }
        asked = true;
        askedNs = nowNs;
        signal(ASK, received);
        return Long.MAX_VALUE;
    }

    @Override
    public void onOpen(Link opened) {
        link = opened;
        open = true;
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        byte kind = buffer.getByte(offset);
        if (length == SIGNAL_BYTES && kind == ASK) {
            ringOwed = true;
            if (sent != buffer.getInt(offset + 1, LITTLE_ENDIAN)) {
                ringIfOwed(RING);
            }
        } else if (length == SIGNAL_BYTES && (kind == RING || kind == RING_FOR_READ)) {
            announced = buffer.getInt(offset + 1, LITTLE_ENDIAN);
            asked = false;
            rung = true;
            beingRead |= kind == RING_FOR_READ;
        } else {
            byte[] body = new byte[length - 1];
            buffer.getBytes(offset + 1, body);
            onOpening(kind, body);
        }
    }

    @Override
    public void onClosed(String reason) {
        closeReason = reason;
    }

    private void onOpening(byte kind, byte[] body) {
        if (kind == GREETING && greeting == null) {
            greeting = Greeting.decode(body);
            if (greeting != null) {
                return;
            }
        }
        if (kind == REFUSAL) {
            closeReason = "The other end says: "
                    + Text.printable(new String(body, 0, Math.min(body.length, MAX_REFUSAL_BYTES), UTF_8));
        } else {
            counters.increment(FabricCounters.Event.MALFORMED);
            closeReason =
                    "The other end does not speak ofi:// as this one does. Check the scheme, the port and the versions.";
        }
        close();
    }

    private void ringIfOwed(byte kind) {
        if (ringOwed) {
            ringOwed = false;
            signal(kind, sent);
        }
    }

    private void signal(byte kind, int count) {
        signal.putByte(0, kind);
        signal.putInt(1, count, LITTLE_ENDIAN);
        send(signal);
    }

    private void send(byte kind, byte[] body) {
        send(new UnsafeBuffer(
                ByteBuffer.allocate(1 + body.length).put(kind).put(body).array()));
    }

    /** The connection has room, since each signal waits for an answer to the last. */
    private void send(UnsafeBuffer frame) {
        if (link != null && link.offer(frame, 0, frame.capacity())) {
            link.flush();
        }
    }
}
