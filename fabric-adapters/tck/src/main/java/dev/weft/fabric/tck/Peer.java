package dev.weft.fabric.tck;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Internal;
import java.io.BufferedReader;
import java.io.IOException;
import java.io.InputStreamReader;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;

/**
 * Another JVM that sends frames of {@link FabricContract#mixedLength} without end. A launcher, such as {@code unshare},
 * comes before its command line and must replace itself with it.
 */
@Internal
public final class Peer implements AutoCloseable {
    private static final String READY = "ready ";
    private static final String ECHO = "echo ";

    private final Process process;
    private final FabricUrl url;

    private Peer(Class<? extends FabricContract> contract, String role, FabricUrl url, String... launcher) {
        var command = new ArrayList<>(List.of(launcher));
        Collections.addAll(
                command,
                Path.of(System.getProperty("java.home"), "bin", "java").toString(),
                "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED",
                "--enable-native-access=ALL-UNNAMED",
                "-XX:TieredStopAtLevel=1",
                "-XX:+UseSerialGC",
                "-XX:-UsePerfData",
                "-cp",
                System.getProperty("java.class.path"),
                Peer.class.getName(),
                contract.getName(),
                role,
                url.toString());
        try {
            process = new ProcessBuilder(command).redirectErrorStream(true).start();
            this.url = readUrl();
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    /** Starts a JVM that listens, with the provider of the given test class. */
    public static Peer listening(Class<? extends FabricContract> contract, FabricUrl url, String... launcher) {
        return new Peer(contract, "listen", url, launcher);
    }

    /** Starts a JVM that connects, with the provider and set-up of the given test class. */
    public static Peer connecting(Class<? extends FabricContract> contract, FabricUrl url, String... launcher) {
        return new Peer(contract, "connect", url, launcher);
    }

    /** Starts a JVM that keeps so many links open, and only sends back what it gets. */
    static Peer echoing(Class<? extends FabricContract> contract, FabricUrl url, int links) {
        return new Peer(contract, ECHO + links, url);
    }

    /** The URL as bound, for a peer that listens. */
    public FabricUrl url() {
        return url;
    }

    public ProcessHandle process() {
        return process.toHandle();
    }

    /** Sends SIGKILL and waits for the end. */
    public void kill() {
        process.destroyForcibly().onExit().join();
    }

    @Override
    public void close() {
        kill();
    }

    private FabricUrl readUrl() throws IOException {
        var output = new BufferedReader(new InputStreamReader(process.getInputStream(), StandardCharsets.UTF_8));
        var before = new StringBuilder();
        for (String line = output.readLine(); line != null; line = output.readLine()) {
            if (line.startsWith(READY)) {
                return FabricUrl.parse(line.substring(READY.length()));
            }
            before.append('\n').append(line);
        }
        throw new AssertionError("The peer did not start:" + before);
    }

    /** Runs until its standard input ends, so that it cannot outlive the test. */
    public static void main(String[] arguments) throws ReflectiveOperationException, IOException {
        var constructor =
                Class.forName(arguments[0]).asSubclass(FabricContract.class).getDeclaredConstructor();
        constructor.setAccessible(true);
        FabricContract contract = constructor.newInstance();
        FabricUrl url = FabricUrl.parse(arguments[2]);
        if (arguments[1].startsWith(ECHO)) {
            int links = Integer.parseInt(arguments[1].substring(ECHO.length()));
            var thread = new Thread(new Echoes(contract.provider(), url, links));
            thread.setDaemon(true);
            thread.start();
            serve(url);
            return;
        }
        try (var node = new Node(contract.provider(), FabricContract::mixedLength)) {
            if (arguments[1].equals("listen")) {
                url = node.listen(url, probe -> probe.send(Integer.MAX_VALUE));
            } else {
                node.run(() -> contract.prepareToConnect(node.fabrics()));
                node.connect(url).send(Integer.MAX_VALUE);
            }
            serve(url);
        }
    }

    private static void serve(FabricUrl url) throws IOException {
        System.out.println(READY + url);
        System.in.transferTo(OutputStream.nullOutputStream());
    }
}
