package dev.weft.cli.inspect;

import com.grack.nanojson.JsonBuilder;
import com.grack.nanojson.JsonObject;
import dev.weft.broker.report.Report;
import dev.weft.broker.report.ReportJson;
import dev.weft.cli.CommandException;
import dev.weft.client.Weft;
import java.time.Duration;
import reactor.core.publisher.Mono;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.DeserializationFeature;
import tools.jackson.databind.json.JsonMapper;

/** Asks a broker for its report, and turns parts of it back into JSON. */
public final class Reports {
    /** A newer broker may say more than is known here. */
    private static final JsonMapper JSON = JsonMapper.builder()
            .disable(DeserializationFeature.FAIL_ON_UNKNOWN_PROPERTIES)
            .enable(DeserializationFeature.FAIL_ON_MISSING_CREATOR_PROPERTIES)
            .build();

    private Reports() {}

    public static Report ask(Weft weft, Duration patience) {
        return parse(await(weft.report(), patience));
    }

    static <T> T await(Mono<T> answer, Duration patience) {
        return answer.timeout(
                        patience,
                        Mono.error(() -> CommandException.failure("The broker has not answered in "
                                + patience.toSeconds() + " s. See whether it is stopped or overloaded.")))
                .blockOptional()
                .orElseThrow();
    }

    static Report parse(String json) {
        try {
            return JSON.readValue(json, Report.class);
        } catch (JacksonException e) {
            throw CommandException.failure(
                    "The broker's report cannot be read: " + e.getOriginalMessage()
                            + ". Use the weft command of the broker's version.",
                    e);
        }
    }

    /** The record's components, to which more can be added. */
    static JsonBuilder<JsonObject> object(Record row) {
        JsonBuilder<JsonObject> object = JsonObject.builder();
        ReportJson.components(row).forEach(object::value);
        return object;
    }

    static String line(Object value) {
        return ReportJson.of(value) + "\n";
    }
}
