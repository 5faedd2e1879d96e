package dev.weft.nats;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;

import dev.weft.fabric.tck.Await;
import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.net.InetAddress;
import java.net.ServerSocket;
import java.nio.file.Path;
import java.util.Arrays;
import java.util.List;

/** The nats-server on the PATH, with JetStream, on loopback. */
final class NatsServer implements AutoCloseable {
    private final String address;
    private final Process process;

    NatsServer(Path data) throws IOException {
        Path program = Prerequisites.requireProgram("nats-server");
        int port;
        try (var free = new ServerSocket(0, 1, InetAddress.getLoopbackAddress())) {
            port = free.getLocalPort();
        }
        address = "127.0.0.1:" + port;
        process = new ProcessBuilder(
                        program.toString(), "--addr=127.0.0.1", "--port=" + port, "--jetstream", "--store_dir=" + data)
                .redirectErrorStream(true)
                .redirectOutput(ProcessBuilder.Redirect.DISCARD)
                .start();
    }

    interface Script {
        /** Returns what was said. */
        List<String> play(int seed, String address);
    }

    /** {@code -Dweft.nats.seeds} says how many seeds are played. */
    void assertSameAnswers(Site site, int seeds, Script script) {
        Await.until(() -> assertThatCode(() -> new RawClient(address).close()).doesNotThrowAnyException());
        for (int seed = 0; seed < Integer.getInteger("weft.nats.seeds", seeds); seed++) {
            List<String> ours = script.play(seed, site.address());
            List<String> theirs = script.play(seed, address);
            int same = Math.max(0, Arrays.mismatch(ours.toArray(), theirs.toArray()));
            assertThat(ours.stream().skip(same).limit(3))
                    .as(() -> "after\n" + String.join("\n", ours.subList(0, same)))
                    .containsExactlyElementsOf(
                            theirs.stream().skip(same).limit(3).toList());
        }
    }

    @Override
    public void close() {
        process.destroyForcibly().onExit().join();
    }
}
