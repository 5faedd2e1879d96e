package dev.weft.nats.jetstream;

import static java.nio.charset.StandardCharsets.UTF_8;

import dev.weft.protocol.MemoryPool;
import dev.weft.protocol.stream.ByteWriter;
import dev.weft.protocol.stream.PushOffer;
import dev.weft.protocol.stream.StreamSubjects;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Set;

/** What the clients of one gateway have in common: it brings the consumers that push together with the subscribers of their subjects. */
public final class Directory {
    final int maxMessageBytes;
    final MemoryPool memory;
    final ByteWriter scratch = new ByteWriter(256);
    long requests;
    long errors;

    private final Map<ByteBuffer, Set<Receiver>> receivers = new HashMap<>();

    /** By subject, each with the number of stores that make it. */
    private final Map<ByteBuffer, Map<PushOffer, Integer>> offers = new HashMap<>();

    private int stores;

    public Directory(int maxMessageBytes, MemoryPool memory) {
        this.maxMessageBytes = maxMessageBytes;
        this.memory = memory;
    }

    /** Whether some broker of the mesh keeps streams. */
    public boolean hasStore() {
        return stores > 0;
    }

    public void onStoreListening(String pattern, boolean hasBegun) {
        int change = hasBegun ? 1 : -1;
        stores += pattern.equals(StreamSubjects.FIND) ? change : 0;
        PushOffer offer = PushOffer.of(pattern);
        if (offer == null) {
            return;
        }
        ByteBuffer subject = keyOf(offer);
        Map<PushOffer, Integer> alike = offers.computeIfAbsent(subject, key -> new HashMap<>(2));
        alike.merge(offer, change, (count, more) -> count + more == 0 ? null : count + more);
        if (alike.isEmpty()) {
            offers.remove(subject);
        } else if (hasBegun) {
            receivers
                    .getOrDefault(subject, Set.of())
                    .forEach(receiver -> receiver.jetStream().bind(offer, receiver));
        }
    }

    public void onSubscribed(Receiver receiver) {
        ByteBuffer subject = ByteBuffer.wrap(receiver.pattern());
        receivers.computeIfAbsent(subject, key -> new HashSet<>(2)).add(receiver);
        offers.getOrDefault(subject, Map.of())
                .keySet()
                .forEach(offer -> receiver.jetStream().bind(offer, receiver));
    }

    public void onUnsubscribed(Receiver receiver) {
        receivers.computeIfPresent(
                ByteBuffer.wrap(receiver.pattern()), (key, all) -> all.remove(receiver) && all.isEmpty() ? null : all);
    }

    boolean isOffered(PushOffer offer) {
        return offers.getOrDefault(keyOf(offer), Map.of()).containsKey(offer);
    }

    private static ByteBuffer keyOf(PushOffer offer) {
        return ByteBuffer.wrap(offer.subject().getBytes(UTF_8));
    }
}
