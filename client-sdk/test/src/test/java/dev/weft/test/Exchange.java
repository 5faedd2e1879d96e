package dev.weft.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import dev.weft.client.Message;
import dev.weft.client.Messages;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.fabric.FabricUrl;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.UUID;

/** Shows that a broker works. */
final class Exchange {
    static final Duration PATIENCE = Duration.ofSeconds(30);

    private Exchange() {}

    static void assertDelivers(Weft from, Weft to) {
        String text = UUID.randomUUID().toString();
        Messages all = to.subscribe(">");
        all.active().block(PATIENCE);
        from.publish("greeting", text.getBytes(UTF_8)).block(PATIENCE);
        assertThat(all.map(Message::text).blockFirst(PATIENCE)).isEqualTo(text);
    }

    static void assertServes(String url) {
        try (Weft weft = Weft.connect(url)) {
            assertDelivers(weft, weft);
        }
    }

    static void assertGone(String url) {
        assertThatThrownBy(() -> Weft.connect(url)).isInstanceOf(WeftException.class);
        if (url.startsWith("ipc")) {
            assertThat(Path.of(FabricUrl.parse(url).address())).doesNotExist();
        }
    }

    static List<String> weftThreads() {
        return Thread.getAllStackTraces().keySet().stream()
                .map(Thread::getName)
                .filter(name -> name.startsWith("weft-"))
                .toList();
    }
}
