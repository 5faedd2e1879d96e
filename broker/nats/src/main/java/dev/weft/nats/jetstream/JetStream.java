package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.nats.wire.HeaderBlock;
import dev.weft.protocol.MessageView;
import dev.weft.protocol.gateway.ClientPort;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.PushOffer;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.Arrays;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/** Serves JetStream to one client, as calls to the stores of the mesh in that client's name. Subjects are as Weft writes them. */
public final class JetStream {
    private static final byte[] PREFIX = HeaderBlock.ascii("$JS.");
    private static final byte[] API = HeaderBlock.ascii("$JS.API.");
    private static final byte[] ACK = HeaderBlock.ascii("$JS.ACK.");
    private static final byte[] FLOW = HeaderBlock.ascii(Push.FLOW_PREFIX);

    final ClientPort port;
    final Host host;
    final Directory directory;
    final StoreCalls calls;
    final Acks acks;

    /** Its pulls, and its subscriptions to consumers that push. */
    final Set<Delivery> deliveries = new LinkedHashSet<>();

    /** Those of them that have had replies since they last asked for more. */
    final Set<Delivery> hungry = new LinkedHashSet<>();

    /** Those that have lost their subscribers, and wait for what is on its way. */
    final Set<Delivery> stopping = new HashSet<>();

    private final Api api;
    private final Publishes publishes;

    @SuppressWarnings("this-escape") // its parts only keep it for later
    public JetStream(ClientPort port, Host host, Directory directory) {
        this.port = port;
        this.host = host;
        this.directory = directory;
        calls = new StoreCalls(port, host);
        acks = new Acks(this);
        api = new Api(this);
        publishes = new Publishes(this);
    }

    /** Whether a message to this subject is for JetStream itself. */
    public static boolean serves(Bytes subject) {
        return startsWith(subject, PREFIX)
                && (startsWith(subject, API) || startsWith(subject, ACK) || startsWith(subject, FLOW));
    }

    /** Whether an answer with this id is for {@link #onAnswer}. */
    public static boolean hasCalled(long callId) {
        return callId >= StoreCalls.ID_BIT;
    }

    /** Whether it can take one more message to {@link #serve}. */
    public boolean hasRoomToServe() {
        return api.hasRoom() && acks.hasRoom();
    }

    /** For a subject that it {@link #serves}. */
    public void serve(byte[] subject, @Nullable Bytes reply, Slice message) {
        if (port.refuses(subject)) {
            host.deny(subject);
        } else if (startsWith(Bytes.of(subject), ACK)) {
            acks.onAck(subject, reply, message.payload());
        } else if (startsWith(Bytes.of(subject), FLOW)) {
            String text = new String(subject, UTF_8);
            deliveries.forEach(delivery -> delivery.onFlow(text));
        } else if (reply != null) {
            seal();
            api.serve(
                    subject,
                    new String(subject, API.length, subject.length - API.length, UTF_8),
                    reply.copy(),
                    message);
        }
    }

    /** Whether it can take one more message to {@link #store}. */
    public boolean hasRoomToStore() {
        return publishes.hasRoom();
    }

    /** Has a stream store a message that has been published. */
    public void store(long stream, byte[] subject, @Nullable Bytes reply, Slice message) {
        publishes.add(stream, subject, reply, message);
    }

    /** What the client has said so far goes ahead of what it says next. */
    public void seal() {
        publishes.seal(true);
        acks.seal();
    }

    /** Some subscription has ended. */
    public void onUnsubscribed() {
        if (!deliveries.isEmpty()) {
            seal();
            List.copyOf(deliveries).forEach(Delivery::stopIfUnwanted);
        }
    }

    /** The broker is about to stop. */
    public void onLeaving() {
        deliveries.forEach(Delivery::onLeaving);
    }

    public void onAnswer(MessageView answer) {
        calls.onAnswer(answer);
    }

    public void onResponderGone(long clientId) {
        calls.onResponderGone(clientId);
    }

    /** Sends what waits, and returns how much that was. */
    public int poll(long nowNs) {
        publishes.seal(false);
        acks.seal();
        if (!hungry.isEmpty() && host.hasRoom()) {
            hungry.forEach(Delivery::askForMore);
            hungry.clear();
        }
        int work = calls.flush(nowNs);
        publishes.reportIfStored();
        return work;
    }

    public long idleLimitNs(long nowNs) {
        return calls.idleLimitNs(nowNs);
    }

    /** Whether all that was {@linkplain #seal sealed} is on its way, and the subscriptions that have ended get no more. */
    public boolean hasSettled() {
        return !calls.hasUnsent() && stopping.isEmpty();
    }

    /** Whether something would be lost if the client's session ended now. */
    public boolean isBusy() {
        return !hasSettled() || publishes.isBusy() || acks.isBusy();
    }

    public void close() {
        publishes.close();
    }

    void bind(PushOffer offer, Receiver receiver) {
        if (mayRead(offer.stream())
                && deliveries.stream().noneMatch(each -> each instanceof Push push && push.renews(offer, receiver))) {
            seal();
            new Push(this, offer, receiver).open();
        }
    }

    boolean mayRead(String stream) {
        return port.mayAsk((StreamSubjects.USE + stream).getBytes(UTF_8));
    }

    boolean mayManage(String stream) {
        return port.mayAsk((StreamSubjects.MANAGE + stream).getBytes(UTF_8));
    }

    static boolean startsWith(Bytes bytes, byte[] prefix) {
        return bytes.length() >= prefix.length
                && bytes.array()[bytes.offset()] == prefix[0]
                && Arrays.equals(
                        bytes.array(), bytes.offset(), bytes.offset() + prefix.length, prefix, 0, prefix.length);
    }
}
