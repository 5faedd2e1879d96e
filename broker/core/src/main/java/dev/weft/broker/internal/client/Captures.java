package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.Digest;
import dev.weft.protocol.StreamPatterns;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * The patterns that streams store, which every broker and client of the mesh is told of. A client that publishes to one hands a copy to the
 * stream itself, and so can wait for a stream that is away. A stream's id is never used again, so its end is final.
 */
public final class Captures {
    /** Twice the streams that a mesh may have, since the new patterns of one come before the end of its old ones. */
    private static final int MAX = 2 * 65_536;

    private final Mesh mesh;
    private final Directory directory;
    private final Map<Long, List<String>> patternsById = new LinkedHashMap<>();
    private final Set<Long> ended = new LinkedHashSet<>();
    private long digest;

    /** It is made when a gateway first asks. */
    private @Nullable StreamPatterns index;

    public Captures(Mesh mesh, Directory directory) {
        this.mesh = mesh;
        this.directory = directory;
    }

    /** From the store or a peer. A stream with no patterns has been removed. */
    public void onTold(long streamId, List<String> patterns) {
        boolean isNews = patterns.isEmpty()
                ? end(streamId)
                : !ended.contains(streamId)
                        && patternsById.size() < MAX
                        && patternsById.putIfAbsent(streamId, patterns) == null;
        digest ^= isNews && !patterns.isEmpty() ? Digest.of(streamId) : 0;
        if (isNews && index != null) {
            index.put(streamId, patterns);
        }
        if (isNews) {
            mesh.tell(peer -> peer.recovery().captured(streamId, patterns));
            directory.tellClients(client -> {
                if (client.takesCaptures()) {
                    client.recovery().captured(streamId, patterns);
                }
            });
        }
    }

    /** Zero if none captures the subject. */
    public long streamOf(byte[] subject) {
        if (index == null) {
            index = new StreamPatterns();
            patternsById.forEach(index::put);
        }
        return index.streamOf(subject, stream -> false);
    }

    /** Is the same in brokers that know of the same streams. */
    public long digest() {
        return digest;
    }

    public Collection<List<String>> patterns() {
        return patternsById.values();
    }

    public void tell(SessionEndpoint newcomer) {
        if (newcomer instanceof Client client && !client.takesCaptures()) {
            return;
        }
        patternsById.forEach(newcomer.recovery()::captured);
        if (newcomer.isPeer()) {
            ended.forEach(streamId -> newcomer.recovery().captured(streamId, List.of()));
        }
    }

    private boolean end(long streamId) {
        digest ^= patternsById.remove(streamId) == null ? 0 : Digest.of(streamId);
        boolean isNews = ended.add(streamId);
        digest ^= isNews ? Digest.of(~streamId) : 0;
        if (ended.size() > MAX) {
            long oldest = ended.iterator().next();
            ended.remove(oldest);
            digest ^= Digest.of(~oldest);
        }
        return isNews;
    }
}
