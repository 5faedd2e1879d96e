package dev.weft.client;

/** What happens when a subscriber is slower than its publishers. */
public enum Overflow {
    /** The publishers slow down, and nothing is lost. */
    HOLD,
    /** When the subscription's buffer is full, its oldest message is dropped. */
    DROP_OLDEST,
    /** Only the latest message of each subject waits. When the buffer is full, the subject that has waited longest is dropped. */
    LATEST,
    /** When the buffer is full, the subscription ends with the reason {@code OVERFLOW}. */
    FAIL
}
