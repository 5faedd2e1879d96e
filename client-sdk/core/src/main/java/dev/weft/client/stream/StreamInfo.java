package dev.weft.client.stream;

import java.util.List;

/**
 * A stream at one moment.
 *
 * @param broker the one that serves it
 * @param firstSequence of the oldest message that is kept; one more than the last if there is none
 * @param lastSequence of the newest message that there has been, or zero
 * @param bytes what the messages take on disk
 * @param gaps how often plain messages may have passed without being captured
 * @param trouble for people: what is wrong and what to do, or else empty
 * @param messages how many are kept. Deletions leave holes in the numbers
 * @param delayed how many more wait for their time, or have been driven again to one consumer
 * @param id tells it from an earlier or later stream of the same name
 */
public record StreamInfo(
        StreamSpec spec,
        String broker,
        long firstSequence,
        long lastSequence,
        long bytes,
        long gaps,
        List<ConsumerInfo> consumers,
        String trouble,
        long messages,
        long delayed,
        long id) {
    /** Of one that has no holes and no delayed messages. */
    public StreamInfo(
            StreamSpec spec,
            String broker,
            long firstSequence,
            long lastSequence,
            long bytes,
            long gaps,
            List<ConsumerInfo> consumers,
            String trouble) {
        this(
                spec,
                broker,
                firstSequence,
                lastSequence,
                bytes,
                gaps,
                consumers,
                trouble,
                lastSequence + 1 - firstSequence,
                0,
                0);
    }
}
