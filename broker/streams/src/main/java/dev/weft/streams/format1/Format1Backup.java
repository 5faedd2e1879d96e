package dev.weft.streams.format1;

import dev.weft.protocol.stream.Bytes;
import dev.weft.streams.state.ConsumerState;
import dev.weft.streams.state.Image;
import dev.weft.streams.state.StoredStream;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** The head of a backup, which had the stream's figures and consumers as fields. */
public final class Format1Backup {
    private Format1Backup() {}

    /** For a stream into which the backup's messages have been loaded. */
    public static Image imageOf(Bytes head, StoredStream loaded) {
        Map<String, String> fields = Format1.fields(head);
        var consumers = new ArrayList<ConsumerState.Saved>();
        for (int i = 0; i < Format1.number(fields, "consumers"); i++) {
            String prefix = "consumers." + i + ".";
            long next = Long.parseLong(
                    fields.getOrDefault("progress." + i + ".next", Format1.text(fields, prefix + "position")));
            long[] out = Stream.of(fields.getOrDefault("progress." + i + ".unacknowledged", "")
                            .split(" "))
                    .filter(step -> !step.isEmpty())
                    .mapToLong(Long::parseLong)
                    .toArray();
            Arrays.parallelPrefix(out, Long::sum);
            consumers.add(new ConsumerState.Saved(
                    loaded.id + 2L * i,
                    Format1.text(fields, prefix + "name"),
                    Format1.text(fields, prefix + "filter"),
                    0,
                    new byte[0],
                    ConsumerState.Progress.of(next, 0, out, new long[out.length])));
        }
        return Image.of(
                Math.max(loaded.next(), Format1.number(fields, "last") + 1),
                loaded.holdings.live,
                consumers,
                List.of());
    }
}
