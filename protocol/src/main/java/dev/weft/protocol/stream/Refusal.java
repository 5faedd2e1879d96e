package dev.weft.protocol.stream;

/** Why a store has not done what it was asked. The message is for people: the cause, and then the remedy. */
public final class Refusal extends RuntimeException {
    /** The header of a reply that has a code, and then the message as its payload. */
    public static final String HEADER = "error";

    private static final long serialVersionUID = 1L;

    private final Code code;

    /** The SDK has a reason of each name. */
    public enum Code {
        /** Ask again. */
        RESPONDER_LOST,
        RESPONDER_FAILED,
        NO_STREAM,
        CONFLICT,
        STORAGE,
        LIMIT,
        BAD_SUBJECT,
        BAD_PAYLOAD,
        TIMEOUT
    }

    public Refusal(Code code, String message) {
        super(message, null, false, false);
        this.code = code;
    }

    /** After this one the client asks again. */
    public static Refusal notNow(String why) {
        return new Refusal(Code.RESPONDER_LOST, why + " Ask again.");
    }

    public Code code() {
        return code;
    }

    public String text() {
        return String.valueOf(getMessage());
    }
}
