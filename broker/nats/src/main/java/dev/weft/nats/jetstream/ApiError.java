package dev.weft.nats.jetstream;

import com.grack.nanojson.JsonObject;

/** A failure as JetStream's clients know it: by an HTTP status and a number of its own. */
final class ApiError extends RuntimeException {
    private static final long serialVersionUID = 1L;

    private final int status;
    private final int number;

    ApiError(int status, int number, String description) {
        super(description, null, false, false);
        this.status = status;
        this.number = number;
    }

    JsonObject toJson() {
        return JsonObject.builder()
                .value("code", status)
                .value("err_code", number)
                .value("description", getMessage())
                .done();
    }
}
