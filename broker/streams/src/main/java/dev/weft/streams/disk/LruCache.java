package dev.weft.streams.disk;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Predicate;
import java.util.function.ToLongFunction;
import org.jspecify.annotations.Nullable;

/** Keeps values up to a total weight, and lets go of those that were used least lately. */
public final class LruCache<K, V> {
    private final Map<K, V> values = new LinkedHashMap<>(16, 0.75f, true);
    private final long limit;
    private final ToLongFunction<V> weigher;
    private final Consumer<V> onRemoved;
    private long weight;

    /** A value's weight must not change. */
    public LruCache(long limit, ToLongFunction<V> weigher, Consumer<V> onRemoved) {
        this.limit = limit;
        this.weigher = weigher;
        this.onRemoved = onRemoved;
    }

    public @Nullable V get(K key) {
        return values.get(key);
    }

    public void put(K key, V value) {
        remove(key);
        weight += weigher.applyAsLong(value);
        while (weight > limit && !values.isEmpty()) {
            remove(values.keySet().iterator().next());
        }
        values.put(key, value);
    }

    public void remove(K key) {
        V value = values.remove(key);
        if (value != null) {
            weight -= weigher.applyAsLong(value);
            onRemoved.accept(value);
        }
    }

    public void removeIf(Predicate<K> which) {
        values.keySet().stream().filter(which).toList().forEach(this::remove);
    }
}
