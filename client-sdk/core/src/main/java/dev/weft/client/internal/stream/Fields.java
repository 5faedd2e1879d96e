package dev.weft.client.internal.stream;

import dev.weft.client.Payload;
import dev.weft.client.internal.message.HeaderCodec;
import dev.weft.client.stream.ConsumerInfo;
import dev.weft.client.stream.Read;
import dev.weft.client.stream.StreamInfo;
import dev.weft.client.stream.StreamSpec;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Function;
import java.util.stream.IntStream;

/**
 * Named values, encoded as headers are. They are the body of all that is said about streams, so a later version can add some. A
 * value that is missing or malformed throws an {@link IllegalArgumentException}.
 */
public final class Fields {
    private final Map<String, String> values;
    private final String prefix;

    public Fields() {
        this(new LinkedHashMap<>(), "");
    }

    private Fields(Map<String, String> values, String prefix) {
        this.values = values;
        this.prefix = prefix;
    }

    public static Fields of(byte[] encoded) {
        return new Fields(HeaderCodec.decode(encoded), "");
    }

    public static Fields op(String name) {
        return new Fields().put("op", name);
    }

    public byte[] encode() {
        return HeaderCodec.encode(values);
    }

    public Payload payload() {
        return Payload.of(encode());
    }

    public Fields put(String name, Object value) {
        values.put(prefix + name, value.toString());
        return this;
    }

    public <T> Fields putEach(String name, List<T> items, BiConsumer<Fields, T> writer) {
        for (int i = 0; i < items.size(); i++) {
            writer.accept(item(name, i), items.get(i));
        }
        return put(name, items.size());
    }

    public boolean has(String name) {
        return values.containsKey(prefix + name);
    }

    public String text(String name) {
        String value = values.get(prefix + name);
        if (value == null) {
            throw new IllegalArgumentException("The field " + prefix + name + " is missing.");
        }
        return value;
    }

    public long number(String name) {
        return Long.parseLong(text(name));
    }

    public long number(String name, long ifMissing) {
        return has(name) ? number(name) : ifMissing;
    }

    public boolean is(String name) {
        return has(name) && Boolean.parseBoolean(text(name));
    }

    public <T> List<T> each(String name, Function<Fields, T> reader) {
        return IntStream.range(0, (int) Math.min(values.size(), number(name)))
                .mapToObj(i -> reader.apply(item(name, i)))
                .toList();
    }

    public Fields putSpec(StreamSpec spec) {
        return put("name", spec.name())
                .put("subjects", String.join(" ", spec.subjects()))
                .put("maxAgeMs", spec.maxAge().toMillis())
                .put("maxBytes", spec.maxBytes())
                .put("replicas", spec.replicas())
                .put("sync", spec.sync());
    }

    public StreamSpec spec() {
        return new StreamSpec(
                text("name"),
                text("subjects").isEmpty()
                        ? List.of()
                        : List.of(text("subjects").split(" ")),
                Duration.ofMillis(number("maxAgeMs")),
                number("maxBytes"),
                (int) number("replicas"),
                is("sync"));
    }

    public Fields putInfo(StreamInfo info) {
        return putSpec(info.spec())
                .put("broker", info.broker())
                .put("first", info.firstSequence())
                .put("last", info.lastSequence())
                .put("bytes", info.bytes())
                .put("gaps", info.gaps())
                .put("trouble", info.trouble())
                .putEach(
                        "consumers",
                        info.consumers(),
                        (out, consumer) -> out.put("name", consumer.name())
                                .put("filter", consumer.filter())
                                .put("position", consumer.position())
                                .put("lag", consumer.lag())
                                .put("unacknowledged", consumer.unacknowledged())
                                .put("missed", consumer.missed()));
    }

    public StreamInfo info() {
        List<ConsumerInfo> consumers = each(
                "consumers",
                in -> new ConsumerInfo(
                        in.text("name"),
                        in.text("filter"),
                        in.number("position"),
                        in.number("lag"),
                        (int) in.number("unacknowledged"),
                        in.number("missed")));
        return new StreamInfo(
                spec(),
                text("broker"),
                number("first"),
                number("last"),
                number("bytes"),
                number("gaps"),
                consumers,
                text("trouble"));
    }

    public Fields putRead(Read read) {
        return put("origin", read.origin())
                .put("start", read.start())
                .put("filter", read.filter())
                .put("ends", read.ends());
    }

    public Read read() {
        return new Read(Read.Origin.valueOf(text("origin")), number("start"), text("filter"), is("ends"), null);
    }

    private Fields item(String name, int index) {
        return new Fields(values, prefix + name + "." + index + ".");
    }
}
