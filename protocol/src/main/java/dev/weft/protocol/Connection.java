package dev.weft.protocol;

import dev.weft.fabric.Link;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Text;
import dev.weft.protocol.sbe.DormantDecoder;
import dev.weft.protocol.sbe.DormantEncoder;
import dev.weft.protocol.sbe.FrameHeaderDecoder;
import dev.weft.protocol.sbe.FrameHeaderEncoder;
import dev.weft.protocol.sbe.HelloDecoder;
import dev.weft.protocol.sbe.HelloEncoder;
import dev.weft.protocol.sbe.OpenDecoder;
import dev.weft.protocol.sbe.OpenEncoder;
import dev.weft.protocol.sbe.PingDecoder;
import dev.weft.protocol.sbe.PingEncoder;
import dev.weft.protocol.sbe.PongDecoder;
import dev.weft.protocol.sbe.PongEncoder;
import dev.weft.protocol.sbe.RefusalDecoder;
import dev.weft.protocol.sbe.RefusalEncoder;
import dev.weft.protocol.sbe.RejectionDecoder;
import dev.weft.protocol.sbe.RejectionEncoder;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.tls.TlsRecords;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import org.agrona.DirectBuffer;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.sbe.MessageEncoderFlyweight;
import org.jspecify.annotations.Nullable;

/**
 * The protocol on one link. Both ends send Hello, to agree on a version and learn who is there, and then Open, which
 * joins the link to a {@link Session}. From then on the frames are the session's.
 */
public final class Connection implements LinkHandler {
    private static final int MAX_REASON_LENGTH = 500;
    private static final int MAX_POSTPONED_BYTES = 2 * 1024 * 1024;

    private final Identity local;
    private final Greeter greeter;
    private final FrameHeaderDecoder frame = new FrameHeaderDecoder();
    private final FrameHeaderEncoder frameOut = new FrameHeaderEncoder();
    private final PingEncoder pingOut = new PingEncoder();
    private final PingDecoder pingIn = new PingDecoder();
    private final PongEncoder pongOut = new PongEncoder();
    private final PongDecoder pongIn = new PongDecoder();
    private final RecordReader reader = new RecordReader();
    private final RecordWriter writer = new RecordWriter();
    private final UnsafeBuffer out = new UnsafeBuffer(new byte[64 + 3 * MAX_REASON_LENGTH]);
    private @Nullable Link link;
    private @Nullable Session session;
    private @Nullable String closeReason;
    private boolean joined;
    private boolean rejected;
    private int version;
    private @Nullable Identity remote;
    private @Nullable List<Runnable> postponed;
    private int postponedBytes;
    boolean isEndPostponed;

    /** How long this link has gone without proof that it works both ways. */
    long unansweredNs;

    long roundTripNs;

    /** Decides about newcomers. */
    @FunctionalInterface
    public interface Greeter {
        /** Returns the session that the link belongs to, or null after {@linkplain Connection#refuse refusing} it. */
        @Nullable
        Session onHello(Connection connection, Identity remote);

        /** The other end has begun TLS on a link that has none. The connection closes next. */
        default void onUnexpectedTls(Connection connection, String reason) {}

        /** A frame has brought out a bug at this end. If this returns, the session ends, and all others go on. */
        default void onInternalError(RuntimeException error) {
            throw error;
        }
    }

    public Connection(Identity local, Greeter greeter) {
        this.local = local;
        this.greeter = greeter;
    }

    /** Names the link before it opens, so that closing this connection closes it too. */
    public void dialled(Link opening) {
        link = opening;
    }

    /** The link, from the moment that it is dialled or open. */
    public Link link() {
        return Objects.requireNonNull(link);
    }

    /** Whether the handshake was completed. */
    public boolean isJoined() {
        return joined;
    }

    /** Why the link is closed, or null while it is not. */
    public @Nullable String closeReason() {
        return closeReason;
    }

    /** Tells the other end why, if the link has room, and closes. */
    public void refuse(String reason) {
        send(begin(new RefusalEncoder()).reason(shortened(reason)));
        close(reason);
    }

    /** Like {@link #refuse}, for a broker that cannot join this one's mesh. */
    public void reject(String reason) {
        rejected = true;
        if (version == Wire.NEWEST_VERSION) {
            send(begin(new RejectionEncoder()).reason(shortened(reason)));
            close(reason);
        } else {
            refuse(reason);
        }
    }

    /** Whether either end has found that the two cannot be peers. */
    public boolean isRejected() {
        return rejected;
    }

    /** The newest that both ends speak, once the other has said hello. */
    public int version() {
        return version;
    }

    /** Null until the other end has said hello. */
    public @Nullable Identity remote() {
        return remote;
    }

    /** Keeps the numbered frames that come, and the end of the link behind them, until {@link #catchUp}. */
    public void postpone() {
        if (postponed == null) {
            postponed = new ArrayList<>();
        }
    }

    public void catchUp() {
        List<Runnable> due = postponed;
        postponed = null;
        postponedBytes = 0;
        if (due != null) {
            due.forEach(Runnable::run);
        }
    }

    public void close(String reason) {
        if (closeReason == null && link != null) {
            link.close();
        }
        postponed = null;
        onClosed(reason);
    }

    @Override
    public void onOpen(Link opened) {
        link = opened;
        sendHandshake(begin(new HelloEncoder())
                .magic(Wire.MAGIC)
                .oldestVersion(oldestVersion())
                .newestVersion(Wire.NEWEST_VERSION)
                .role(local.role())
                .incarnation(local.incarnation())
                .maxMessageLength(local.maxMessageLength())
                .silenceLimitMs(local.silenceLimitMs())
                .name(local.name())
                .mesh(local.mesh()));
    }

    @Override
    public void onFrame(DirectBuffer buffer, int offset, int length) {
        if (closeReason != null) {
            return;
        }
        if (session == null && TlsRecords.begins(buffer, offset, length)) {
            String reason = link().remote()
                    + " uses TLS, and this end does not. Give this end a TLS directory too (--tls-dir, WEFT_TLS_DIR).";
            greeter.onUnexpectedTls(this, reason);
            close(reason);
            return;
        }
        try {
            if (length < Wire.FRAME_HEADER_LENGTH) {
                throw new ProtocolException("a frame is shorter than its header");
            }
            long sequence = frame.wrap(buffer, offset).sequence();
            if (postponed != null && sequence != 0) {
                postpone(postponed, buffer, offset, length);
                return;
            }
            reader.wrap(buffer, offset + Wire.FRAME_HEADER_LENGTH, offset + length);
            if (joined) {
                Objects.requireNonNull(session).onFrame(this, sequence, frame.acknowledged(), reader);
            } else if (sequence != 0) {
                throw new ProtocolException("data came before the handshake");
            }
            while (sequence == 0 && closeReason == null && reader.next()) {
                onLinkRecord();
            }
        } catch (ProtocolException e) {
            cutOff("The Weft protocol was broken (" + e.getMessage() + "). Check that both ends are Weft.");
        } catch (RuntimeException e) {
            greeter.onInternalError(e);
            cutOff("The broker met an internal error, which its log shows. Connect again, and report it.");
        }
    }

    @Override
    public void onClosed(String reason) {
        if (postponed != null) {
            isEndPostponed = true;
            postponed.add(() -> onClosed(reason));
        } else if (closeReason == null) {
            closeReason = reason;
            if (session != null) {
                session.onClosed(this, reason);
            }
        }
    }

    void onJoined() {
        joined = true;
        unansweredNs = 0;
    }

    void ping(long nowNs) {
        send(begin(pingOut).sentNs(nowNs));
    }

    /** A client of version 1 goes on pinging by itself. */
    boolean tellDormant() {
        return version == Wire.OLDEST_VERSION || send(begin(new DormantEncoder()));
    }

    /** Sends a frame with no records, for the acknowledgement in its header. */
    boolean acknowledge() {
        return sendFrame(0);
    }

    private void postpone(List<Runnable> queue, DirectBuffer buffer, int offset, int length) {
        var copy = new UnsafeBuffer(new byte[length]);
        copy.putBytes(0, buffer, offset, length);
        queue.add(() -> onFrame(copy, 0, length));
        postponedBytes += length;
        if (postponedBytes > MAX_POSTPONED_BYTES) {
            catchUp();
        }
    }

    private void cutOff(String reason) {
        if (joined) {
            Objects.requireNonNull(session).cutOff(reason);
        }
        refuse(reason);
    }

    private int oldestVersion() {
        return local.role() == Role.BROKER ? Wire.OLDEST_VERSION : Wire.NEWEST_VERSION;
    }

    private void onLinkRecord() {
        int type = reader.templateId();
        if (type == RefusalDecoder.TEMPLATE_ID) {
            String reason = Text.printable(shortened(reader.decode(new RefusalDecoder(), RefusalDecoder::reason)));
            if (postponed == null) {
                close(reason);
            } else {
                postponed.add(() -> close(reason));
            }
        } else if (type == RejectionDecoder.TEMPLATE_ID) {
            rejected = true;
            close(Text.printable(shortened(reader.decode(new RejectionDecoder(), RejectionDecoder::reason))));
        } else if (session == null && type == HelloDecoder.TEMPLATE_ID) {
            onHello(reader.read(new HelloDecoder()));
        } else if (session != null && !joined && type == OpenDecoder.TEMPLATE_ID) {
            OpenDecoder open = reader.read(new OpenDecoder());
            session.join(this, open.sessionId(), open.yourSessionId());
        } else if (session != null && joined && type == PingDecoder.TEMPLATE_ID) {
            long sentNs = reader.read(pingIn).sentNs();
            if (send(begin(pongOut).sentNs(sentNs))) {
                session.onPingAnswered();
            }
        } else if (session != null && joined && type == PongDecoder.TEMPLATE_ID) {
            unansweredNs = 0;
            session.onPong(this, reader.read(pongIn).sentNs());
        } else if (session != null && joined && type == DormantDecoder.TEMPLATE_ID && local.role() != Role.BROKER) {
            session.onDormant(frame.acknowledged());
        } else {
            throw new ProtocolException("a record of type " + type + " is out of place");
        }
    }

    private void onHello(HelloDecoder hello) {
        if (hello.magic() != Wire.MAGIC) {
            throw new ProtocolException("the greeting is not Weft's");
        }
        if (hello.oldestVersion() > Wire.NEWEST_VERSION || hello.newestVersion() < oldestVersion()) {
            refuse("One end speaks protocol versions %d to %d and the other %d to %d. Upgrade the older one."
                    .formatted(oldestVersion(), Wire.NEWEST_VERSION, hello.oldestVersion(), hello.newestVersion()));
            return;
        }
        Identity other = reader.decode(
                hello,
                all -> new Identity(
                        all.role(),
                        all.incarnation(),
                        all.name(),
                        all.maxMessageLength(),
                        all.mesh(),
                        all.silenceLimitMs()));
        if (other.role() == Role.NULL_VAL || other.incarnation() == 0) {
            throw new ProtocolException("the greeting is incomplete");
        }
        version = Math.min(Wire.NEWEST_VERSION, hello.newestVersion());
        remote = other;
        session = greeter.onHello(this, other);
        if (session != null) {
            session.expect(this, Math.max(local.silenceLimitMs(), other.silenceLimitMs()));
            sendHandshake(begin(new OpenEncoder()).sessionId(session.id()).yourSessionId(session.remoteId()));
        }
    }

    private <T extends MessageEncoderFlyweight> T begin(T encoder) {
        return writer.begin(encoder, out, Wire.FRAME_HEADER_LENGTH);
    }

    private void sendHandshake(MessageEncoderFlyweight record) {
        if (!send(record)) {
            close("The link failed during the handshake. Try again.");
        }
    }

    private boolean send(MessageEncoderFlyweight record) {
        return sendFrame(writer.end(record));
    }

    private boolean sendFrame(int recordsLength) {
        if (link == null || closeReason != null) {
            return false;
        }
        frameOut.wrap(out, 0).sequence(0).acknowledged(joined && session != null ? session.received() : 0);
        boolean taken = link.offer(out, 0, Wire.FRAME_HEADER_LENGTH + recordsLength);
        link.flush();
        return taken;
    }

    private static String shortened(String reason) {
        return reason.length() > MAX_REASON_LENGTH ? reason.substring(0, MAX_REASON_LENGTH) : reason;
    }
}
