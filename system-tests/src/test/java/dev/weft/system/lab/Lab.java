package dev.weft.system.lab;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.harness.process.Command;
import dev.weft.harness.process.ProcessGroup;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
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

    private static final String PATH = System.getenv("PATH") + ":/usr/sbin:/sbin";

    private final List<Child> children = new CopyOnWriteArrayList<>();
    private final AtomicInteger started = new AtomicInteger();
    private Path files;
    private ProcessGroup processes;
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
        processes = new ProcessGroup("test");
    }

    @Override
    public void afterEach(ExtensionContext context) throws IOException {
        if (processes == null) {
            return;
        }
        boolean failed = context.getExecutionException().isPresent();
        if (failed) {
            var logs = new StringBuilder("==== " + context.getDisplayName() + ": logs are kept in " + files + "\n");
            children.forEach(child -> logs.append(child.describe()));
            System.err.println(logs);
        }
        processes.kill();
        try (Stream<Path> all = Files.list(files)) {
            assertThat(all)
                    .as("JVM crash reports")
                    .noneMatch(file -> file.toString().contains("hs_err_pid"));
        }
        assertThat(children)
                .as("processes that have logged an internal error, in %s", files)
                .noneMatch(child -> child.errors().contains("Internal error"));
        if (!failed) {
            ProcessGroup.deleteTree(files);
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
        return new Segment(this, processes);
    }

    String compilers() {
        return compilers;
    }

    Host host(String name, List<String> launcher) {
        return new Host(this, name, launcher, processes.file(name), Map.of());
    }

    /** The launcher must replace itself with the command, so that the child's id is the command's. */
    Child start(String name, List<String> launcher, List<String> command, Map<String, String> environment) {
        Map<String, String> all = new HashMap<>(Command.of(launcher, command).environment());
        all.keySet().removeIf(key -> key.endsWith("JAVA_OPTIONS") || key.equals("JAVA_TOOL_OPTIONS"));
        all.putAll(Map.of("PATH", PATH, "WEFT_NO_BUILD", "1"));
        all.putAll(environment);
        all.merge("WEFT_JAVA_OPTS", compilers, (own, flag) -> flag + " " + own);
        Path logs = files.resolve(started.getAndIncrement() + "-" + name);
        var child =
                new Child(processes.start(new Command(launcher, command, all, files), logs), String.join(" ", command));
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
}
