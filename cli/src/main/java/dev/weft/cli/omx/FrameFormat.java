package dev.weft.cli.omx;

import dev.weft.cli.JsonLine;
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
        Map<String, @Nullable Object> line = new LinkedHashMap<>();
        line.put("frame", number);
        line.put("time", time == null ? null : time.setScale(9, RoundingMode.DOWN));
        line.put("source", frame.source());
        line.put("destination", frame.destination());
        line.put("type", frame.type().isPresent() ? frame.type().getAsInt() : null);
        line.put("kind", frame.kind());
        line.put("frameLength", Math.max(captured.wireLength(), captured.bytes().length));
        line.putAll(details(captured, frame));
        return JsonLine.of(line) + "\n";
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
                time == null || start == null ? "-" : seconds(time.subtract(start)),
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

    private static String seconds(BigDecimal time) {
        return time.setScale(6, RoundingMode.DOWN).toPlainString();
    }
}
