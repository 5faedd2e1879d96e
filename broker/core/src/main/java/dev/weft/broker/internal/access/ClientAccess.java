package dev.weft.broker.internal.access;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.broker.Denial;
import dev.weft.fabric.Text;
import dev.weft.protocol.Envelope;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.Terms;
import dev.weft.protocol.sbe.Kind;
import dev.weft.protocol.sbe.Policy;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Holds one client to its rights. Each refusal is counted, and is a line that names the cause and the remedy. */
public final class ClientAccess {
    /** Why a client is cut off that cannot be given its new rights in place. */
    public static final String CHANGED = "The client's permissions have changed. Connect again.";

    private static final byte[] ANY_SUBJECT = {Subjects.ANY_REST};

    private static final int MAX_STREAMED_SUBJECTS = 64;

    public final String identity;
    public Rights rights;

    /** Whether there are ordinary subjects that it may not publish to. */
    public boolean isRestricted;

    private final String client;
    private final AccessControl.Visitor visitor;
    private final AccessControl accessControl;

    /** Where it has asked for many replies, as a read of a stream does. Such a call may go on for good. */
    private final Set<ByteBuffer> streamed = new HashSet<>(0);

    private long denials;

    public ClientAccess(String client, AccessControl.Visitor visitor, Rights rights, AccessControl accessControl) {
        this.client = client;
        this.visitor = visitor;
        this.rights = rights;
        this.accessControl = accessControl;
        identity = visitor.identity();
        isRestricted = isRestricted(rights);
    }

    public void onStreamRequest(byte[] subject) {
        if (streamed.size() <= MAX_STREAMED_SUBJECTS) {
            streamed.add(ByteBuffer.wrap(subject));
        }
    }

    /** Takes its rights from the present permissions, and returns why its session cannot go on under them, if so. */
    @Nullable
    @SuppressWarnings("ByteBufferBackingArray") // they wrap whole subjects, as keys
    public String refresh() {
        Rights fresh = accessControl.rightsOf(visitor);
        if (fresh == null) {
            return accessControl.denyConnecting(client, visitor);
        } else if (streamed.size() > MAX_STREAMED_SUBJECTS && !fresh.publish().includes(rights.publish())) {
            return CHANGED;
        }
        for (ByteBuffer subject : streamed) {
            if (!fresh.publish().permits(subject.array(), subject.capacity())) {
                return denyPublishing(subject.array());
            }
        }
        rights = fresh;
        isRestricted = isRestricted(fresh);
        return null;
    }

    public long denials() {
        return denials;
    }

    /** A plain subscription can do without the denied subjects within its pattern. A group's member cannot. */
    @Nullable
    public String refusalOf(Terms terms) {
        byte[] pattern = terms.pattern();
        if (!rights.subscribe().admits(pattern)) {
            String remedy = StreamSubjects.isReserved(pattern, pattern.length)
                    ? ", which is reserved for the brokers' stores. Read a stream by its name."
                    : ". Narrow the pattern to what is allowed, or change the broker's permissions.";
            return deny(Denial.SUBSCRIBE, "subscribe to " + quoted(pattern) + remedy);
        }
        if (terms.isGroup() && rights.subscribe().deniesPartOf(pattern)) {
            return deny(
                    Denial.SUBSCRIBE,
                    "have all of " + quoted(pattern)
                            + ", as a group's member or a responder must. Narrow the pattern, or change the broker's permissions.");
        }
        if (!rights.hold() && (terms.isGroup() || terms.policy() == Policy.HOLD)) {
            return deny(
                    Denial.HOLD,
                    "hold publishers, as this subscription to " + quoted(pattern)
                            + " could. Subscribe outside a group with the overflow policy drop-oldest, latest or fail, as 'weft tap' does, or grant 'hold' in the broker's permissions.");
        }
        return null;
    }

    /** For the messages of a call that go to one client. */
    @Nullable
    public String refusalOf(Kind kind) {
        boolean asks = kind == Kind.DEMAND || kind == Kind.CANCEL;
        return (asks ? rights.mayAsk() : rights.mayAnswer())
                ? null
                : deny(Denial.PUBLISH, "take that part in a request. Change the broker's permissions.");
    }

    public String denyPublishing(byte[] subject) {
        return deny(Denial.PUBLISH, StreamSubjects.denial(new String(subject, UTF_8)));
    }

    /** A batch of durable messages has more subjects than that of its request. Throws a {@link ProtocolException} if it is malformed. */
    @Nullable
    public String refusalOfPut(byte[] subject, MessageView request) {
        if (!isRestricted || !StreamSubjects.isPut(subject, subject.length) || !Envelope.isRequest(request.kind())) {
            return null;
        }
        for (Slice body : request.copyMessages()) {
            for (PutBatch.Item item : PutBatch.decode(StreamSubjects.subjectOfPut(subject), body.payload())
                    .items()) {
                if (!rights.publish().permits(item.subject(), item.subject().length)) {
                    return denyPublishing(item.subject());
                }
            }
        }
        return null;
    }

    public String denyInspecting() {
        return deny(Denial.INSPECT, "inspect the broker. Grant 'inspect' in the broker's permissions.");
    }

    /** Whatever the permissions say, only a client that has proved who it is may disconnect another. */
    @Nullable
    public String refusalOfDisconnecting() {
        if (identity.equals(AccessControl.ANONYMOUS)) {
            return deny(Denial.DISCONNECT, "disconnect a client. Connect on the broker's host, or with a certificate.");
        }
        return rights.disconnect()
                ? null
                : deny(Denial.DISCONNECT, "disconnect a client. Grant 'disconnect' in the broker's permissions.");
    }

    private String deny(Denial denial, String what) {
        denials++;
        return accessControl.deny(denial, client, identity, what);
    }

    private static boolean isRestricted(Rights rights) {
        return !rights.publish().admits(ANY_SUBJECT) || rights.publish().deniesPartOf(ANY_SUBJECT);
    }

    private static String quoted(byte[] name) {
        return Text.quoted(new String(name, UTF_8));
    }
}
