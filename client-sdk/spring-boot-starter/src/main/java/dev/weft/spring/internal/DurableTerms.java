package dev.weft.spring.internal;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamInfo;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.spring.WeftListener;
import java.time.Duration;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.DurationStyle;

/** The attributes of a {@link WeftListener} that takes a stream's messages, resolved and checked. The batch is 0 if it takes no lists. */
record DurableTerms(String stream, Consume options, int batch) {
    private static final int MAX_BATCH = 8192;
    private static final int DEFAULT_ATTEMPTS = 5;

    /** Null if the listener is not durable. */
    static @Nullable DurableTerms of(
            WeftListener annotation, String pattern, Signature signature, UnaryOperator<String> resolve) {
        String stream = resolve.apply(annotation.stream());
        String consumer = resolve.apply(annotation.consumer());
        String all = annotation.stream()
                + annotation.consumer()
                + annotation.backoff()
                + annotation.maxBackoff()
                + annotation.deadLetter()
                + annotation.attempts()
                + annotation.ackWait()
                + annotation.batch();
        if (all.isEmpty()) {
            return null;
        }
        if (stream.isEmpty() || consumer.isEmpty()) {
            throw new IllegalArgumentException(
                    "It has an attribute of durable listeners. Give it both a stream and a consumer.");
        }
        if (!annotation.group().isEmpty() || annotation.broadcast()) {
            throw new IllegalArgumentException("A consumer shares its messages already. Remove group and broadcast.");
        }
        if (signature.replies() || signature.takesFlux()) {
            throw new IllegalArgumentException(
                    "A stream's message is acknowledged when its call succeeds. Take one message"
                            + " at a time, or a batch, and return void or Mono<Void>.");
        }
        Consume.named(stream); // Streams and consumers have one rule for names.
        Consume options = timed(Consume.named(consumer).read(Read.fromStart().filter(pattern)), annotation, resolve);
        options = limited(options, resolve.apply(annotation.deadLetter()), resolve.apply(annotation.attempts()));
        return new DurableTerms(
                stream, annotation.byKey() ? options.byKey() : options, batch(resolve.apply(annotation.batch())));
    }

    /** Throws if the listener would get nothing from this stream, or would get its own dead letters. */
    void requireFitting(StreamInfo info) {
        String filter = options.read().filter();
        String deadLetter = options.deadLetter();
        if (!info.spec().overlaps(filter)) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The stream " + stream + " captures nothing that matches " + Text.quoted(filter)
                            + ". Correct one of the two.");
        }
        if (deadLetter != null
                && info.spec().overlaps(deadLetter)
                && Subjects.matches(Subjects.requirePattern(filter), Subjects.requireSubject(deadLetter))) {
            throw new WeftException(
                    Reason.CONFLICT,
                    "The listener would get its own dead letters. Choose a subject other than "
                            + Text.quoted(deadLetter) + ".");
        }
        // The broker would refuse this too, but only after the listener has counted as active.
        for (ConsumerInfo other : info.consumers()) {
            if (other.name().equals(options.name()) && !other.filter().equals(filter)) {
                throw new WeftException(
                        Reason.CONFLICT,
                        "The consumer " + other.name() + " has the filter " + Text.quoted(other.filter())
                                + ". Use that pattern, choose another name, or remove the consumer.");
            }
        }
    }

    private static int batch(String text) {
        int size = text.strip().matches("[0-9]{1,9}") ? Integer.parseInt(text.strip()) : 0;
        if (!text.isEmpty() && (size < 1 || size > MAX_BATCH)) {
            throw new IllegalArgumentException(
                    "Its batch is " + Text.quoted(text) + ". Make it a number from 1 to " + MAX_BATCH + ".");
        }
        return size;
    }

    private static Consume timed(Consume options, WeftListener annotation, UnaryOperator<String> resolve) {
        Duration first = time("backoff", resolve.apply(annotation.backoff()), options.firstBackoff());
        Duration longest = time(
                "maxBackoff",
                resolve.apply(annotation.maxBackoff()),
                first.compareTo(options.longestBackoff()) > 0 ? first : options.longestBackoff());
        Duration ackWait = time("ackWait", resolve.apply(annotation.ackWait()), options.ackWait());
        if (ackWait.compareTo(Duration.ofSeconds(1)) < 0) {
            throw new IllegalArgumentException("Its ackWait is under a second. Make it 1s or more.");
        }
        return options.backoff(first, longest).ackWait(ackWait);
    }

    private static Duration time(String attribute, String text, Duration otherwise) {
        try {
            return text.isEmpty() ? otherwise : DurationStyle.detectAndParse(text.strip());
        } catch (IllegalArgumentException e) {
            throw new IllegalArgumentException(
                    "Its " + attribute + " is " + Text.quoted(text) + ". Write a time like 500ms or 2m.", e);
        }
    }

    private static Consume limited(Consume options, String deadLetter, String attempts) {
        if (deadLetter.isEmpty() && !attempts.isEmpty()) {
            throw new IllegalArgumentException(
                    "A message would be lost after its last attempt. Give a deadLetter subject, or remove attempts.");
        }
        if (!attempts.isEmpty() && !attempts.strip().matches("[1-9][0-9]{0,8}")) {
            throw new IllegalArgumentException(
                    "Its attempts are " + Text.quoted(attempts) + ". Make them a number from 1 to 999999999.");
        }
        return deadLetter.isEmpty()
                ? options
                : options.deadLetter(
                        deadLetter, attempts.isEmpty() ? DEFAULT_ATTEMPTS : Integer.parseInt(attempts.strip()));
    }
}
