package dev.weft.compatibility;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.client.stream.StreamSpec;
import dev.weft.client.stream.Streams;
import dev.weft.fabric.tck.Await;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.agrona.IoUtil;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The {@code --data} of three stopped storage brokers. Their snapshots have the stream, and their logs its messages. */
class ReplicasTest {
    static final String FIXTURE = "replicas.zip";

    private static final List<String> NAMES = List.of("a", "b", "c");
    private static final StreamSpec SPEC = Orders.SPEC.withReplicas(NAMES.size());
    private static final int LOG_BYTES = 256 * 1024;

    @TempDir
    Path scratch;

    private static final class Replicas implements AutoCloseable {
        private final List<Site> sites = new ArrayList<>();

        Replicas(Path scratch) {
            for (String name : NAMES) {
                var settings = new StoreSettings(
                        data(scratch).resolve(name), scratch.resolve(name), NAMES, sites.size(), LOG_BYTES);
                sites.add(new Site(settings, sites.stream().map(Site::url).toList()));
            }
            awaitAgreement();
        }

        Streams streams() {
            return sites.getFirst().weft.streams();
        }

        void awaitAgreement() {
            Await.until(() -> {
                var all = sites.stream()
                        .map(site -> site.store.status().toCompletableFuture().join())
                        .toList();
                assertThat(all)
                        .extracting(each -> each.replica().role())
                        .containsExactlyInAnyOrder("leader", "follower", "follower");
                assertThat(all)
                        .allMatch(each ->
                                each.replica().lagBytes() == 0 && each.replica().missingMessages() == 0);
            });
        }

        @Override
        public void close() {
            sites.stream()
                    .map(site -> CompletableFuture.runAsync(site::close, Thread::startVirtualThread))
                    .toList()
                    .forEach(CompletableFuture::join);
        }
    }

    static void make(Path scratch, Path fixture) throws IOException {
        try (var replicas = new Replicas(scratch)) {
            Streams streams = replicas.streams();
            Orders.begin(streams, SPEC);
            streams.add(StreamSpec.of("filler", "filler").withReplicas(NAMES.size()))
                    .block(Site.LIMIT);
            streams.publish("filler", new byte[LOG_BYTES]).block(Site.LIMIT);
            Await.until(() -> assertThat(NAMES)
                    .allSatisfy(name -> assertThat(data(scratch).resolve(name, "log/current/snapshot"))
                            .content(StandardCharsets.ISO_8859_1)
                            .contains(Orders.NAME)));
            streams.remove("filler").block(Site.LIMIT);
            Orders.fill(streams);
            replicas.awaitAgreement();
        }
        Fixtures.pack(data(scratch), fixture);
    }

    static List<Path> fixtures() throws IOException {
        return Fixtures.all(FIXTURE);
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void storageBrokersCarryOnWithTheirDirectories(Path fixture) throws IOException {
        Fixtures.unpack(fixture, Files.createDirectory(data(scratch)));

        assertWhole();
    }

    @ParameterizedTest
    @MethodSource("fixtures")
    void theSnapshotAndTheLogAloneGiveTheStream(Path fixture) throws IOException {
        Fixtures.unpack(fixture, Files.createDirectory(data(scratch)));
        for (String name : NAMES) {
            for (String directory : List.of("streams", "archives", "replicated")) {
                IoUtil.delete(data(scratch).resolve(name, directory).toFile(), false);
            }
        }

        assertWhole();
    }

    private void assertWhole() {
        try (var replicas = new Replicas(scratch)) {
            Orders.assertWhole(replicas.streams(), SPEC);
            Orders.assertIdIsKnown(replicas.streams());
        }
    }

    private static Path data(Path scratch) {
        return scratch.resolve("data");
    }
}
