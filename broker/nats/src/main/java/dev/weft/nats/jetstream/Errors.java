package dev.weft.nats.jetstream;

import dev.weft.protocol.stream.PutBatch;
import dev.weft.protocol.stream.Refusal;
import dev.weft.protocol.stream.StreamFacts;

/** Gives a store's refusals the numbers, and the words, that JetStream's clients look for. */
final class Errors {
    private Errors() {}

    static ApiError badRequest(String description) {
        return new ApiError(400, 10003, description);
    }

    static ApiError badStream(String description) {
        return new ApiError(500, 10052, description);
    }

    static ApiError badConsumer(String description) {
        return new ApiError(500, 10012, description);
    }

    static ApiError notDeleted(long sequence, StreamFacts stream) {
        return sequence >= stream.first() && sequence <= stream.last()
                ? new ApiError(400, 10043, "sequence " + sequence + " not found")
                : new ApiError(500, 10057, sequence > stream.last() ? "stream store EOF" : "no message found");
    }

    static ApiError noStream() {
        return new ApiError(404, 10059, "stream not found");
    }

    static ApiError of(Refusal why) {
        return switch (why.cause()) {
            case STREAM_DIFFERS ->
                new ApiError(400, 10058, "stream name already in use with a different configuration");
            case SUBJECTS_TAKEN -> new ApiError(400, 10065, "subjects overlap with an existing stream. " + why.text());
            case NO_REPLICAS -> new ApiError(500, 10074, why.text());
            case SEALED -> of(PutBatch.Rejection.SEALED);
            case DELETE_DENIED -> new ApiError(500, 10057, "message delete not permitted");
            case PURGE_DENIED -> new ApiError(500, 10110, "stream purge not permitted");
            case NO_CONSUMER, CONSUMER_REMOVED -> new ApiError(404, 10014, "consumer not found");
            case CONSUMER_DIFFERS -> new ApiError(400, 10148, "consumer already exists");
            case CONSUMER_BOUND -> new ApiError(400, 10013, "consumer name already in use");
            case NOTHING_TO_UPDATE -> new ApiError(400, 10149, "consumer does not exist");
            case SETTING_FIXED -> badConsumer(why.text() + " can not be updated");
            case NEEDS_MANAGER -> new ApiError(403, 10012, why.text());
            case TOO_MANY_CONSUMERS -> new ApiError(400, 10026, "maximum consumers limit reached");
            case DELIVERY_CYCLE -> new ApiError(400, 10081, "consumer deliver subject forms a cycle");
            case QUEUE_NEEDS_ACKS ->
                new ApiError(400, 10084, "consumer in pull mode requires explicit ack policy on workqueue stream");
            case QUEUE_NEEDS_ALL -> new ApiError(400, 10101, "consumer must be deliver all on workqueue stream");
            case QUEUE_TAKEN ->
                new ApiError(400, 10099, "multiple non-filtered consumers not allowed on workqueue stream");
            case QUEUE_FILTER_TAKEN -> new ApiError(400, 10100, "filtered consumer not unique on workqueue stream");
            case OTHER, DIRECT_GET_DENIED ->
                switch (why.code()) {
                    case NO_STREAM -> noStream();
                    case RESPONDER_LOST, TIMEOUT ->
                        new ApiError(503, 10008, "JetStream system temporarily unavailable. " + why.text());
                    case STORAGE -> new ApiError(503, 10077, why.text());
                    case LIMIT -> new ApiError(503, 10023, why.text());
                    default -> badRequest(why.text());
                };
        };
    }

    /** For a message that a stream has not stored. */
    static ApiError ofResult(long result, boolean isLimitedByCount) {
        PutBatch.Rejection rejection = PutBatch.Rejection.of(result);
        if (result == PutBatch.FULL) {
            return new ApiError(503, 10077, isLimitedByCount ? "maximum messages exceeded" : "maximum bytes exceeded");
        }
        return rejection == null
                ? new ApiError(400, 10071, "wrong last sequence: " + PutBatch.wrongSequence(result))
                : of(rejection);
    }

    static ApiError of(PutBatch.Rejection rejection) {
        return switch (rejection) {
            case NO_ROLL_UP -> new ApiError(500, 10111, "rollup not permitted");
            case SEALED -> new ApiError(400, 10109, "invalid operation on sealed stream");
            case TOO_LARGE -> new ApiError(400, 10054, "message size exceeds maximum allowed");
            case SUBJECT_FULL -> new ApiError(503, 10077, "maximum messages per subject exceeded");
            case WRONG_STREAM -> new ApiError(400, 10060, "expected stream does not match");
            case WRONG_ID -> new ApiError(400, 10070, "wrong last msg ID");
            case NO_TTL -> new ApiError(400, 10166, "per-message TTL is disabled");
            case BEHIND -> new ApiError(503, 10077, "an earlier message was refused");
        };
    }
}
