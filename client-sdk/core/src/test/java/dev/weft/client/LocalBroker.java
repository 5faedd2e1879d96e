package dev.weft.client;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import org.agrona.IoUtil;

/** A real broker in this JVM, on shared memory and on loopback. */
final class LocalBroker implements AutoCloseable {
    static final int MAX_MESSAGE = 8 * 1024 * 1024;

    final Broker broker;

    private final Path directory;

    LocalBroker() {
        try {
            directory = Files.createTempDirectory("weft");
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        broker = Broker.start(BrokerSettings.named("test")
                .withInsecure()
                .withMaxMessage(MAX_MESSAGE)
                .withMemoryBudget(16L * MAX_MESSAGE)
                .withListen(List.of(new FabricUrl("ipc", directory.toString()), FabricUrl.parse("tcp://127.0.0.1:0"))));
    }

    String url(String scheme) {
        return broker.urls().stream()
                .filter(url -> url.scheme().equals(scheme))
                .findFirst()
                .orElseThrow()
                .toString();
    }

    Weft connect() {
        return Weft.connect(url("ipc"));
    }

    @Override
    public void close() {
        broker.close();
        IoUtil.delete(directory.toFile(), true);
    }
}
