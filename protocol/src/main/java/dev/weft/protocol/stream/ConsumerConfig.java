package dev.weft.protocol.stream;

import java.util.List;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;

/**
 * The settings of a consumer that was declared, as JetStream's are. One that a member has made by joining has the {@link #DEFAULT}. A limit of zero is none.
 *
 * @param ackWaitNs zero for that of its members
 * @param backoffNs in place of that, the wait after each attempt. The last stands for all later ones
 * @param maxIdleNs it is removed when nobody has used it for so long
 * @param isEphemeral whether any reader of the stream may change and remove it
 * @param isUnsynced whether a power cut may take it back by a second
 * @param notes what the gateway keeps here, and the store does not read
 */
public record ConsumerConfig(
        Start start,
        Acks acks,
        long ackWaitNs,
        List<Long> backoffNs,
        int maxAttempts,
        int maxUnacknowledged,
        long maxIdleNs,
        boolean isEphemeral,
        boolean isUnsynced,
        boolean headersOnly,
        PullLimits pulls,
        Push push,
        String notes) {
    public static final ConsumerConfig DEFAULT = startingAt(new Start(Start.Origin.START, 0));

    public static final long DEFAULT_ACK_WAIT_NS = TimeUnit.SECONDS.toNanos(30);

    private static final int MAX_BACKOFFS = 256;

    /** What an acknowledgement stands for. */
    public enum Acks {
        EACH,
        /** Its message, and all earlier ones. */
        ALL,
        /** A message is done with once it is sent. */
        NONE
    }

    /** How many {@linkplain UseRequest.Pull pulls} may be open, and what each may ask for. */
    public record PullLimits(int maxOpen, int maxCount, long maxBytes, long maxWaitNs) {}

    /**
     * Whom its messages are pushed to: those who subscribe to this subject, in this queue group or in none.
     *
     * @param hasFlowControl whether they say when they are ready for more
     */
    public record Push(String subject, String group, long heartbeatNs, boolean hasFlowControl) {
        public static final Push NONE = new Push("", "", 0, false);
    }

    public ConsumerConfig {
        StreamRules.requireNotes(notes);
        backoffNs = List.copyOf(backoffNs);
        if (backoffNs.size() > MAX_BACKOFFS) {
            throw new IllegalArgumentException("The backoff has over " + MAX_BACKOFFS
                    + " times. The last stands for all later ones, so leave some out.");
        }
    }

    /** With the defaults for the rest. */
    public static ConsumerConfig startingAt(Start start) {
        return new ConsumerConfig(
                start,
                Acks.EACH,
                0,
                List.of(),
                0,
                0,
                0,
                false,
                false,
                false,
                new PullLimits(0, 0, 0, 0),
                Push.NONE,
                "");
    }

    /** Whether its state is worth a sync. */
    public boolean isSynced() {
        return !isEphemeral && !isUnsynced;
    }

    public boolean isPush() {
        return !push.subject.isEmpty();
    }

    /** How long this attempt has, or zero for as long as its members say. */
    public long ackWaitNs(int attempt) {
        return backoffNs.isEmpty() ? ackWaitNs : backoffNs.get(Math.max(0, Math.min(backoffNs.size(), attempt) - 1));
    }

    /** The name of a setting that a consumer keeps for good, and in which the other differs. */
    public Optional<String> fixedDifference(ConsumerConfig other) {
        return Stream.of(
                        start.origin() == other.start.origin() ? "" : "deliver policy",
                        start.value() == other.start.value()
                                ? ""
                                : start.origin() == Start.Origin.TIME ? "start time" : "start sequence",
                        acks == other.acks ? "" : "ack policy",
                        isEphemeral || !other.isEphemeral ? "" : "durable name",
                        isPush() == other.isPush() ? "" : "push or pull mode",
                        push.heartbeatNs == other.push.heartbeatNs ? "" : "heart beats",
                        push.hasFlowControl == other.push.hasFlowControl ? "" : "flow control",
                        pulls.maxOpen == 0 || pulls.maxOpen == other.pulls.maxOpen ? "" : "max waiting")
                .filter(name -> !name.isEmpty())
                .findFirst();
    }
}
