package dev.weft.system.services;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Subscribe;
import dev.weft.client.Weft;
import java.util.concurrent.atomic.AtomicLong;

/**
 * The roles that receive the {@link Stamp}s of one source. The service fails if a number repeats, goes back, or is skipped
 * anywhere but right after a gap. Beside its count it keeps {@code .sent}, the time at which the latest was sent, and
 * {@code .slowest}, the longest that one took.
 */
final class Sequence {
    private static final int STREAM_DEMAND = 32;

    private final Service service;
    private final String subject;
    private final String name;
    private final AtomicLong count;
    private final AtomicLong sentNs;
    private final AtomicLong slowestNs;
    private long due;
    private boolean afterGap;

    Sequence(Service service, String role, String subject) {
        this.service = service;
        this.subject = subject;
        name = role + ":" + subject;
        count = service.count(name);
        sentNs = service.count(name + ".sent");
        slowestNs = service.count(name + ".slowest");
    }

    /** A gap fails the service. */
    void subscribe(Weft weft) {
        take(weft.subscribe(subject));
    }

    /** A gap is noted, like {@code gap in orders}. */
    void follow(Weft weft) {
        take(weft.subscribe(subject, Subscribe.defaults().onGap(gap -> {
            afterGap = true;
            service.note("gap in " + subject + " " + gap.getMessage());
        })));
    }

    /** Requests a stream, and renews its demand all along. Notes {@code end of} it. */
    void read(Weft weft) {
        weft.requestStream(subject, new byte[0])
                .limitRate(STREAM_DEMAND)
                .subscribe(this::check, service::fail, () -> service.note("end of " + subject));
    }

    private void take(Messages messages) {
        messages.subscribe(this::check, service::fail);
        messages.active().block();
    }

    private void check(Message message) {
        Stamp stamp = Stamp.of(message);
        if (stamp.number() < due || (stamp.number() > due && !afterGap)) {
            service.fail(new IllegalStateException(name + " got " + stamp.number() + " where " + due + " was due"));
        }
        due = stamp.number() + 1;
        afterGap = false;
        slowestNs.accumulateAndGet(System.nanoTime() - stamp.sentNs(), Math::max);
        sentNs.set(stamp.sentNs());
        count.incrementAndGet();
    }
}
