package dev.weft.cli.stream;

import dev.weft.cli.Notices;
import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.StreamSpec.Retention;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * What {@code weft stream apply} does to one stream.
 *
 * @param before null if it is new
 */
record Change(Declaration wanted, @Nullable StreamInfo before) {

    static Change of(Declaration wanted, Streams streams) {
        return new Change(
                wanted,
                streams.info(wanted.spec().name())
                        .onErrorComplete(error -> error instanceof WeftException e && e.reason() == Reason.NO_STREAM)
                        .block());
    }

    StreamSpec spec() {
        return wanted.spec();
    }

    boolean changesSettings() {
        return before == null || !before.spec().equals(spec());
    }

    /** Whether a stream that exists is to have as many replicas as there should be storage brokers, and has not. */
    boolean needsOtherReplicas() {
        return before != null
                && spec().replicas() > 1
                && spec().replicas() != before.spec().replicas();
    }

    /** Its new retention may keep only what they want, or need them to be apart. */
    boolean takesConsumersFirst() {
        return before != null
                && spec().retention() != Retention.LIMITS
                && spec().retention() != before.spec().retention();
    }

    List<ConsumerInfo> liveConsumers() {
        return before == null ? List.of() : before.consumers();
    }

    Optional<ConsumerInfo> live(Consume consumer) {
        return liveConsumers().stream()
                .filter(each -> each.name().equals(consumer.name()))
                .findAny();
    }

    /** Those that are to be made or changed, each with the filter that it is to have. */
    List<Consume> consumers() {
        List<Consume> changed = new ArrayList<>();
        for (Declaration.Consumer each : wanted.consumers()) {
            Consume options = each.options();
            ConsumerInfo old = live(options).orElse(null);
            if (old == null
                    || (each.hasFilter() && !old.filter().equals(options.read().filter()))) {
                changed.add(options);
            } else if (options.isByKey() && !old.byKey()) {
                changed.add(options.read(options.read().filter(old.filter())));
            }
        }
        return changed;
    }

    void apply(Streams streams) {
        if (takesConsumersFirst()) {
            applyConsumers(streams);
            applySettings(streams);
        } else {
            applySettings(streams);
            applyConsumers(streams);
        }
    }

    private void applySettings(Streams streams) {
        String name = spec().name();
        if (before == null) {
            streams.add(spec()).block();
            Notices.print("Made the stream " + name + ".");
        } else if (changesSettings()) {
            (wanted.allowsDrop() ? streams.edit(name, _ -> spec()) : streams.declare(spec())).block();
            Notices.print("Changed the stream " + name + ".");
        } else {
            Notices.print("The stream " + name + " has these settings already.");
        }
    }

    private void applyConsumers(Streams streams) {
        for (Consume each : consumers()) {
            streams.declareConsumer(spec().name(), each).block();
            Notices.print((live(each).isEmpty() ? "Made the " : "Changed the ") + titleOf(each) + ".");
            live(each)
                    .filter(old -> old.members() > 0
                            && !old.filter().equals(each.read().filter()))
                    .ifPresent(old -> Notices.print("Its members have the filter " + Text.quoted(old.filter())
                            + ", and get nothing until they have the new one."));
        }
        wanted.consumers().stream()
                .map(Declaration.Consumer::options)
                .filter(each -> !each.isByKey()
                        && live(each).filter(ConsumerInfo::byKey).isPresent())
                .forEach(each -> Notices.print(
                        "The " + titleOf(each) + " keeps its order by key, which lasts until it is removed."));
    }

    private String titleOf(Consume consumer) {
        return "consumer " + consumer.name() + " of the stream " + spec().name();
    }
}
