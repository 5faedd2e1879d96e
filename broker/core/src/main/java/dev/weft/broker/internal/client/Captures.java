package dev.weft.broker.internal.client;

import dev.weft.broker.internal.mesh.Mesh;
import dev.weft.broker.internal.session.SessionEndpoint;
import dev.weft.protocol.StreamPatterns;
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
        patternsById.remove(streamId);
        boolean isNews = ended.add(streamId);
        if (ended.size() > MAX) {
            ended.remove(ended.iterator().next());
        }
        return isNews;
    }
}
