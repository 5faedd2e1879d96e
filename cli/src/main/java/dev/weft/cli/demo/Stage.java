package dev.weft.cli.demo;

import dev.weft.cli.CommandException;
import dev.weft.cli.Main;
import dev.weft.cli.hosts.JavaCommand;
import dev.weft.cli.hosts.TwoHosts;
import dev.weft.cli.hosts.TwoHosts.Host;
import java.io.File;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.TimeUnit;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Owns every process and file of the demo, and removes them all when closed, from any thread. */
final class Stage implements AutoCloseable {
    private static final int MTU = 1500;
    private static final long SHARED_MEMORY_WANTED_BYTES = 128L << 20;

    private final List<String> tether = tether();
    private final List<Process> processes = new ArrayList<>();
    private final CountDownLatch closing = new CountDownLatch(1);
    private @Nullable Path directory;
    private @Nullable TwoHosts hosts;

    /** Without this, there is only host A, which is this machine. */
    synchronized void makeTwoHosts() throws TwoHosts.UnavailableException {
        requireOpen();
        hosts = TwoHosts.create(MTU);
    }

    synchronized Child startBroker(Host host) throws IOException {
        var arguments = new ArrayList<>(List.of("broker", "--name", name(host), "--dir", directoryOf(host)));
        arguments.addAll(List.of("--memory-budget", "64MiB"));
        if (hosts != null) {
            arguments.addAll(List.of("--interface", TwoHosts.INTERFACE, "--insecure"));
        }
        return start("broker on host " + host, host, JavaCommand.of(Main.class, arguments));
    }

    synchronized Child startService(String role, Host host) throws IOException {
        List<String> command = JavaCommand.of(Service.class, List.of("ipc://" + directoryOf(host)));
        return start(role + " on host " + host, host, command);
    }

    /** Ctrl-C reaches the children as soon as it does this process, so their end may be noticed before the signal. */
    boolean isBeingClosed() throws InterruptedException {
        return closing.await(500, TimeUnit.MILLISECONDS);
    }

    /** Kills rather than asks, since nothing that the processes hold is wanted any more. */
    @Override
    public synchronized void close() {
        closing.countDown();
        processes.forEach(Process::destroyForcibly);
        processes.forEach(process -> process.onExit().join());
        if (hosts != null) {
            hosts.close();
        }
        if (directory != null && Files.exists(directory)) {
            try (Stream<Path> files = Files.walk(directory)) {
                for (Path file : files.sorted(Comparator.reverseOrder()).toList()) {
                    Files.delete(file);
                }
            } catch (IOException e) {
                System.err.println("weft: Cannot remove " + directory + " (" + e + "). Remove it by hand.");
            }
        }
    }

    private Child start(String role, Host host, List<String> java) throws IOException {
        List<String> command = Stream.concat(tether.stream(), java.stream()).toList();
        var builder = new ProcessBuilder(hosts == null ? command : hosts.on(host, command)).redirectErrorStream(true);
        // Settings that are meant for the user's own broker must not reach the demo's.
        builder.environment().keySet().removeIf(variable -> variable.startsWith("WEFT_"));
        Process process = builder.start();
        processes.add(process);
        return new Child(role, process);
    }

    private String directoryOf(Host host) throws IOException {
        requireOpen();
        if (directory == null) {
            var sharedMemory = new File("/dev/shm");
            directory = sharedMemory.canWrite() && sharedMemory.getUsableSpace() >= SHARED_MEMORY_WANTED_BYTES
                    ? Files.createTempDirectory(sharedMemory.toPath(), "weft-demo-")
                    : Files.createTempDirectory("weft-demo-");
        }
        return directory.resolve(name(host)).toString();
    }

    private void requireOpen() {
        if (closing.getCount() == 0) {
            throw CommandException.failure("The demo was stopped.");
        }
    }

    private static String name(Host host) {
        return host.name().toLowerCase(Locale.ROOT);
    }

    /** A prefix, where there is one, that ends a child even if the thread that started it is killed outright. */
    private static List<String> tether() {
        List<String> prefix = List.of("setpriv", "--pdeathsig", "TERM");
        try {
            Process trial = new ProcessBuilder(
                            Stream.concat(prefix.stream(), Stream.of("true")).toList())
                    .start();
            return trial.onExit().join().exitValue() == 0 ? prefix : List.of();
        } catch (IOException e) {
            return List.of();
        }
    }
}
