package dev.weft.streams.node;

import dev.weft.protocol.stream.StreamConfig;
import dev.weft.streams.catalog.Catalog;
import dev.weft.streams.catalog.CatalogEntry;
import dev.weft.streams.catalog.Gossip;
import dev.weft.streams.journal.Journal;
import dev.weft.streams.serve.Shared;
import dev.weft.streams.state.Settings;
import dev.weft.streams.state.StoredStream;
import java.util.Collection;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/** Keeps a {@link StreamResponder} for each stream that this store leads, and the catalog true about those. */
final class Responders {
    private final Shared shared;
    private final Catalog catalog;
    private final Gossip gossip;
    private final StreamResponder.Host host;
    private final Consumer<StreamResponder> check;
    private final Map<Key, StreamResponder> responders = new LinkedHashMap<>();
    private final Set<Key> stale = new LinkedHashSet<>();
    private boolean isOpen;

    /** While a stream moves, one store may have it in both journals. */
    private record Key(Journal journal, long id) {}

    /** The action looks for a public stream's twins. */
    Responders(
            Shared shared, Catalog catalog, Gossip gossip, StreamResponder.Host host, Consumer<StreamResponder> check) {
        this.shared = shared;
        this.catalog = catalog;
        this.gossip = gossip;
        this.host = host;
        this.check = check;
    }

    Collection<StreamResponder> all() {
        return responders.values();
    }

    @Nullable
    StreamResponder find(Journal journal, long id) {
        return responders.get(new Key(journal, id));
    }

    /** While it is not open, it makes no new responder. */
    void setOpen(boolean opens) {
        isOpen = opens;
    }

    /** Looks at the stream soon, when what has been done to it is committed. */
    void onChanged(Journal journal, long id) {
        var key = new Key(journal, id);
        if (stale.add(key)) {
            shared.loop.soon(() -> {
                stale.remove(key);
                journal.whenCommitted(id, () -> reconcile(journal, id));
            });
        }
    }

    void reconcileAll(Journal journal) {
        responders.keySet().stream()
                .filter(key -> key.journal.equals(journal))
                .toList()
                .forEach(key -> reconcile(journal, key.id));
        List.copyOf(journal.streams()).forEach(stream -> reconcile(journal, stream.id));
    }

    void reconcile(Journal journal, long id) {
        var key = new Key(journal, id);
        StoredStream stream = journal.find(id);
        StreamResponder responder = responders.get(key);
        boolean isLed = stream != null && journal.leads(stream);
        if (responder != null && !(isLed && responder.stream.equals(stream))) {
            responders.remove(key);
            responder.close();
            gossip.setServed(id, responder.stream.config().replicas() > 1, false);
            responder = null;
        }
        if (responder == null && stream != null && isLed && isOpen) {
            responder = new StreamResponder(shared, journal, stream, host);
            responders.put(key, responder);
        }
        if (responder != null) {
            responder.update();
            gossip.setServed(id, responder.stream.config().replicas() > 1, responder.isPublic());
            if (responder.isPublic()) {
                correctCatalog(responder.server().settings);
                check.accept(responder);
            }
        }
    }

    void closeAll() {
        responders.values().forEach(StreamResponder::close);
        responders.clear();
    }

    /** Two stores that serve one stream would outbid each other for ever. */
    private void correctCatalog(Settings settings) {
        long id = settings.id();
        StreamConfig config = settings.config();
        CatalogEntry known = catalog.find(id);
        String broker = shared.mesh.broker();
        long nowMs = shared.clock.nowMs();
        if (known == null) {
            catalog.merge(new CatalogEntry(id, 0, nowMs, config, broker));
        } else if (gossip.otherServerOf(id, true, 0).isEmpty()
                && gossip.otherServerOf(id, false, 0).isEmpty()
                && (known.isGone()
                        ? catalog.rivalOf(id, config).isEmpty()
                        : !known.config().equals(config)
                                || (config.replicas() == 1 && !known.broker().equals(broker)))) {
            catalog.merge(known.as(config, broker, nowMs));
        }
    }
}
