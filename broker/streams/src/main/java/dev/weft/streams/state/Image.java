package dev.weft.streams.state;

import dev.weft.protocol.ProtocolException;
import dev.weft.protocol.Subjects;
import dev.weft.protocol.stream.Filters;
import dev.weft.protocol.stream.StreamSubjects;
import dev.weft.streams.log.SequenceSet;
import java.util.Arrays;
import java.util.List;
import java.util.stream.Stream;

/**
 * All of a stream that is the same on every replica, but for its settings and the bytes of its messages.
 *
 * @param idsFrom the ids of the messages before this one are forgotten
 * @param live the messages that readers see, as a {@link SequenceSet}
 * @param hidden those that wait for their time, or are for one consumer
 * @param gaps how often plain messages may have passed without being captured
 */
@SuppressWarnings("ArrayRecordComponent") // never compared
public record Image(
        long next,
        long droppedBefore,
        long idsFrom,
        long lastTimeMs,
        Timeline timeline,
        byte[] live,
        byte[] hidden,
        List<ConsumerState.Saved> consumers,
        List<Producers.Outcome> batches,
        long gaps) {
    public static final Image EMPTY = of(1, new SequenceSet(), List.of(), List.of());

    /** Of a stream whose oldest messages alone have ever been dropped. */
    public static Image of(
            long next, SequenceSet live, List<ConsumerState.Saved> consumers, List<Producers.Outcome> batches) {
        return new Image(
                next,
                Math.min(next, live.first()),
                0,
                0,
                Timeline.STRAIGHT,
                live.encode(),
                new byte[0],
                consumers,
                batches,
                0);
    }

    /** For a restore, where nobody is at work on a message or about to send one again. */
    public Image withoutClients() {
        return new Image(
                next,
                droppedBefore,
                idsFrom,
                lastTimeMs,
                timeline,
                live,
                hidden,
                consumers.stream().map(ConsumerState.Saved::withoutMembers).toList(),
                List.of(),
                gaps);
    }

    /** For one that a client has sent, before it is journalled. Throws a {@link ProtocolException} if it could not be applied. */
    public void requireSound(long leastNext) {
        SequenceSet seen = SequenceSet.decode(live);
        SequenceSet unseen = SequenceSet.decode(hidden);
        boolean isSound = next >= leastNext
                && next < Long.MAX_VALUE / 2
                && droppedBefore >= 1
                && droppedBefore <= next
                && Math.max(seen.last(), unseen.last()) < next
                && !seen.contains(0)
                && seen.common(unseen).isEmpty();
        for (ConsumerState.Saved consumer : consumers) {
            StreamSubjects.requireName(consumer.name());
            Filters.patternsOf(consumer.filter());
            if (consumer.config().isPush()) {
                Subjects.requireSubject(consumer.config().push().subject());
            }
            SequenceSet.decode(consumer.parked());
            SequenceSet.decode(consumer.abandoned());
            ConsumerState.Progress progress = consumer.progress();
            isSound &= consumer.id() != 0
                    && progress.next() > 0
                    && Arrays.stream(progress.sequences()).allMatch(sequence -> sequence > 0)
                    && Stream.of(progress.attempts(), progress.members(), progress.keys())
                            .allMatch(each -> each.length == progress.sequences().length);
        }
        if (!isSound) {
            throw new ProtocolException("the stream's state does not add up");
        }
    }
}
