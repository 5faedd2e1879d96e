package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Batches;
import dev.weft.client.stream.KeptMessage;
import dev.weft.client.stream.Publish;
import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.StreamSubjects;
import java.util.ArrayList;
import java.util.Collections;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import reactor.core.publisher.Flux;
import reactor.core.publisher.Mono;

/** Sends batches whose numbers are the caller's, outside any {@link Series}. */
record KeptBatches(Producer producer, Tracer tracer) implements Batches {
    /** These say that a batch was not stored, and would not be if it were sent again now. */
    private static final Set<Reason> REFUSALS =
            EnumSet.of(Reason.NO_STREAM, Reason.DENIED, Reason.TOO_LARGE, Reason.BAD_SUBJECT, Reason.BAD_PAYLOAD);

    private static final class Outcomes implements Producer.Listener {
        final List<Optional<WeftException>> all = new ArrayList<>();

        @Override
        public void onStored(long sequence) {
            all.add(Optional.empty());
        }

        @Override
        public void onFailed(Throwable error) {
            all.add(Optional.of((WeftException) error));
        }

        @Override
        public void signal() {}

        @Override
        public boolean hasGivenUp() {
            return false;
        }
    }

    @Override
    public Mono<Void> prepare(String subject, Payload payload, Function<KeptMessage, Mono<Void>> keeper) {
        return Flux.from(tracer.send(
                        subject,
                        trace -> Mono.defer(() -> {
                            Payload traced = trace.apply(payload);
                            producer.routeOf(subject);
                            producer.prepare(traced, Publish.defaults());
                            return keeper.apply(KeptMessage.of(subject, traced)).then(Mono.empty());
                        })))
                .then();
    }

    @Override
    public long streamOf(String subject) {
        try {
            return producer.routeOf(subject).stream;
        } catch (WeftException noStreamCouldHaveIt) {
            return 0;
        }
    }

    @Override
    public Mono<List<Optional<WeftException>>> store(long id, long number, List<KeptMessage> messages) {
        return Mono.defer(() -> send(id, number, messages))
                .onErrorResume(Calls::isOutdated, late -> Mono.empty())
                .onErrorResume(
                        WeftException.class,
                        error -> isRefusal(error)
                                ? Mono.just(Collections.nCopies(messages.size(), Optional.of(error)))
                                : Mono.error(error));
    }

    private Mono<List<Optional<WeftException>>> send(long id, long number, List<KeptMessage> messages) {
        var outcomes = new Outcomes();
        Producer.Route route = producer.routeOf(messages.get(0).subject());
        var entries = new ArrayList<Producer.Entry>();
        int length = PutBatch.HEADER_LENGTH;
        for (KeptMessage message : messages) {
            var entry = new Producer.Entry(
                    producer.routeOf(message.subject()),
                    producer.prepare(message.payload(), Publish.defaults()),
                    outcomes,
                    0);
            entries.add(entry);
            length += entry.item().size() + (entry.route().equals(route) ? 0 : entry.route().bytes.length);
        }
        int most = producer.calls.weft.maxMessageBytes();
        if (entries.size() > 1 && length > most) {
            throw new WeftException(
                    Reason.TOO_LARGE, "A batch is over this broker's max-message. Give all brokers the same.");
        }
        var batch = new Batch(number, route, entries, length);
        Payload request = batch.encode(id, 0, most);
        return producer.calls
                .ask(
                        batch.target(),
                        StreamSubjects.PUT + route.subject,
                        entries.size() > 1 ? request.withHeader(PutBatch.IN_ORDER, "") : request)
                .map(reply -> {
                    batch.results = reply.payload();
                    batch.tell();
                    return outcomes.all;
                });
    }

    /** That no store answers at all says nothing of what one did before this client began. */
    private boolean isRefusal(WeftException error) {
        return REFUSALS.contains(error.reason())
                && (error.reason() != Reason.NO_STREAM || producer.calls.hasMetStore());
    }
}
