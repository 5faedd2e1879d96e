package dev.weft.spring.internal.transaction;

import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.proxy.Publication;
import dev.weft.client.stream.Ids;
import dev.weft.client.stream.KeptMessage;
import dev.weft.client.stream.Streams;
import java.util.ArrayList;
import java.util.List;
import java.util.Queue;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import org.apache.commons.logging.LogFactory;
import org.springframework.transaction.support.TransactionSynchronization;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** The publications of one transaction, in memory until its end. */
final class Held {
    /** What keeping one costs, besides its bytes. */
    private static final int OVERHEAD = 256;

    private final List<Entry> entries = new ArrayList<>();
    private final Queue<WeftException> unreported = new ConcurrentLinkedQueue<>();

    /** The bytes are those of this one and all before it. */
    private record Entry(Publication publication, long totalBytes) {}

    /** Throws what is known to be wrong with it, while the transaction can still roll back. */
    synchronized void add(Publication publication, long maxBytes) {
        KeptMessage copy = KeptMessage.of(publication.subject(), publication.payload());
        int most = publication.weft().maxMessageBytes();
        if (copy.body().length > most) {
            throw new WeftException(
                    Reason.TOO_LARGE,
                    "The payload has " + copy.body().length + " bytes, and may have " + most
                            + ". Split it, or raise the broker's max-message.");
        }
        String id = publication.isDurable() ? publication.payload().headers().get(Streams.ID) : null;
        WeftException badId = id == null ? null : Ids.refusalOf(id);
        if (badId != null) {
            throw badId;
        }
        long total = (entries.isEmpty() ? 0 : entries.get(entries.size() - 1).totalBytes)
                + copy.body().length
                + copy.headers().length
                + OVERHEAD;
        if (total > maxBytes) {
            throw new WeftException(
                    Reason.HELD,
                    "The messages of this transaction would take over " + maxBytes
                            + " bytes. Commit more often, or raise weft.memory-budget.");
        }
        entries.add(new Entry(publication.with(copy.payload()), total));
    }

    synchronized int size() {
        return entries.size();
    }

    synchronized void keepFirst(int count) {
        entries.subList(Math.min(count, entries.size()), entries.size()).clear();
    }

    /** One after the other, which keeps their order across subjects. It goes on after a refusal, but does not wait out one timeout after another. Failures are left for {@link #report}. */
    Mono<Void> send() {
        return Mono.defer(() -> {
            List<Publication> all = take();
            var sent = new AtomicInteger();
            var failures = new CopyOnWriteArrayList<WeftException>();
            return Flux.fromIterable(all)
                    .concatMap(publication -> publication
                            .send()
                            .doOnSuccess(sequence -> sent.incrementAndGet())
                            .doOnError(WeftException.class, failures::add)
                            .onErrorComplete(Held::concernsOneMessage))
                    .onErrorComplete(WeftException.class)
                    .then(Mono.fromRunnable(() -> {
                        if (!failures.isEmpty()) {
                            unreported.add(unsent(all.size() - sent.get(), all.size(), failures.get(0)));
                        }
                    }));
        });
    }

    /** Fails, once, if messages could not be sent. */
    Mono<Void> report() {
        return Mono.defer(() -> {
            WeftException first = unreported.poll();
            if (first == null) {
                return Mono.empty();
            }
            unreported.forEach(first::addSuppressed);
            unreported.clear();
            return Mono.error(first);
        });
    }

    /** The cause's own remedy may be to try again, which would do the transaction's work twice. */
    private static WeftException unsent(int count, int of, WeftException cause) {
        return new WeftException(
                cause.reason(),
                "The transaction has committed, but " + count + " of its " + of + " messages are not known to be sent ("
                        + cause.reason()
                        + "). Do not repeat the transaction. To have such messages kept until they can be sent, use durable = true and weft.outbox.enabled.",
                cause);
    }

    /** Sends those that came, or were passed over, after the commit. The status is a {@link TransactionSynchronization}'s. */
    Mono<Void> end(int status) {
        if (status == TransactionSynchronization.STATUS_COMMITTED) {
            return send().then(report());
        }
        int dropped = take().size();
        if (dropped > 0 && status == TransactionSynchronization.STATUS_UNKNOWN) {
            LogFactory.getLog(Weft.class)
                    .error(
                            "It is not known whether a transaction has committed, so its " + dropped
                                    + " messages are not sent. To have the database decide, use durable = true and weft.outbox.enabled.");
        }
        return Mono.empty();
    }

    private synchronized List<Publication> take() {
        List<Publication> all = entries.stream().map(Entry::publication).toList();
        entries.clear();
        return all;
    }

    private static boolean concernsOneMessage(Throwable error) {
        return error instanceof WeftException weft && weft.reason() != Reason.TIMEOUT && weft.reason() != Reason.HELD;
    }
}
