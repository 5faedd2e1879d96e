package dev.weft.streams.service;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.StreamSpec;
import dev.weft.streams.storage.Disk;
import dev.weft.streams.storage.Store;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

class CatalogTest {
    private static final long ID = 1001;
    private static final StreamSpec ORDERS = StreamSpec.of("orders", "orders.>");

    @TempDir
    Path directory;

    private Map<Long, List<String>> patterns = Map.of();
    private Set<Long> gone = Set.of();

    @Test
    void theListenerHearsOfRememberedStreamsAndNoIdThatIsGoneComesBack() throws IOException {
        try (var store = new Store(directory.resolve("data"), directory.resolve("buffers"), Disk.REAL)) {
            Catalog before = new Catalog(store.catalog(), "b", (now, past) -> {});
            CatalogEntry away = CatalogEntry.of(ID, ORDERS, "a");
            before.merge(away);
            before.saveIfChanged();
        }
        try (var store = new Store(directory.resolve("data"), directory.resolve("buffers"), Disk.REAL)) {
            Catalog catalog = new Catalog(store.catalog(), "a", (now, past) -> {
                patterns = now;
                gone = past;
            });
            catalog.update(Map.of(), id -> false);
            assertThat(patterns).isEqualTo(Map.of(ID, ORDERS.subjects()));

            CatalogEntry stale = catalog.find(ID);
            catalog.merge(stale.gone());
            assertThat(catalog.merge(stale)).isFalse();
            catalog.update(Map.of(), id -> false);
            assertThat(patterns).isEmpty();
            assertThat(gone).containsExactly(ID);

            catalog.update(Map.of(ID, ORDERS), id -> true);
            assertThat(patterns).hasSize(1).doesNotContainKey(ID);
            Set<Long> returned = patterns.keySet();

            catalog.update(Map.of(), id -> false);
            assertThat(patterns).isEmpty();
            assertThat(gone).contains(ID).containsAll(returned);
        }
    }
}
