package dev.weft.cli.stream;

import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StoredMessage;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.StreamSpec.Retention;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Filters;
import java.time.Instant;
import java.util.Optional;
import reactor.core.publisher.Flux;

/** Tells whether a change would lose messages. Where only a search of the whole stream could tell, it takes it that it would. */
final class Losses {
    private Losses() {}

    /** A sentence about the first that it finds. */
    static Optional<String> of(Change change, Streams streams) {
        StreamInfo before = change.before();
        if (before == null) {
            return Optional.empty();
        }
        return change.consumers().stream()
                .flatMap(each -> change.live(each).flatMap(old -> byFilter(old, each)).stream())
                .findFirst()
                .or(() -> change.changesSettings() ? bySettings(change, before, streams) : Optional.empty());
    }

    private static Optional<String> byFilter(ConsumerInfo old, Consume wanted) {
        return old.lag() == 0 || covers(wanted, old.filter())
                ? Optional.empty()
                : Optional.of("The consumer %s has %d messages waiting for %s, which it could skip with another filter."
                        .formatted(old.name(), old.lag(), Text.quoted(old.filter())));
    }

    private static Optional<String> bySettings(Change change, StreamInfo before, Streams streams) {
        StreamSpec spec = change.spec();
        StreamSpec old = before.spec();
        if (!spec.refusesWhenFull() && isOver(before.messages(), spec.maxMessages())) {
            return Optional.of("It would drop messages, since it has " + before.messages() + ".");
        } else if (!spec.refusesWhenFull()
                && (old.refusesWhenFull() || isLower(spec.maxBytes(), old.maxBytes()))
                && before.messages() > 0
                && isOver(before.bytes(), spec.maxBytes())) {
            return Optional.of("It could drop messages, since it has " + before.bytes() + " bytes.");
        } else if (isLower(spec.maxPerSubject(), old.maxPerSubject())
                && isOver(before.messages(), spec.maxPerSubject())) {
            return Optional.of("It could drop messages, since it is to keep fewer of each subject.");
        } else if (isLower(spec.maxAge().toMillis(), old.maxAge().toMillis()) && hasOlder(spec, streams)) {
            return Optional.of("It would drop messages, since some are older than its max-age.");
        } else if (spec.retention() == Retention.INTEREST
                && old.retention() != Retention.INTEREST
                && !isAllWanted(change, before)) {
            return Optional.of("It could drop messages, since no one consumer is waiting for them all.");
        }
        return Optional.empty();
    }

    private static boolean hasOlder(StreamSpec spec, Streams streams) {
        Flux<StoredMessage> all =
                streams.read(spec.name(), Read.fromStart().untilEnd().onGap(_ -> {}));
        return all.next()
                .filter(first -> first.time().isBefore(Instant.now().minus(spec.maxAge())))
                .blockOptional()
                .isPresent();
    }

    private static boolean isAllWanted(Change change, StreamInfo before) {
        return before.messages() == 0
                || before.consumers().stream().anyMatch(each -> each.lag() >= before.messages())
                || change.consumers().stream()
                        .filter(each ->
                                change.live(each).isEmpty() && each.read().origin() == Read.Origin.START)
                        .anyMatch(
                                each -> before.spec().subjects().stream().allMatch(subjects -> covers(each, subjects)));
    }

    private static boolean covers(Consume consumer, String filter) {
        byte[] own = Subjects.requirePattern(consumer.read().filter());
        return Filters.patternsOf(filter).stream().allMatch(pattern -> Subjects.covers(own, pattern));
    }

    /** A limit of zero is none. */
    private static boolean isOver(long amount, long limit) {
        return limit > 0 && amount > limit;
    }

    private static boolean isLower(long limit, long former) {
        return limit > 0 && (former == 0 || former > limit);
    }
}
