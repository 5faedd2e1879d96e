package dev.weft.streams.service;

import dev.weft.client.internal.stream.Progress;
import dev.weft.client.internal.stream.Verdict;
import dev.weft.client.stream.ConsumerInfo;
import java.io.ByteArrayInputStream;
import java.io.ByteArrayOutputStream;
import java.io.DataInputStream;
import java.io.DataOutputStream;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.TimeUnit;

/** How far one consumer has got, and which messages are out. Times are passed in, and are not saved. */
final class AckTracker {
    static final int MAX_OUT = 4096;

    final String filter;

    /** Tells the consumer from an earlier one of its name. */
    private long id = ThreadLocalRandom.current().nextLong();

    private final TreeMap<Long, Out> out = new TreeMap<>();

    /** Acknowledged, though a crash has made this forget that they were delivered. */
    private final TreeSet<Long> doneAhead = new TreeSet<>();

    private long next;
    private long missed;
    private long ackWaitMs;

    private record Out(int attempts, long dueNs) {}

    AckTracker(String filter, long next) {
        this.filter = filter;
        this.next = next;
    }

    /** Members that outlived the store get a whole wait to answer. */
    static AckTracker decode(byte[] state, long nowNs) {
        try {
            var in = new DataInputStream(new ByteArrayInputStream(state));
            var acks = new AckTracker(in.readUTF(), in.readLong());
            acks.missed = in.readLong();
            acks.ackWaitMs = in.readLong();
            for (int count = in.readInt(); count > 0; count--) {
                acks.out.put(
                        in.readLong(), new Out(in.readInt(), nowNs + TimeUnit.MILLISECONDS.toNanos(acks.ackWaitMs)));
            }
            for (int count = in.readInt(); count > 0; count--) {
                acks.doneAhead.add(in.readLong());
            }
            acks.id = in.available() > 0 ? in.readLong() : 0;
            return acks;
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    byte[] encode() {
        var bytes = new ByteArrayOutputStream();
        try (var data = new DataOutputStream(bytes)) {
            data.writeUTF(filter);
            data.writeLong(next);
            data.writeLong(missed);
            data.writeLong(ackWaitMs);
            data.writeInt(out.size());
            for (Map.Entry<Long, Out> each : out.entrySet()) {
                data.writeLong(each.getKey());
                data.writeInt(each.getValue().attempts);
            }
            data.writeInt(doneAhead.size());
            for (long sequence : doneAhead) {
                data.writeLong(sequence);
            }
            data.writeLong(id);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        return bytes.toByteArray();
    }

    long id() {
        return id;
    }

    Progress progress() {
        return new Progress(next, List.copyOf(out.keySet()));
    }

    /** For a new consumer, from a backup. What was out is due at once. */
    void resume(Progress progress, long nowNs) {
        next = progress.next();
        progress.unacknowledged().stream().limit(MAX_OUT).forEach(sequence -> out.put(sequence, new Out(0, nowNs)));
    }

    /** The first message that has never been delivered. */
    long next() {
        return next;
    }

    long position() {
        return out.isEmpty() ? next : out.firstKey();
    }

    boolean isFull() {
        return out.size() >= MAX_OUT;
    }

    ConsumerInfo info(String name, long streamNext) {
        return new ConsumerInfo(
                name,
                filter,
                position(),
                Math.max(0, streamNext - next) + out.size() - doneAhead.size(),
                out.size(),
                missed);
    }

    List<Long> due(long nowNs, int limit) {
        return out.entrySet().stream()
                .filter(each -> nowNs - each.getValue().dueNs >= 0)
                .limit(limit)
                .map(Map.Entry::getKey)
                .toList();
    }

    long untilNextDueNs(long nowNs) {
        return out.values().stream().mapToLong(each -> each.dueNs - nowNs).min().orElse(Long.MAX_VALUE);
    }

    /** Returns which attempt this is, or zero if the message is done with. */
    int deliver(long sequence, long waitMs, long nowNs) {
        boolean isDone = doneAhead.contains(sequence);
        passTo(sequence + 1);
        if (isDone) {
            return 0;
        }
        ackWaitMs = waitMs;
        Out before = out.get(sequence);
        int attempt = before == null ? 1 : (int) Math.min(Integer.MAX_VALUE, before.attempts + 1L);
        out.put(sequence, new Out(attempt, nowNs + TimeUnit.MILLISECONDS.toNanos(waitMs)));
        return attempt;
    }

    void passTo(long sequence) {
        next = Math.max(next, sequence);
        while (!doneAhead.isEmpty() && doneAhead.first() < next) {
            doneAhead.pollFirst();
        }
    }

    /** Gives up the messages in this range, which are no longer there. */
    void miss(long from, long until) {
        Map<Long, Out> gone = out.subMap(from, until);
        missed += gone.size() + Math.max(0, until - next);
        gone.clear();
        passTo(until);
    }

    void judge(Verdict verdict, long sequence, long dueNs) {
        Out before = out.get(sequence);
        if (verdict == Verdict.ACK) {
            out.remove(sequence);
            if (sequence >= next && doneAhead.size() < MAX_OUT) {
                doneAhead.add(sequence);
            }
        } else if (before != null) {
            out.put(
                    sequence,
                    new Out(verdict == Verdict.RETURN ? Math.max(0, before.attempts - 1) : before.attempts, dueNs));
        }
    }
}
