package dev.weft.client;

import org.jspecify.annotations.Nullable;

/** Something the client could not do. The message is one line: the cause, and then the remedy. */
public final class WeftException extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final Reason reason;

    /** What went wrong, for programs. Later versions may add more. */
    public enum Reason {
        /** No broker took the connection. */
        CANNOT_CONNECT,
        /** A subject or pattern breaks the rules for names. */
        BAD_SUBJECT,
        /** A payload is over the broker's limit. */
        TOO_LARGE,
        /** The broker's permissions do not let this client do that. */
        DENIED,
        /** A codec cannot write the value, or read the message. */
        BAD_PAYLOAD,

        /** A message was held back for too long, or too many were waiting. It was not sent. */
        HELD,
        /** There are too many subscriptions, or open requests. */
        LIMIT,
        /** Messages may be missing, because a connection broke. */
        GAP,
        /** The subscription held publishers without progress for too long, and was ended. */
        STALLED,
        /** The subscription's buffer was full, and it had asked to fail then. */
        OVERFLOW,
        /** Nobody serves the request's subject. */
        NO_RESPONDERS,
        /** The request was not answered in time. It may have been carried out. */
        TIMEOUT,
        /** The responder answered with a {@link ReplyException}, or failed and gave the id of the entry in its log. */
        RESPONDER_FAILED,
        /** The responder, or the way to it, has gone. The request may have been carried out. */
        RESPONDER_LOST,
        /** No stream has that name or captures that subject, or no broker keeps streams. */
        NO_STREAM,
        /** A stream or consumer exists with other settings, or the mesh cannot keep such a stream. */
        CONFLICT,
        /** A disk is full or has failed, or a file cannot be used. */
        STORAGE,
        /** The connection to the broker is lost. */
        DISCONNECTED,
        /** The client is closed. */
        CLOSED,
        /** The stream or subject does not end at the sequence number that a publish expected. The message was not stored. */
        WRONG_SEQUENCE,
        /** The stream is at its limit, and refuses new messages. */
        FULL
    }

    /** With no cause. */
    public WeftException(Reason reason, @Nullable String message) {
        this(reason, message, null);
    }

    /** With the failure behind it, if there is one. */
    public WeftException(Reason reason, @Nullable String message, @Nullable Throwable cause) {
        super(message, cause);
        this.reason = reason;
    }

    /** What a program should go by, since the message may be reworded. */
    public Reason reason() {
        return reason;
    }
}
