package dev.weft.client.internal.stream;

import dev.weft.client.Weft;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.Reply;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.protocol.stream.UseRequest;
import dev.weft.protocol.stream.Verdict;
import java.lang.System.Logger.Level;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicReference;
import org.agrona.collections.Long2ObjectHashMap;
import org.jspecify.annotations.Nullable;
import reactor.core.publisher.Mono;
import reactor.core.publisher.MonoSink;

/**
 * What one member tells its consumer: how many messages it wants, and what has become of each. All that comes while a request is on its way
 * shares the next. Its state is guarded by itself, and it calls nobody while it holds that lock.
 */
final class Verdicts {
    private static final System.Logger LOG = System.getLogger(Weft.class.getName());
    private static final int MAX_IN_REQUEST = 16_384;
    private static final int LEAST_SWEPT = 1 << 17;
    private static final long WARNING_NS = TimeUnit.SECONDS.toNanos(10);

    final Streams streams;
    final Calls calls;
    final String stream;
    final Consume options;

    /** Shared by all subscriptions to one Flux, so that a retry does not make a removed consumer anew. */
    private final AtomicReference<Reply.Joined> latest;

    private final long member = ThreadLocalRandom.current().nextLong() | 1;

    /** The messages that have been begun, until the store has confirmed an answer to them. */
    private final Long2ObjectHashMap<Lease> open = new Long2ObjectHashMap<>();

    private final List<Lease> unreported = new ArrayList<>();
    private final ArrayDeque<Entry> waiting = new ArrayDeque<>();
    private Reply.Joined joined;
    private int session = -1;
    private long received;
    private long wanted;
    private long told;
    private long slack;
    private long lastGap;
    private int sweepAt = LEAST_SWEPT;
    private long warnedNs = System.nanoTime() - WARNING_NS;
    private boolean isJoined;
    private boolean isSending;
    private boolean mustSend;

    private record Entry(
            Lease lease,
            Verdict verdict,
            long delayMs,
            @Nullable MonoSink<Void> sink) {}

    /** Fails a verdict that somebody wants to know about, when its attempt no longer holds the message. */
    static final class Superseded extends RuntimeException {
        private static final long serialVersionUID = 1L;

        Superseded() {
            super(null, null, false, false);
        }
    }

    Verdicts(Streams streams, Calls calls, String stream, Consume options, AtomicReference<Reply.Joined> latest) {
        this.streams = streams;
        this.calls = calls;
        this.stream = stream;
        this.options = options;
        this.latest = latest;
        joined = latest.get();
    }

    synchronized Reply.Joined joined() {
        return joined;
    }

    /** Begins a session, in which it first wants so many. */
    synchronized UseRequest.Join rejoin(long count) {
        isJoined = false;
        received = 0;
        wanted = Math.max(0, count);
        told = wanted;
        return new UseRequest.Join(
                joined.streamId(),
                options.name(),
                joined.consumerId(),
                Reading.startOf(options.read()),
                options.read().filter(),
                options.isByKey(),
                member,
                ++session,
                options.ackWait().toMillis(),
                wanted,
                held(),
                lastGap);
    }

    /** Returns whether it is of the present session. */
    synchronized boolean onReply(Reply reply, int ofSession, int messages) {
        if (ofSession == session && reply instanceof Reply.Joined now) {
            joined = now;
            isJoined = true;
            latest.set(now);
        }
        received += ofSession == session ? messages : 0;
        return ofSession == session;
    }

    /** It wants so many more than it has got, and need not say so at once while it is within a quarter of what it asks ahead. */
    synchronized void want(long more, int ahead) {
        wanted = received + Math.max(0, more);
        slack = ahead / 4;
    }

    synchronized boolean hasGotAll() {
        return received >= told - slack;
    }

    /** The store keeps a gap, and sends nothing behind it, until it hears of this. */
    synchronized void onReported(Reply.Gap gap) {
        lastGap = gap.id();
        mustSend = true;
    }

    /** Messages that are never answered are forgotten some time after they have gone to others. */
    synchronized void onBegun(Lease lease, long nowNs) {
        if (open.size() >= sweepAt) {
            open.values()
                    .removeIf(
                            each -> nowNs - each.heardNs > 2 * options.ackWait().toNanos());
            sweepAt = Math.max(LEAST_SWEPT, 2 * open.size());
        }
        open.put(lease.stored().sequence(), lease);
        unreported.add(lease);
    }

    /** What still comes of it is ignored. */
    synchronized void endSession() {
        isJoined = false;
        session++;
    }

    Mono<Void> tell(Lease lease, Verdict verdict, Duration delay) {
        return Mono.create(sink -> {
            boolean isDue;
            synchronized (this) {
                lease.isAnswered = true;
                lease.heardNs = verdict == Verdict.WORKING ? System.nanoTime() : lease.heardNs;
                waiting.add(new Entry(lease, verdict, delay.toMillis(), sink));
                isDue = !isSending;
            }
            if (isDue) {
                sendIfDue();
            }
        });
    }

    /** Hands the messages that have been begun to any member, as if their ack wait had run out. An answer that is given already comes first. */
    void giveUpAll() {
        synchronized (this) {
            open.values().forEach(lease -> waiting.add(new Entry(lease, Verdict.RETRY, 0, null)));
        }
        sendIfDue();
    }

    /** Starts the ack wait of the messages that have been begun and not answered. */
    void reportBegun() {
        synchronized (this) {
            mustSend |= !unreported.isEmpty();
        }
        sendIfDue();
    }

    void sendIfDue() {
        var entries = new ArrayList<Entry>();
        UseRequest.Settle request;
        synchronized (this) {
            boolean lacksCredit = isJoined && (wanted < told - 2 * slack || wanted > told + slack);
            if (isSending || (waiting.isEmpty() && !mustSend && !lacksCredit)) {
                return;
            }
            unreported.stream()
                    .filter(lease -> !lease.isAnswered)
                    .forEach(lease -> entries.add(new Entry(lease, Verdict.WORKING, 0, null)));
            unreported.clear();
            while (!waiting.isEmpty() && entries.size() < MAX_IN_REQUEST) {
                entries.add(waiting.remove());
            }
            isSending = true;
            mustSend = false;
            told = isJoined ? wanted : told;
            request = requestOf(entries);
        }
        calls.use(stream, request, Reply.Settled.class)
                .subscribe(
                        reply -> onSettled(entries, reply.stale(), null),
                        error -> onSettled(entries, new long[0], error));
    }

    /** It does not wait for the request that is on its way, nor for a broker, since the client may be closed next. */
    void leave() {
        UseRequest.Leave request;
        synchronized (this) {
            isJoined = false;

            request = session < 0
                    ? null
                    : new UseRequest.Leave(
                            joined.streamId(), options.name(), joined.consumerId(), member, held(), lastGap);
        }
        if (request != null && StreamSubjects.isName(stream) && calls.weft.isConnected()) {
            calls.once(StreamSubjects.USE + stream, Calls.payloadOf(UseRequest.class, request))
                    .onErrorComplete()
                    .subscribe(); // or else they come again after the ack wait
        }
    }

    private long[] held() {
        return open.values().stream()
                .mapToLong(lease -> lease.stored().sequence())
                .sorted()
                .toArray();
    }

    private UseRequest.Settle requestOf(List<Entry> entries) {
        var fields = new long[4][entries.size()];
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            fields[0][i] = entry.lease.stored().sequence();
            fields[1][i] = entry.lease.attempt();
            fields[2][i] = entry.verdict.code;
            fields[3][i] = entry.delayMs;
        }
        return new UseRequest.Settle(
                joined.streamId(),
                options.name(),
                joined.consumerId(),
                member,
                session,
                told,
                fields[0],
                fields[1],
                fields[2],
                fields[3],
                lastGap);
    }

    private void onSettled(List<Entry> entries, long[] stale, @Nullable Throwable error) {
        synchronized (this) {
            isSending = false;
            mustSend |= isJoined && error != null && Calls.is(error, Reason.TIMEOUT);
            for (Entry entry : entries) {
                if (entry.verdict != Verdict.WORKING && entry.verdict != Verdict.RETURN) {
                    open.remove(entry.lease.stored().sequence(), entry.lease);
                }
            }
        }
        sendIfDue();
        for (int i = 0; i < entries.size(); i++) {
            Entry entry = entries.get(i);
            boolean isStale = stale.length > 0 && Arrays.binarySearch(stale, i) >= 0;
            if (isStale && entry.verdict == Verdict.ACK) {
                warnOfLateAck(entry.lease);
            }
            if (entry.sink != null && error != null) {
                entry.sink.error(error);
            } else if (entry.sink != null && isStale && entry.verdict == Verdict.WORKING) {
                entry.sink.error(new Superseded());
            } else if (entry.sink != null) {
                entry.sink.success();
            }
        }
    }

    private void warnOfLateAck(Lease lease) {
        synchronized (this) {
            if (System.nanoTime() - warnedNs < WARNING_NS) {
                return;
            }
            warnedNs = System.nanoTime();
        }
        LOG.log(
                Level.WARNING,
                "Message %d of the stream %s was acknowledged after the ack wait of the consumer %s, and has been delivered again. Raise that, or call extend()."
                        .formatted(lease.stored().sequence(), stream, options.name()));
    }
}
