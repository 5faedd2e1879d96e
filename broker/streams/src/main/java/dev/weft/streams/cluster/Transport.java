package dev.weft.streams.cluster;

import dev.weft.protocol.store.StorePort;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.BufferUnderflowException;
import java.nio.ByteBuffer;
import java.security.SecureRandom;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ArrayBlockingQueue;
import org.jspecify.annotations.Nullable;

/**
 * Carries packets between members as messages of the mesh, on subjects that only stores may use. So they have the mesh's TLS and
 * fabrics. Like datagrams they may be lost, and nobody waits for them. It is safe from any thread.
 *
 * <p>A message is, big-endian: version (i8), {@link Lineup#id} (i64), sender (i8), its run (i64), its clock (i64), the
 * {@linkplain MemberLiveness echo} of the receiver's clock (i64), and packets. A packet is: source port (u16), target port (u16), length
 * (u16), bytes. A message with no packet says that its sender leaves.
 */
final class Transport implements AutoCloseable {
    /** @param echoNs a time before it was sent */
    record Packet(int sender, int sourcePort, int targetPort, ByteBuffer body, long echoNs) {}

    /** The port of the {@link Mailbox}. All others are the media driver's. */
    static final int MAIL_PORT = 0;

    static final String SUBJECT = StreamSubjects.PREFIX + "replica.";
    private static final byte VERSION = 3;
    private static final int HEADER_LENGTH = 34;
    private static final int PACKET_HEADER_LENGTH = 3 * Short.BYTES;
    /** Fits one frame of the mesh. A longer message would first have to be offered and accepted. */
    private static final int MAX_MESSAGE_LENGTH = 16_000;

    private static final int MAX_UNREAD_PACKETS = 4096;

    private final StorePort port;
    private final StorePort.Registration listening;
    private final Doorbell doorbell;
    private final ClusterSettings settings;
    private final long lineupId;
    private final long run = new SecureRandom().nextLong();
    private final List<Peer> peers = new ArrayList<>();
    private final Queue<Packet> mail = new ArrayBlockingQueue<>(MAX_UNREAD_PACKETS);
    private final Queue<Packet> frames = new ArrayBlockingQueue<>(MAX_UNREAD_PACKETS);

    private record Peer(String subject, MemberLiveness liveness, ByteBuffer batch) {}

    Transport(ClusterSettings settings, long lineupId, StorePort port, Doorbell doorbell) {
        this.lineupId = lineupId;
        this.settings = settings;
        this.port = port;
        this.doorbell = doorbell;
        for (int member = 0; member < settings.members().size(); member++) {
            var batch = ByteBuffer.allocate(MAX_MESSAGE_LENGTH - HEADER_LENGTH);
            peers.add(new Peer(SUBJECT + member, new MemberLiveness(System.nanoTime()), batch));
        }
        listening = port.listen(SUBJECT + settings.self(), this::onMessage);
    }

    /** Copies the packet, which leaves by the next {@link #flush}. A silent member gets mail alone, so little piles up for it. */
    synchronized void send(int member, int sourcePort, int targetPort, ByteBuffer body) {
        Peer peer = peers.get(member);
        if (member == settings.self() || (targetPort != MAIL_PORT && !peer.liveness.answers(System.nanoTime()))) {
            return;
        }
        if (peer.batch.remaining() < PACKET_HEADER_LENGTH + body.remaining()) {
            publish(peer);
        }
        peer.batch.putShort((short) sourcePort).putShort((short) targetPort);
        peer.batch.putShort((short) body.remaining()).put(body.duplicate());
    }

    synchronized void flush() {
        for (Peer peer : peers) {
            if (peer.batch.position() > 0) {
                publish(peer);
            }
        }
    }

    @Nullable
    Packet pollMail() {
        return pollFresh(mail);
    }

    @Nullable
    Packet pollFrame() {
        return pollFresh(frames);
    }

    /** The causes and remedies of what is wrong with the brokers that call, or nothing. */
    String trouble(long nowNs) {
        var notes = new StringBuilder();
        for (int member = 0; member < peers.size(); member++) {
            if (peers.get(member).liveness.hasTwin(nowNs)) {
                notes.append(" Two brokers run as the storage broker ")
                        .append(settings.members().get(member))
                        .append(". Stop the later one, which is ignored.");
            }
        }
        return notes.toString();
    }

    @Override
    public synchronized void close() {
        for (int member = 0; member < peers.size(); member++) {
            if (member != settings.self()) {
                peers.get(member).batch.clear();
                publish(peers.get(member));
            }
        }
        listening.cancel();
    }

    private void publish(Peer peer) {
        var message = new byte[HEADER_LENGTH + peer.batch.position()];
        ByteBuffer.wrap(message)
                .put(VERSION)
                .putLong(lineupId)
                .put((byte) settings.self())
                .putLong(run)
                .putLong(run + System.nanoTime())
                .putLong(peer.liveness.stamp())
                .put(peer.batch.flip());
        port.broadcast(peer.subject, message);
        peer.batch.clear();
    }

    private void onMessage(Slice message) {
        long nowNs = System.nanoTime();
        try {
            open(ByteBuffer.wrap(message.array(), message.payloadOffset(), message.payloadLength()), nowNs);
        } catch (BufferUnderflowException | IndexOutOfBoundsException e) {
            Faults.LOG.log(System.Logger.Level.DEBUG, "A storage broker's message is cut short.", e);
        }
        doorbell.ring();
    }

    private void open(ByteBuffer message, long nowNs) {
        int sender = message.get() == VERSION && message.getLong() == lineupId ? message.get() : -1;
        if (sender < 0 || sender >= peers.size() || sender == settings.self()) {
            return;
        }
        MemberLiveness liveness = peers.get(sender).liveness;
        long itsRun = message.getLong();
        long stampNs = message.getLong();
        long echoNs = message.getLong() - run;
        if (!message.hasRemaining()) {
            liveness.onGoodbye(itsRun, nowNs);
        } else if (liveness.onMessage(itsRun, stampNs, echoNs, nowNs)) {
            while (message.hasRemaining()) {
                int sourcePort = message.getChar();
                int targetPort = message.getChar();
                int length = message.getChar();
                ByteBuffer body = message.slice(message.position(), length);
                message.position(message.position() + length);
                (targetPort == MAIL_PORT ? mail : frames)
                        .offer(new Packet(sender, sourcePort, targetPort, body, echoNs));
            }
        }
    }

    private static @Nullable Packet pollFresh(Queue<Packet> queue) {
        Packet packet = queue.poll();
        while (packet != null && !MemberLiveness.isFresh(packet.echoNs, System.nanoTime())) {
            packet = queue.poll();
        }
        return packet;
    }
}
