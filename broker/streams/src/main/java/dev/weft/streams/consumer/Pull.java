package dev.weft.streams.consumer;

import dev.weft.protocol.store.Call;
import dev.weft.protocol.stream.Bytes;
import dev.weft.protocol.stream.ConsumerConfig;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.Reply.Ended.Why;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.streams.log.Cursor;
import dev.weft.streams.loop.Loop;
import dev.weft.streams.serve.ServedStream;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Lease;
import org.agrona.AsciiEncoding;
import org.agrona.collections.LongArrayList;

/** A NATS client's request for some of a consumer's messages, or its subscription to one that pushes. Ack waits start at once. */
final class Pull extends Taker {
    /** No pull holds its messages itself, since any client may acknowledge them. */
    static final long ID = -1;

    /** What NATS writes around headers, and in the place of a payload that is left out. */
    private static final int HEADER_FRAME = "NATS/1.0\r\n\r\n".length();

    private static final int SIZE_HEADER = "Nats-Msg-Size: \r\n".length();

    /** Of an acknowledgement's subject: all but the names, and the numbers that vary in length. */
    private static final int ACK_FRAME = "$JS.ACK.....1000000000000000000.".length() + 1;

    private static final long NEVER = Long.MAX_VALUE;

    private final ServedStream served;
    private final Scheduler scheduler;
    private final ConsumerState state;
    private final UseRequest.Pull request;
    private final Loop.Timer timer;
    private final long endNs;
    private final long heartbeatNs;
    private final LongArrayList pendings = new LongArrayList();
    private long sent;
    private long bytes;
    private long pending;
    private long cost;
    private long spokeNs;
    private boolean isOverfull;
    private boolean hasEnded;

    /** The action runs when its time is up. */
    @SuppressWarnings("this-escape") // the timer only keeps it for later
    Pull(ServedStream served, Scheduler scheduler, UseRequest.Pull request, Call call, Runnable onExpired) {
        super(call, ID);
        this.served = served;
        this.scheduler = scheduler;
        this.request = request;
        state = scheduler.state;
        spokeNs = served.shared.loop.nowNs();
        endNs = request.waitNs() > 0 ? spokeNs + Math.min(request.waitNs(), NEVER / 2) : NEVER;
        heartbeatNs =
                Math.min(NEVER / 2, state.config.isPush() ? state.config.push().heartbeatNs() : request.heartbeatNs());
        timer = served.shared.loop.timer(() -> served.run(() -> {
            onTime();
            if (hasEnded) {
                onExpired.run();
            }
        }));
    }

    /** Returns false if the consumer's settings refuse it, which it has then been told. So many others are open. */
    boolean open(int others) {
        ConsumerConfig.Push push = state.config.push();
        ConsumerConfig.PullLimits limits = state.config.pulls();
        if (!push.subject().equals(request.subject())
                || (state.config.isPush() && !push.group().equals(request.group()))) {
            end(Why.MISMATCH, 0);
        } else if (state.config.isPush()) {
            served.send(call, new Reply.Bound(push, state.deliveredPlace()));
        } else if (limits.maxCount() > 0 && request.count() > limits.maxCount()) {
            end(Why.OVER_COUNT, limits.maxCount());
        } else if (limits.maxWaitNs() > 0 && request.waitNs() > limits.maxWaitNs()) {
            end(Why.OVER_WAIT, limits.maxWaitNs());
        } else if (limits.maxBytes() > 0 && request.maxBytes() > limits.maxBytes()) {
            end(Why.OVER_BYTES, limits.maxBytes());
        } else if (limits.maxOpen() > 0 && others >= limits.maxOpen()) {
            end(Why.TOO_MANY, limits.maxOpen());
        }
        plan();
        return !hasEnded;
    }

    boolean hasEnded() {
        return hasEnded;
    }

    /** The consumer has nothing to give now. */
    void onEmpty() {
        if (request.takesWhatIsThere() && (sent > 0 || endNs == NEVER)) {
            end(Why.EMPTY, 0);
        }
    }

    void stopIf(long token) {
        if (token == request.token()) {
            end(Why.STOPPED, 0);
        }
    }

    /** Somebody else ends its call. */
    void close() {
        hasEnded = true;
        timer.cancel();
    }

    @Override
    boolean hasRoom() {
        return !hasEnded && !hasGap && call.hasRoom();
    }

    /** It leaves the others their share, since it cannot give back what it does not get to. */
    @Override
    long beginReply(int takers) {
        pendings.clear();
        pending = scheduler.pending();
        return Math.min(request.count() - sent, Math.max(1, (pending + scheduler.readyCount()) / takers));
    }

    /** It counts bytes as the client will, or a few more. */
    @Override
    boolean accepts(Lease lease, Cursor cursor) {
        if (request.maxBytes() > 0) {
            int headers = cursor.headersLength();
            int payload = cursor.length() - headers;
            cost = (long) cursor.subject().length
                    + ACK_FRAME
                    + served.stream.name().length()
                    + state.name.length()
                    + headers
                    + digits(lease.attempts + 1L)
                    + digits(lease.sequence)
                    + digits(state.delivered + 1)
                    + digits(pendingAfter(lease.attempts + 1L))
                    + (state.config.headersOnly()
                            ? HEADER_FRAME + SIZE_HEADER + digits(payload)
                            : payload + (headers > 0 ? HEADER_FRAME : 0));
            isOverfull = bytes + cost > request.maxBytes();
        }
        return !isOverfull;
    }

    @Override
    long onTaken(Lease lease) {
        sent++;
        bytes += cost;
        pending = pendingAfter(lease.attempts);
        pendings.addLong(pending);
        lease.isBegun = true;
        return state.config.acks() == ConsumerConfig.Acks.NONE ? 0 : state.pulledWaitNs(lease.attempts);
    }

    @Override
    Reply replyOf(long[] attempts, Bytes blocks) {
        spokeNs = served.shared.loop.nowNs();
        return new Reply.Pulled(
                state.delivered - attempts.length + 1,
                attempts,
                attempts.length == 0 ? attempts : pendings.toLongArray(),
                state.config.acks() != ConsumerConfig.Acks.NONE,
                state.config.headersOnly(),
                blocks);
    }

    @Override
    void endReply() {
        if (sent >= request.count()) {
            end(Why.FILLED, 0);
        } else if (isOverfull || (bytes > 0 && bytes == request.maxBytes())) {
            end(Why.NO_FIT, 0);
        }
    }

    private long pendingAfter(long attempt) {
        return attempt == 1 ? Math.max(0, pending - 1) : pending;
    }

    private void onTime() {
        long nowNs = served.shared.loop.nowNs();
        if (nowNs >= endNs) {
            end(Why.EXPIRED, 0);
        } else if (heartbeatNs > 0 && nowNs - spokeNs >= heartbeatNs) {
            spokeNs = nowNs;
            if (call.hasRoom()) {
                served.send(call, new Reply.Idle(state.deliveredPlace()));
            }
        }
        plan();
    }

    private void plan() {
        long dueNs = Math.min(endNs, heartbeatNs > 0 ? spokeNs + heartbeatNs : NEVER);
        if (!hasEnded && dueNs != NEVER) {
            timer.setIn(dueNs - served.shared.loop.nowNs());
        }
    }

    private void end(Why why, long limit) {
        if (!hasEnded) {
            close();
            served.end(call, new Reply.Ended(why, limit));
        }
    }

    private static int digits(long number) {
        return AsciiEncoding.digitCount(number);
    }
}
