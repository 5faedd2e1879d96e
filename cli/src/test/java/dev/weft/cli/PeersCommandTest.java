package dev.weft.cli;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Peer;
import java.io.FileOutputStream;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.Channels;
import java.nio.channels.ServerSocketChannel;
import java.nio.channels.SocketChannel;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

class PeersCommandTest {
    private static final List<Peer> PEERS = List.of(
            new Peer("b\"\u001b", "omx", "02:00:00:00:00:01", "the only link", Duration.ofNanos(12_340)),
            new Peer("c", "tcp", "c:7400", "omx is\ndown", Duration.ZERO));

    @Test
    void jsonIsAnArrayOfObjects() {
        JsonNode array = JsonMapper.shared().readTree(PeersCommand.json(PEERS));
        assertThat(array.size()).isEqualTo(2);
        assertThat(array.get(0).get("name").asString()).isEqualTo("b\"\u001b");
        assertThat(array.get(0).get("roundTripNs").asLong()).isEqualTo(12_340);
        assertThat(array.get(1).get("fabric").asString()).isEqualTo("tcp");
        assertThat(array.get(1).get("why").asString()).isEqualTo("omx is\ndown");
        assertThat(PeersCommand.json(List.of())).isEqualTo("[]\n");
    }

    @Test
    void aListThatCannotBeWrittenIsAFailure() throws IOException {
        try (var full = new FileOutputStream("/dev/full")) {
            assertThatThrownBy(() -> Terminal.write("[]\n", full, Path.of("/dev/full")))
                    .isInstanceOf(CommandException.class)
                    .hasMessageContaining("standard output");
        }
    }

    @Test
    void aReaderThatHasSeenEnoughIsNoFailure(@TempDir Path directory) throws IOException {
        Path socket = directory.resolve("out");
        try (var server =
                        ServerSocketChannel.open(StandardProtocolFamily.UNIX).bind(UnixDomainSocketAddress.of(socket));
                var out = Channels.newOutputStream(SocketChannel.open(server.getLocalAddress()))) {
            server.accept().close();
            assertThat(Terminal.write("[]\n", out, socket)).isFalse();
        }
    }

    @Test
    void theTableIsAlignedAndPrintable() {
        assertThat(PeersCommand.table(PEERS)).isEqualTo("""
                NAME      FABRIC  ADDRESS            ROUND TRIP  WHY
                b"\\u001b  omx     02:00:00:00:00:01  12.3 µs     the only link
                c         tcp     c:7400             -           omx is\\u000adown
                """);
    }
}
