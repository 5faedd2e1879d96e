package dev.weft.protocol.stream;

import static java.nio.charset.StandardCharsets.UTF_8;

/**
 * The settings that a stream gets only through JetStream's API. All else leaves them as they are. A limit of zero is none.
 *
 * @param isSealed whether it takes no more messages
 * @param refusesWhenSubjectFull whether the limit for each subject refuses new messages, rather than drop old ones
 * @param deniesTtl whether JetStream's clients may not give a message a time to live
 * @param isSilent whether those get no answer to a publish
 * @param notes what the gateway keeps here, and the store does not read
 */
public record StreamRules(
        boolean isSealed,
        boolean deniesDelete,
        boolean deniesPurge,
        RollUps rollUps,
        boolean refusesWhenSubjectFull,
        int maxMessageBytes,
        int maxConsumers,
        boolean deniesTtl,
        boolean deniesDirectGet,
        boolean isSilent,
        String notes) {
    public static final StreamRules NONE =
            new StreamRules(false, false, false, RollUps.OF_LIMITED_SUBJECTS, false, 0, 0, false, false, false, "");

    private static final int MAX_NOTES_BYTES = 8 * 1024;

    /** Which messages a new one may replace. */
    public enum RollUps {
        /** Those of its subject, if the stream has a limit for each subject. */
        OF_LIMITED_SUBJECTS,
        NONE,
        ANY
    }

    public StreamRules {
        requireNotes(notes);
    }

    static void requireNotes(String notes) {
        if (notes.getBytes(UTF_8).length > MAX_NOTES_BYTES) {
            throw new IllegalArgumentException(
                    "The description and the metadata take over " + MAX_NOTES_BYTES + " bytes. Shorten them.");
        }
    }
}
