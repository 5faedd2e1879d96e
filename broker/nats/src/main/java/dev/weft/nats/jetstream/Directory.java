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
import java.util.stream.Stream;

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
    private int watchers;

    public Directory(int maxMessageBytes, MemoryPool memory) {
        this.maxMessageBytes = maxMessageBytes;
        this.memory = memory;
    }

    /** Whether some broker of the mesh keeps streams. */
    public boolean hasStore() {
        return stores > 0;
    }

    /** Whether somebody has subscribed to see the requests to JetStream, or the acknowledgements. */
    public boolean hasWatchers() {
        return watchers > 0;
    }

    public void onSystemInterest(String pattern, boolean hasBegun) {
        int change = hasBegun ? 1 : -1;
        stores += pattern.equals(StreamSubjects.FIND) ? change : 0;
        watchers +=
                Stream.of("$JS.API.", "$JS.ACK.", "$JS.FC.", "$JS.*.", "$JS.>").anyMatch(pattern::startsWith)
                        ? change
                        : 0;
        PushOffer offer = PushOffer.of(pattern);
        if (offer == null) {
            return;
        }
        ByteBuffer subject = keyOf(offer.subject());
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

    boolean hasSubscriber(String subject) {
        return receivers.containsKey(keyOf(subject));
    }

    boolean isOffered(PushOffer offer) {
        return offers.getOrDefault(keyOf(offer.subject()), Map.of()).containsKey(offer);
    }

    private static ByteBuffer keyOf(String subject) {
        return ByteBuffer.wrap(subject.getBytes(UTF_8));
    }
}
