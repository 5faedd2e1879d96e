package dev.weft.nats.wire;

/** A client has done something for which its connection is closed. The message is for the broker's log. */
public final class Violation extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Failure failure;

    public Violation(Failure failure, String detail) {
        super(detail, null, false, false);
        this.failure = failure;
    }

    public Failure failure() {
        return failure;
    }
}
