package dev.weft.cli.stream;

import dev.weft.client.WeftException;
import dev.weft.client.WeftException.Reason;
import dev.weft.client.stream.Consume;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.StreamSpec.Retention;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.Text;
import dev.weft.protocol.stream.Filters;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * Finds what a store would refuse of a file's changes, before any is made. It takes them in the order in which they will be made, and throws
 * a {@link WeftException} as the store would.
 */
final class ChangeChecks {
    private final Streams streams;

    /** The mesh's streams by name, as they will be after the changes so far. */
    private @Nullable Map<String, StreamSpec> specs;

    private int replicas = 1;

    ChangeChecks(Streams streams) {
        this.streams = streams;
    }

    void require(Change change) {
        if (!change.changesSettings() && change.consumers().isEmpty()) {
            return;
        }
        requireRight(change);
        requireOneNumberOfReplicas(change);
        requireFreeSubjects(change.spec());
        requireFitForQueue(change);
        if (!change.wanted().allowsDrop()) {
            Losses.of(change, streams).ifPresent(loss -> {
                throw conflict(loss + " If you mean that, give the stream 'allow-drop: true'.");
            });
        }
    }

    /** No store makes a stream without subjects, but it first checks the right to the name, and the replicas of a new one. */
    private void requireRight(Change change) {
        streams.add(change.spec().withSubjects(List.of()))
                .onErrorComplete(error -> error instanceof WeftException e
                        && e.reason() == (change.before() == null ? Reason.BAD_SUBJECT : Reason.CONFLICT))
                .block();
    }

    private void requireOneNumberOfReplicas(Change change) {
        if (change.needsOtherReplicas()) {
            if (replicas > 1 && replicas != change.spec().replicas()) {
                throw conflict(
                        "Another is to have " + replicas + " replicas. Give both the number of storage brokers.");
            }
            replicas = change.spec().replicas();
        }
    }

    /** A client that may not list the streams has only those of its file compared. */
    private void requireFreeSubjects(StreamSpec spec) {
        if (specs == null) {
            specs = new HashMap<>(streams.list()
                    .onErrorComplete(error -> error instanceof WeftException e && e.reason() == Reason.DENIED)
                    .collectMap(info -> info.spec().name(), StreamInfo::spec)
                    .blockOptional()
                    .orElseThrow());
        }
        specs.put(spec.name(), spec);
        for (StreamSpec other : specs.values()) {
            if (!other.name().equals(spec.name()) && spec.subjects().stream().anyMatch(other::overlaps)) {
                throw conflict("The stream " + other.name() + " captures some of these subjects: "
                        + Text.quoted(String.join(" ", other.subjects()))
                        + ". Choose others, or first take them from it.");
            }
        }
    }

    private static void requireFitForQueue(Change change) {
        StreamInfo before = change.before();
        boolean willBeQueue = change.spec().retention() == Retention.WORK_QUEUE;
        boolean isQueueMeanwhile = (before != null && change.takesConsumersFirst())
                ? before.spec().retention() == Retention.WORK_QUEUE
                : willBeQueue;
        Map<String, String> filters = new HashMap<>();
        change.liveConsumers().forEach(each -> filters.put(each.name(), each.filter()));
        for (Consume each : change.consumers()) {
            filters.put(each.name(), each.read().filter());
            if (isQueueMeanwhile) {
                requireApart(each.name(), each.read().filter(), filters);
                if (change.live(each).isEmpty() && each.read().origin() != Read.Origin.START) {
                    throw conflict("A consumer of a work queue begins with its first message. Leave out the 'from' of "
                            + each.name() + ".");
                }
            }
        }
        if (willBeQueue && !isQueueMeanwhile) {
            filters.forEach((name, filter) -> requireApart(name, filter, filters));
        }
    }

    private static void requireApart(String name, String filter, Map<String, String> filters) {
        filters.forEach((other, its) -> {
            if (!other.equals(name) && Filters.overlap(filter, its)) {
                throw conflict("As a work queue, it cannot have the consumers " + name + " and " + other
                        + ", whose filters overlap. Change or remove one.");
            }
        });
    }

    private static WeftException conflict(String causeAndRemedy) {
        return new WeftException(Reason.CONFLICT, causeAndRemedy);
    }
}
