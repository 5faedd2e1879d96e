package dev.weft.streams.storage;

import dev.weft.client.internal.stream.Batch;
import dev.weft.client.internal.stream.Decoder;
import dev.weft.client.stream.Streams;
import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import dev.weft.protocol.stream.Slice;
import java.io.DataInput;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a stream remembers in order to store nothing twice. It learns from the stored blocks alone, so every replica knows it. */
public final class Repeats {
    static final int MAX_IDS = 65_536;
    static final int MAX_PRODUCERS = 16_384;

    private final Map<String, Long> ids = new LinkedHashMap<>();
    private final Map<Long, Latest> producers = new LinkedHashMap<>();
    private final BlockReader reader = new BlockReader();

    /** A producer's latest batch, and the sequence number of the first message that was stored of it. */
    public record Latest(long batch, long sequence) {}

    /** One that is too long to remember counts as none. */
    public static @Nullable String idOf(Slice message) {
        String id = Decoder.headersOf(message).get(Streams.ID);
        return id == null || id.length() > Batch.MAX_ID_LENGTH ? null : id;
    }

    public @Nullable Long sequenceOf(String id) {
        return ids.get(id);
    }

    public @Nullable Latest latestOf(long producer) {
        return producers.get(producer);
    }

    void learn(Block block) {
        Latest known = producers.get(block.producer());
        if (block.producer() != 0 && (known == null || known.batch != block.batch())) {
            remember(producers, block.producer(), new Latest(block.batch(), block.sequence()), MAX_PRODUCERS);
        }
        reader.read(block, (sequence, message) -> {
            String id = idOf(message);
            if (id != null) {
                remember(ids, id, sequence, MAX_IDS);
            }
        });
    }

    void forgetIdsBefore(long sequence) {
        ids.values().removeIf(each -> each < sequence);
    }

    void save(DataOutput out) throws IOException {
        out.writeInt(producers.size());
        for (Map.Entry<Long, Latest> each : producers.entrySet()) {
            out.writeLong(each.getKey());
            out.writeLong(each.getValue().batch);
            out.writeLong(each.getValue().sequence);
        }
        out.writeInt(ids.size());
        for (Map.Entry<String, Long> each : ids.entrySet()) {
            out.writeUTF(each.getKey());
            out.writeLong(each.getValue());
        }
    }

    void load(DataInput in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            producers.put(in.readLong(), new Latest(in.readLong(), in.readLong()));
        }
        for (int count = in.readInt(); count > 0; count--) {
            ids.put(in.readUTF(), in.readLong());
        }
    }

    private static <K, V> void remember(Map<K, V> map, K key, V value, int limit) {
        map.remove(key);
        map.put(key, value);
        if (map.size() > limit) {
            map.remove(map.keySet().iterator().next());
        }
    }
}
