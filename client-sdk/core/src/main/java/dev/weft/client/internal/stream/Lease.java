package dev.weft.client.internal.stream;

import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.StoredMessage;
import dev.weft.protocol.stream.Verdict;
import java.time.Duration;
import java.util.List;
import reactor.core.publisher.Mono;

/** One attempt at a message. */
final class Lease implements Delivery {
    private static final int MAX_DOUBLINGS = 30;

    final long receivedNs;

    // Guarded by the verdicts.
    long heardNs;
    boolean isAnswered;

    private final Verdicts verdicts;
    private final StoredMessage stored;
    private final int attempt;

    Lease(Verdicts verdicts, StoredMessage stored, int attempt, long receivedNs) {
        this.verdicts = verdicts;
        this.stored = stored;
        this.attempt = attempt;
        this.receivedNs = receivedNs;
        heardNs = receivedNs;
    }

    /** For a delivery, or a list of them, that was on its way to a subscriber when that left. */
    static void onDiscarded(Object item) {
        if (item instanceof Lease lease) {
            lease.verdicts
                    .tell(lease, Verdict.RETURN, Duration.ZERO)
                    .onErrorComplete()
                    .subscribe();
        } else if (item instanceof List<?> leases) {
            leases.forEach(Lease::onDiscarded);
        }
    }

    @Override
    public StoredMessage stored() {
        return stored;
    }

    @Override
    public int attempt() {
        return attempt;
    }

    @Override
    public Mono<Void> ack() {
        return verdicts.tell(this, Verdict.ACK, Duration.ZERO);
    }

    @Override
    public Mono<Void> retry() {
        return retry("It failed.");
    }

    @Override
    public Mono<Void> retry(Throwable cause) {
        return retry(String.valueOf(cause));
    }

    @Override
    public Mono<Void> reject() {
        return bury("It was rejected.", attempt);
    }

    @Override
    public Mono<Void> reject(Throwable cause) {
        return bury(String.valueOf(cause), attempt);
    }

    @Override
    public Mono<Void> extend() {
        return hold().onErrorComplete(Verdicts.Superseded.class);
    }

    /** Only the attempt that holds the message makes a dead letter of it. */
    Mono<Void> bury(String cause, int attempts) {
        String subject = verdicts.options.deadLetter();
        return subject == null
                ? ack()
                : hold().then(Mono.defer(() -> DeadLetters.bury(verdicts, stored, subject, cause, attempts)))
                        .then(ack())
                        .onErrorComplete(Verdicts.Superseded.class);
    }

    private Mono<Void> retry(String cause) {
        Consume options = verdicts.options;
        if (attempt >= options.maxAttempts()) {
            return bury(cause, attempt);
        }
        Duration backoff = options.firstBackoff().multipliedBy(1L << Math.min(MAX_DOUBLINGS, attempt - 1));
        return verdicts.tell(
                this,
                Verdict.RETRY,
                backoff.compareTo(options.longestBackoff()) < 0 ? backoff : options.longestBackoff());
    }

    private Mono<Void> hold() {
        return verdicts.tell(this, Verdict.WORKING, Duration.ZERO);
    }
}
