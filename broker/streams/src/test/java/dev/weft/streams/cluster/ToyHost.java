package dev.weft.streams.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** A network and mount namespace that runs a {@link ToyMember}. Its output is in a file that outlasts restarts. */
final class ToyHost implements AutoCloseable {
    final Path disk;
    private final Path home;
    private final Process namespace;
    private final BufferedReader output;
    private final StringBuilder line = new StringBuilder();
    private @Nullable Process member;
    private String status = "";
    private long count;

    /** With no parent, it is a new user namespace too. */
    ToyHost(Path home, @Nullable ToyHost parent) throws IOException {
        this.home = home;
        disk = Files.createDirectories(home.resolve("disk"));
        Files.createDirectories(home.resolve("shm"));
        output = Files.newBufferedReader(Files.createFile(home.resolve("output")));
        List<String> command = parent == null ? new ArrayList<>() : parent.enter();
        command.addAll(List.of("unshare", parent == null ? "-rnm" : "-nm", "sh", "-c", "echo; exec cat"));
        namespace = new ProcessBuilder(command).start();
        Prerequisites.require(namespace.getInputStream().read() > 0, "user namespaces are not allowed");
        run("ip link set lo up; mount -t tmpfs -o size=128m none " + home.resolve("shm"));
    }

    long namespaceId() {
        return namespace.pid();
    }

    /** Runs a shell script in the namespaces. */
    void run(String script) throws IOException {
        List<String> command = enter();
        command.addAll(List.of("sh", "-ec", "PATH=$PATH:/usr/sbin:/sbin; " + script));
        Process shell = new ProcessBuilder(command).redirectErrorStream(true).start();
        String said = new String(shell.getInputStream().readAllBytes(), StandardCharsets.UTF_8);
        assertThat(shell.onExit().join().exitValue()).as(script + ": " + said).isZero();
    }

    /** The disk as the member sees it. */
    Path mountedDisk() {
        return Path.of("/proc/" + namespace.pid() + "/root" + disk);
    }

    void start(String members, int self, int window, int maxLength) throws IOException {
        List<String> command = enter();

        command.addAll(List.of(
                "setpriv",
                "--pdeathsig=KILL",
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-Xmx128m",
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "-Djdk.net.hosts.file=" + home.resolveSibling("hosts"),
                "-cp",
                System.getProperty("java.class.path"),
                ToyMember.class.getName()));
        Stream.of(members, self, disk.resolve("log"), home.resolve("shm/log"), window, maxLength)
                .forEach(argument -> command.add(argument.toString()));
        member = new ProcessBuilder(command)
                .redirectErrorStream(true)
                .redirectOutput(
                        ProcessBuilder.Redirect.appendTo(home.resolve("output").toFile()))
                .start();
    }

    void signal(String name) throws IOException {
        run("kill -" + name + " " + member.pid());
    }

    boolean isRunning() {
        return member != null && member.isAlive();
    }

    void kill() {
        if (member != null) {
            member.destroyForcibly().onExit().join();
            member = null;
        }
    }

    /** Reads what it has printed since, and checks each command against the one history that all must share. */
    void read(Map<Long, Long> history) {
        try {
            for (int c = output.read(); c >= 0; c = output.read()) {
                if (c == '\n') {
                    take(line.toString(), history);
                    line.setLength(0);
                } else {
                    line.append((char) c);
                }
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
        status = member == null ? "" : status;
    }

    String status() {
        return status;
    }

    long count() {
        return count;
    }

    @Override
    public void close() throws IOException {
        kill();
        namespace.destroyForcibly();
        output.close();
    }

    @Override
    public String toString() {
        return home.getFileName() + " at " + count + ": " + status;
    }

    private void take(String text, Map<Long, Long> history) {
        if (text.startsWith("applied ")) {
            String[] words = text.split(" ");
            count = Long.parseLong(words[1]);
            long hash = Long.parseLong(words[2]);
            if (history.computeIfAbsent(count, first -> hash) != hash) {
                throw new AssertionError(this + " has applied another command than was applied before");
            }
        } else if (text.startsWith("status ")) {
            status = text.substring("status ".length());
        } else {
            assertThat(text).as(toString()).doesNotStartWith("violation").doesNotContain("fatal error");
        }
    }

    private List<String> enter() {
        return new ArrayList<>(
                List.of("nsenter", "-t", "" + namespace.pid(), "-U", "-n", "-m", "--preserve-credentials"));
    }
}
