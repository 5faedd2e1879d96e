package dev.weft.streams.storage;

import dev.weft.protocol.stream.Block;
import dev.weft.protocol.stream.BlockReader;
import java.io.DataInputStream;
import java.io.DataOutput;
import java.io.IOException;
import java.util.LinkedHashMap;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/** What a stream remembers in order to store nothing twice. It learns from the stored blocks alone, so every replica knows it. */
public final class Deduplicator {
    static final int MAX_PRODUCERS = 16_384;

    public final MessageIds ids = new MessageIds();

    private final Map<Long, Latest> producers = new LinkedHashMap<>();
    private final BlockReader reader = new BlockReader();

    /** A producer's latest batch, and the sequence number of the first message that was stored of it. */
    public record Latest(long batch, long sequence) {}

    public @Nullable Latest latestOf(long producer) {
        return producers.get(producer);
    }

    void learn(Block block) {
        Latest known = producers.get(block.producer());
        if (block.producer() != 0 && (known == null || known.batch != block.batch())) {
            remember(producers, block.producer(), new Latest(block.batch(), block.sequence()), MAX_PRODUCERS);
        }
        byte[] subject = block.subject();
        reader.read(block, (sequence, message) -> {
            MessageIds.Id id = MessageIds.Id.of(subject, message);
            if (id != null) {
                ids.add(id, sequence);
            }
        });
    }

    void save(DataOutput out) throws IOException {
        out.writeInt(producers.size());
        for (Map.Entry<Long, Latest> each : producers.entrySet()) {
            out.writeLong(each.getKey());
            out.writeLong(each.getValue().batch);
            out.writeLong(each.getValue().sequence);
        }
        ids.save(out);
    }

    void load(DataInputStream in) throws IOException {
        for (int count = in.readInt(); count > 0; count--) {
            producers.put(in.readLong(), new Latest(in.readLong(), in.readLong()));
        }
        ids.load(in);
    }

    static <K, V> void remember(Map<K, V> map, K key, V value, int limit) {
        map.remove(key);
        map.put(key, value);
        if (map.size() > limit) {
            map.remove(map.keySet().iterator().next());
        }
    }
}
