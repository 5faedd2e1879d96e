package dev.weft.system.services;

import dev.weft.client.Payload;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Delivery;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.Streams;
import java.time.Duration;
import java.util.Arrays;
import java.util.BitSet;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Queue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentLinkedQueue;
import java.util.concurrent.CopyOnWriteArrayList;
import reactor.core.publisher.Flux;
import reactor.core.scheduler.Schedulers;

/**
 * Publishes to one stream, reads and consumes it, and ends the process at the first disagreement about what has which sequence
 * number. It counts {@code acknowledged}, {@code read} and {@code consumed}. Every source has had a message acknowledged that it
 * made at {@code stored.sent} or later.
 */
final class Books {
    private final Service service;

    private final List<Source> sources = new CopyOnWriteArrayList<>();
    private final BitSet consumed = new BitSet();
    private volatile boolean ending;

    /** Eight bytes a message, so that a soak does not take it for a leak. Zero where nothing is known. */
    private long[] bySequence = new long[1024];

    private volatile long highest;

    private final class Source {
        final int id = sources.size();
        final Queue<Long> madeNs = new ConcurrentLinkedQueue<>();
        final CompletableFuture<Boolean> ended = new CompletableFuture<>();
        volatile long acknowledgedMadeNs = Long.MIN_VALUE;
        int acknowledged;
        long lastSequence;

        Flux<Payload> payloads(Pace pace, boolean withIds) {
            return Flux.generate(() -> 0, (number, sink) -> {
                pace.awaitTurn();
                if (ending) {
                    sink.complete();
                } else {
                    madeNs.add(System.nanoTime());
                    Payload payload = Payload.of(new Entry(id, number).payload());
                    sink.next(withIds ? payload.withHeader(Streams.ID, id + ":" + number) : payload);
                }
                return number + 1;
            });
        }

        void onAcknowledged(long sequence) {
            require(sequence > lastSequence, sequence + " was acknowledged after " + lastSequence);
            lastSequence = sequence;
            witness("an acknowledgement", sequence, new Entry(id, acknowledged++));
            acknowledgedMadeNs = madeNs.remove();
            service.count("acknowledged").incrementAndGet();
            service.count("stored.sent")
                    .set(sources.stream()
                            .mapToLong(each -> each.acknowledgedMadeNs)
                            .min()
                            .orElseThrow());
        }
    }

    /** One pass through the stream from its start. */
    private final class Pass {
        final Map<Integer, Integer> counts = new HashMap<>();
        long last;

        void onMessage(StoredMessage stored) {
            Entry entry = Entry.of(stored.message().payload());
            require(stored.sequence() == ++last, "a reader got " + stored.sequence() + " in place of " + last);
            int due = counts.merge(entry.source(), 1, Integer::sum) - 1;
            require(entry.number() == due, entry + " is stored as " + last + ", where number " + due + " is due");
            witness("a reader", last, entry);
        }
    }

    Books(Service service) {
        this.service = service;
    }

    /** The way is {@code piped}, {@code piped-with-ids} or {@code singly}. */
    void store(Streams streams, String subject, String rate, String way) {
        var source = new Source();
        sources.add(source);
        Flux<Payload> payloads = source.payloads(new Pace(rate), way.equals("piped-with-ids"));
        Flux<Long> sequences = way.equals("singly")
                ? payloads.subscribeOn(Schedulers.boundedElastic()).concatMap(each -> streams.publish(subject, each))
                : streams.publishAll(subject, payloads);
        sequences.subscribe(source::onAcknowledged, service::fail, () -> source.ended.complete(true));
    }

    /** Publishes one text, which stays out of the books. */
    void put(Streams streams, String subject, String text) {
        streams.publish(subject, Payload.of(text))
                .subscribe(sequence -> service.count("acknowledged").incrementAndGet(), service::fail);
    }

    void trail(Streams streams, String stream) {
        streams.read(stream)
                .doOnNext(new Pass()::onMessage)
                .subscribe(stored -> service.count("read").incrementAndGet(), service::fail);
    }

    void consume(Streams streams, String stream, String consumer) {
        streams.consume(stream, Consume.named(consumer).ackWait(Duration.ofSeconds(1)))
                .doOnNext(delivery -> onDelivered(delivery.stored()))
                .flatMap(Delivery::ack, 1024)
                .subscribe(null, service::fail);
    }

    /** Reads the stream anew, which must have all that anyone has seen so far. */
    void audit(Streams streams, String stream) {
        long seen = highest;
        var pass = new Pass();
        streams.read(stream, Read.fromStart().untilEnd())
                .doOnNext(pass::onMessage)
                .blockLast();
        require(pass.last >= seen, "the stream ends at " + pass.last + ", and had " + seen);
        service.count("audited").set(pass.last);
    }

    /** Ends the sources, and waits for their last acknowledgements. */
    void settle() {
        ending = true;
        sources.forEach(source -> source.ended.join());
    }

    private synchronized void onDelivered(StoredMessage stored) {
        witness("a consumer", stored.sequence(), Entry.of(stored.message().payload()));
        int index = Math.toIntExact(stored.sequence());
        service.count(consumed.get(index) ? "redelivered" : "consumed").incrementAndGet();
        consumed.set(index);
    }

    private synchronized void witness(String who, long sequence, Entry entry) {
        int index = Math.toIntExact(sequence);
        if (index >= bySequence.length) {
            bySequence = Arrays.copyOf(bySequence, index + index / 4);
        }
        long known = bySequence[index];
        require(
                known == 0 || known == entry.packed(),
                who + " has " + entry + " as " + sequence + ", which was " + Entry.unpack(known));
        bySequence[index] = entry.packed();
        highest = Math.max(highest, sequence);
    }

    private static void require(boolean holds, String otherwise) {
        if (!holds) {
            throw new IllegalStateException(otherwise);
        }
    }
}
