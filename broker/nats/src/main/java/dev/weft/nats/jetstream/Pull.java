package dev.weft.nats.jetstream;

import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Slice;
import dev.weft.protocol.stream.UseRequest;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.TimeUnit;

/** A request for some of a consumer's messages. */
final class Pull extends Delivery {
    private static final int MAX_OPEN = 4096;
    private static final long LEAST_HEARTBEAT_NS = TimeUnit.MILLISECONDS.toNanos(1);
    private static final String TOO_MANY = "409 Exceeded MaxWaiting";
    private static final String EXPIRED = "408 Request Timeout";

    private final byte[] subject;
    private final byte[] inbox;
    private final List<? extends Receiver> receivers;
    private final long startNs = System.nanoTime();
    private final long maxBytes;
    private final long waitNs;
    private final long heartbeatNs;
    private final boolean takesWhatIsThere;
    private long left;
    private long bytes;
    private boolean hasBroken;

    private Pull(JetStream owner, String stream, String consumer, byte[] subject, byte[] inbox, Fields fields) {
        super(owner, stream, consumer);
        this.subject = subject;
        this.inbox = inbox;
        receivers = owner.host.receiversOf(inbox);
        left = Math.max(1, fields.number("batch"));
        maxBytes = Math.max(0, fields.number("max_bytes"));
        waitNs = Math.max(0, fields.number("expires"));
        heartbeatNs = Math.max(0, fields.number("idle_heartbeat"));
        takesWhatIsThere = fields.flag("no_wait");
        fields.requireNoOthers(Errors::badRequest);
        if (heartbeatNs > waitNs / 2 || (heartbeatNs > 0 && heartbeatNs < LEAST_HEARTBEAT_NS)) {
            throw Errors.badRequest("heartbeat value too " + (heartbeatNs > waitNs / 2 ? "large" : "small"));
        }
    }

    /** The body is empty, a count or JSON. The client must itself subscribe to the inbox, or the request is dropped. */
    static void start(JetStream owner, String stream, String consumer, byte[] subject, byte[] inbox, String body) {
        try {
            boolean isCount = !body.isEmpty() && Character.isDigit(body.charAt(0));
            var pull = new Pull(
                    owner, stream, consumer, subject, inbox, Fields.of(isCount ? "{\"batch\":" + body + "}" : body));
            if (owner.deliveries.size() >= MAX_OPEN) {
                pull.tell(Status.of(TOO_MANY));
            } else if (!pull.receivers.isEmpty()) {
                pull.open();
            }
        } catch (ApiError error) {
            owner.host.answer(inbox, Status.of("400 Bad Request - " + error.getMessage()));
        }
    }

    @Override
    UseRequest.Pull request() {
        long leftNs = waitNs == 0 || !hasBroken ? waitNs : Math.max(1, waitNs - (System.nanoTime() - startNs));
        return new UseRequest.Pull(
                0,
                consumer,
                token,
                "",
                "",
                left,
                maxBytes == 0 ? 0 : Math.max(1, maxBytes - bytes),
                leftNs,
                takesWhatIsThere,
                heartbeatNs);
    }

    @Override
    List<? extends Receiver> receivers() {
        return receivers;
    }

    @Override
    void onDelivered(long delivery, long sequence, int length) {
        left--;
        bytes += length;
    }

    @Override
    void onSignal(Reply reply) {
        if (reply instanceof Reply.Idle idle) {
            tell(Status.heartbeat(idle.delivered()));
        } else if (reply instanceof Reply.Ended ended) {
            onEnded(ended);
        }
    }

    @Override
    void onBroken(Refusal why) {
        long ageNs = System.nanoTime() - startNs;
        if (left == 0) {
            onEnded(new Reply.Ended(Reply.Ended.Why.FILLED, 0));
        } else if (StoreCalls.mayPass(why) && waitNs > 0 && ageNs >= waitNs) {
            endWithRest(EXPIRED);
        } else if (StoreCalls.mayPass(why) && (hasBroken || !StoreCalls.NO_STORE.equals(why))) {
            hasBroken = true;
            reopen();
        } else if (why.cause() == Refusal.Cause.CONSUMER_REMOVED
                || (hasBroken && why.code() == Refusal.Code.NO_STREAM)) {
            endWith("409 Consumer Deleted");
        } else if (why.code() == Refusal.Code.NO_STREAM || StoreCalls.NO_STORE.equals(why)) {
            end();
            owner.host.tellUnheard(subject, inbox);
        } else {
            endWith("500 " + why.text());
        }
    }

    @Override
    void onLeaving() {
        tell(Status.of("409 Server Shutdown"));
    }

    private void onEnded(Reply.Ended ended) {
        boolean hasBytesLeft = bytes < maxBytes;
        switch (ended.why()) {
            case EXPIRED -> endWithRest(EXPIRED);
            case EMPTY -> endWith("404 No Messages");
            case FILLED -> endWithRest(hasBytesLeft ? "409 Batch Completed" : "");
            case NO_FIT -> endWithRest(hasBytesLeft ? "409 Message Size Exceeds MaxBytes" : "");
            case OVER_COUNT -> endWith("409 Exceeded MaxRequestBatch of " + ended.limit());
            case OVER_BYTES -> endWith("409 Exceeded MaxRequestMaxBytes of " + ended.limit());
            case OVER_WAIT -> endWith("409 Exceeded MaxRequestExpires of " + textOf(Duration.ofNanos(ended.limit())));
            case TOO_MANY -> endWith(heartbeatNs == 0 ? TOO_MANY : "");
            case MISMATCH -> endWith("409 Consumer is push based");
            case STOPPED -> end();
        }
    }

    /** Clients ask again for the rest. */
    private void endWithRest(String status) {
        endWith(
                status,
                "Nats-Pending-Messages",
                Long.toString(left),
                "Nats-Pending-Bytes",
                Long.toString(Math.max(0, maxBytes - bytes)));
    }

    /** With none, if it is empty. */
    private void endWith(String status, String... headers) {
        if (!status.isEmpty()) {
            tell(Status.of(status, headers));
        }
        end();
    }

    private void tell(Slice status) {
        signal(Bytes.of(inbox), null, status);
    }

    private static String textOf(Duration time) {
        return time.toSeconds() == 0
                ? time.toMillis() + "ms"
                : time.toString().substring("PT".length()).toLowerCase(Locale.ROOT);
    }
}
