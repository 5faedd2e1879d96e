package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.Stream;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Owns all that one test starts. It ends every process afterwards, and shows their logs if the test failed. */
public final class Lab implements BeforeEachCallback, AfterEachCallback {
    /** The root of the source tree. */
    public static final Path ROOT =
            Path.of(System.getProperty("weft.root", "..")).toAbsolutePath();

    /** The kernel kills a process when the thread that started it ends, so all start from one that lasts. */
    private static final Executor STARTER = Executors.newSingleThreadExecutor(
            Thread.ofPlatform().daemon().name("starter").factory());

    private static final List<String> DIE_WITH_PARENT = List.of("setpriv", "--pdeathsig", "KILL");
    private static final String PATH = System.getenv("PATH") + ":/usr/sbin:/sbin";

    private final List<Child> children = new CopyOnWriteArrayList<>();
    private final AtomicInteger started = new AtomicInteger();
    private final Thread onEarlyExit = new Thread(this::tearDown);
    private Path files;
    private Path sharedMemory;
    private String compilers = "-XX:TieredStopAtLevel=1";

    /** Its JVMs have the optimising compiler, as in production. That costs a short and modest load more than it saves. */
    public static Lab optimised() {
        var lab = new Lab();
        lab.compilers = "-XX:TieredStopAtLevel=4";
        return lab;
    }

    @Override
    public void beforeEach(ExtensionContext context) throws IOException {
        open(context.getRequiredTestMethod().getName());
    }

    /** For a program that is no test. Its processes end with the JVM, and its files stay. */
    public void open(String name) throws IOException {
        Prerequisites.requireProgram("setpriv");
        files = Files.createTempDirectory(ROOT.resolve("system-tests/target"), name + "-");
        sharedMemory = Files.createTempDirectory(Path.of("/dev/shm"), "weft-test-");
        Runtime.getRuntime().addShutdownHook(onEarlyExit);
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        if (sharedMemory == null) {
            return;
        }
        boolean failed = context.getExecutionException().isPresent();
        if (failed) {
            var logs = new StringBuilder("==== " + context.getDisplayName() + ": logs are kept in " + files + "\n");
            children.forEach(child -> logs.append(child.describe()));
            System.err.println(logs);
        }
        Runtime.getRuntime().removeShutdownHook(onEarlyExit);
        tearDown();
        try (Stream<Path> all = Files.list(files)) {
            assertThat(all)
                    .as("JVM crash reports")
                    .noneMatch(file -> file.toString().contains("hs_err_pid"));
        }
        assertThat(children)
                .as("processes that have logged an internal error, in %s", files)
                .noneMatch(child -> child.errors().contains("Internal error"));
        if (!failed) {
            delete(files);
        }
    }

    /** A path for a file that is removed after the test. */
    public Path file(String name) {
        return files.resolve(name);
    }

    /** This machine, with a broker directory of the test's own. Only for tests that use no network. */
    public Host localHost() {
        return host("local", List.of());
    }

    /** A new Ethernet segment, to which hosts can be added. */
    public Segment segment() {
        return new Segment(this);
    }

    String compilers() {
        return compilers;
    }

    Host host(String name, List<String> launcher) {
        return new Host(this, name, launcher, sharedMemory.resolve(name), Map.of());
    }

    /** The launcher must replace itself with the command, so that the child's id is the command's. */
    Child start(String name, List<String> launcher, List<String> command, Map<String, String> environment) {
        List<String> words = Stream.of(launcher, DIE_WITH_PARENT, command)
                .flatMap(List::stream)
                .toList();
        var builder = new ProcessBuilder(words).directory(files.toFile());
        builder.environment().keySet().removeIf(key -> key.startsWith("WEFT_") || key.endsWith("JAVA_OPTIONS"));
        builder.environment().remove("JAVA_TOOL_OPTIONS");
        builder.environment().putAll(Map.of("PATH", PATH, "WEFT_NO_BUILD", "1"));
        builder.environment().putAll(environment);
        builder.environment().merge("WEFT_JAVA_OPTS", compilers, (own, flag) -> flag + " " + own);
        Path logs = files.resolve(started.getAndIncrement() + "-" + name);
        Child child = CompletableFuture.supplyAsync(() -> new Child(builder, String.join(" ", command), logs), STARTER)
                .join();
        children.add(child);
        return child;
    }

    /** Runs a tool that must succeed, and returns its output. */
    String run(List<String> launcher, String... command) {
        Child tool = start(Path.of(command[0]).getFileName().toString(), launcher, List.of(command), Map.of());
        String output = tool.awaitSuccess().output();
        children.remove(tool);
        tool.deleteLogs();
        return output;
    }

    private void tearDown() {
        children.reversed().forEach(Child::killWithDescendants);
        delete(sharedMemory);
    }

    private static void delete(Path tree) {
        try (Stream<Path> all = Files.walk(tree)) {
            for (Path path : all.sorted(Comparator.reverseOrder()).toList()) {
                Files.delete(path);
            }
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }
}
