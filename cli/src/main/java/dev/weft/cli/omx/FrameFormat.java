package dev.weft.cli.omx;

import dev.weft.cli.Json;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.api.MxFrame;
import java.math.BigDecimal;
import java.math.RoundingMode;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.StringJoiner;
import org.jspecify.annotations.Nullable;

/** A decoded frame as one line, for programs or for people. */
final class FrameFormat {
    private static final String ROW = "%6s  %11s  %-20s  %-20s  %-10s  %s\n";

    static final String HEADING = ROW.formatted("FRAME", "TIME", "SOURCE", "DESTINATION", "TYPE", "FIELDS");

    private FrameFormat() {}

    static String json(long number, CaptureReader.Frame captured, MxFrame frame) {
        BigDecimal time = captured.time();
        var line = new StringBuilder("{\"frame\":" + number)
                .append(",\"time\":")
                .append(time == null ? "null" : seconds(time, 9))
                .append(",\"source\":")
                .append(Json.string(frame.source()))
                .append(",\"destination\":")
                .append(Json.string(frame.destination()))
                .append(",\"type\":")
                .append(frame.type().isPresent() ? Integer.toString(frame.type().getAsInt()) : "null")
                .append(",\"kind\":")
                .append(Json.string(frame.kind()))
                .append(",\"frameLength\":")
                .append(Math.max(captured.wireLength(), captured.bytes().length));
        details(captured, frame)
                .forEach((name, value) -> line.append(",\"")
                        .append(name)
                        .append("\":")
                        .append(value instanceof String text ? Json.string(text) : value));
        return line.append("}\n").toString();
    }

    /** Shows the time since {@code start}. */
    static String row(long number, CaptureReader.Frame captured, MxFrame frame, @Nullable BigDecimal start) {
        Map<String, Object> details = details(captured, frame);
        String source = address(frame.source(), details.remove("sourceEndpoint"));
        String destination = address(frame.destination(), details.remove("destinationEndpoint"));
        var fields = new StringJoiner(" ");
        details.forEach((name, value) -> fields.add(
                name + "=" + (name.equals("name") || name.equals("problem") ? Text.quoted(value.toString()) : value)));
        BigDecimal time = captured.time();
        boolean numbered = frame.kind().equals("unknown") && frame.type().isPresent();
        return ROW.formatted(
                number,
                time == null || start == null ? "-" : seconds(time.subtract(start), 6),
                source,
                destination,
                numbered ? frame.type().getAsInt() : frame.kind(),
                fields);
    }

    private static Map<String, Object> details(CaptureReader.Frame captured, MxFrame frame) {
        Map<String, Object> details = new LinkedHashMap<>(frame.fields());
        if (captured.bytes().length < captured.wireLength()) {
            details.put("capturedLength", captured.bytes().length);
        }
        frame.problem().ifPresent(problem -> details.put("problem", problem));
        return details;
    }

    private static String address(String mac, @Nullable Object endpoint) {
        return endpoint == null ? mac : mac + "/" + endpoint;
    }

    private static String seconds(BigDecimal time, int digits) {
        return time.setScale(digits, RoundingMode.DOWN).toPlainString();
    }
}
