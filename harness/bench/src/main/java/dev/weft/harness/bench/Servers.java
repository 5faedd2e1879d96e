package dev.weft.harness.bench;

import dev.weft.harness.process.Command;
import dev.weft.harness.process.JavaCommand;
import dev.weft.harness.process.LoggedProcess;
import dev.weft.harness.process.ProcessGroup;
import dev.weft.server.keys.Authority;
import dev.weft.server.keys.KeyFiles;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.security.GeneralSecurityException;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;

/** The servers of a benchmark, in a group of the caller's. */
public final class Servers {
    private static final Duration START_LIMIT = Duration.ofSeconds(60);
    private static final int MAX_COMPLAINTS = 20;

    private final List<LoggedProcess> all = new ArrayList<>();
    private final List<LoggedProcess> brokers = new ArrayList<>();
    private final ProcessGroup group;

    public Servers(ProcessGroup group) {
        this.group = group;
    }

    public Path file(String name) {
        return group.file(name);
    }

    /** A TLS directory for brokers, which is made on first use. */
    public Path certificates() throws IOException {
        Path tls = file("tls");
        if (!Files.exists(tls)) {
            try {
                Authority authority = Authority.create();
                KeyFiles.writePair(Files.createDirectory(tls), "ca", authority.own(), false);
                KeyFiles.writePair(tls, "broker", authority.issue("broker", true, Authority.DAYS), false);
            } catch (GeneralSecurityException e) {
                throw new BenchException("The benchmark has no certificates: " + e, e);
            }
        }
        return tls;
    }

    /**
     * Starts a Weft broker, and returns the URL for its clients.
     *
     * @param settings those that are not the defaults, like {@code insecure=true}
     */
    public String startBroker(String name, List<String> launcher, String... settings) {
        List<String> arguments = new ArrayList<>(List.of("name=" + name, "dir=" + file(name)));
        arguments.addAll(List.of(settings));
        brokers.add(start(name, launcher, JavaCommand.broker(MeteredBroker.class, Jvm.usersFlags(), arguments)));
        return "ipc://" + file(name);
    }

    public LoggedProcess start(String name, List<String> launcher, List<String> command) {
        all.add(group.start(Command.of(launcher, command), file(name)));
        return all.getLast();
    }

    /** The heap bytes that the Weft brokers have allocated so far, or NaN if there is none. */
    double allocatedByBrokers() throws IOException, InterruptedException {
        double bytes = brokers.isEmpty() ? Double.NaN : 0;
        for (LoggedProcess broker : brokers) {
            bytes += MeteredBroker.ask(broker);
        }
        return bytes;
    }

    /** Waits until every server has logged the text. */
    public void awaitLog(String text) throws InterruptedException {
        for (LoggedProcess server : all) {
            server.awaitLog("The benchmark's server", text, START_LIMIT);
        }
    }

    /** Waits until the brokers serve. */
    public void awaitBrokers() throws InterruptedException {
        awaitLog(" ready");
    }

    /** The end of what they have logged, to explain a failure. */
    public List<String> complaints() {
        List<String> lines = all.stream()
                .filter(server -> Files.exists(server.errorFile()))
                .flatMap(server -> (server.output() + server.errors()).lines())
                .filter(line -> !line.startsWith(MeteredBroker.PREFIX))
                .toList();
        return lines.subList(Math.max(0, lines.size() - MAX_COMPLAINTS), lines.size());
    }

    public List<ProcessHandle> processes() {
        return all.stream().map(server -> server.process().toHandle()).toList();
    }
}
