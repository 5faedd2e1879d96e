package dev.weft.system.raw;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.system.lab.Child;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Wait;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;

/** A broker process that listens on a free port of loopback, and the raw connections to it. */
final class LoopbackBroker implements AutoCloseable {
    private final List<RawClient> clients = new ArrayList<>();
    private final Child process;
    private final int port;

    LoopbackBroker(Host host, String... options) {
        var all = new ArrayList<>(List.of("--insecure", "--listen", "tcp://127.0.0.1:0"));
        all.addAll(List.of(options));
        process = host.broker(all.toArray(String[]::new)).awaitLog("ready");
        var url = Pattern.compile("tcp://127\\.0\\.0\\.1:([1-9]\\d*)").matcher(process.errors());
        assertThat(url.find()).as("a port in %s", process.errors()).isTrue();
        port = Integer.parseInt(url.group(1));
    }

    String url() {
        return "tcp://127.0.0.1:" + port;
    }

    RawClient connect() throws IOException {
        clients.add(new RawClient(port));
        return clients.getLast();
    }

    RawClient client(String name) throws IOException {
        return connect().shakeHands(name);
    }

    /** Waits for the first line that the broker logs about a client. */
    String awaitLogAbout(String name) {
        return Wait.patiently("a line about " + name)
                .until(
                        () -> process.errors()
                                .lines()
                                .filter(line -> line.contains("Client " + name))
                                .findFirst()
                                .orElse(""),
                        line -> !line.isEmpty());
    }

    /** Closes the raw connections. The lab ends the process. */
    @Override
    public void close() throws IOException {
        for (RawClient client : clients) {
            client.close();
        }
    }
}
