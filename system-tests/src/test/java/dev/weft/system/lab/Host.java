package dev.weft.system.lab;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.services.Receiver;
import dev.weft.system.services.Sender;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;

/** A place to start processes. Its clients find its broker through WEFT_URL. */
public final class Host {
    /** The flag that every JVM with the SDK needs. */
    public static final String ADD_OPENS = "--add-opens=java.base/jdk.internal.misc=ALL-UNNAMED";

    /** The JDK that runs the tests. */
    public static final Path JDK = Path.of(System.getProperty("java.home"));

    /** For {@code --http}. A host on a segment has a loopback of its own, so the port is always free there. */
    public static final String HTTP = "127.0.0.1:8080";

    /** The flags for the class-data archive of {@code ./weft}. It serves a class path that begins with weft.jar. */
    public static final List<String> ARCHIVE =
            List.of("-XX:SharedArchiveFile=" + Lab.ROOT + "/cli/target/weft.jsa", "-Xlog:cds*=off,aot*=off");

    private static final String CLASSPATH = "CLASSPATH";

    private final Lab lab;
    private final String name;
    private final List<String> launcher;
    private final Path directory;
    private final Map<String, String> environment;

    Host(Lab lab, String name, List<String> launcher, Path directory, Map<String, String> environment) {
        this.lab = lab;
        this.name = name;
        this.launcher = launcher;
        this.directory = directory;
        this.environment = environment;
    }

    public String name() {
        return name;
    }

    /** The same host, with the name and directory of a second broker. */
    public Host twin(String twinName) {
        return lab.host(twinName, launcher);
    }

    /** The broker's shared-memory directory. */
    public Path directory() {
        return directory;
    }

    /** Where clients on this host find its broker. */
    public String url() {
        return "ipc://" + directory;
    }

    /** The same host, with one more environment variable for what is started through the result. */
    public Host with(String variable, String value) {
        Map<String, String> more = new HashMap<>(environment);
        more.put(variable, value);
        return new Host(lab, name, launcher, directory, more);
    }

    /** The same host, whose clients use a broker's {@code omx://} URL. Its services get the adapter beside the SDK. */
    public Host withOpenMx(String url) {
        return with("WEFT_URL", url)
                .with(
                        CLASSPATH,
                        Lab.ROOT
                                .resolve("fabric-adapters/openmx/target/classes")
                                .toString());
    }

    /** The same host, with commands run through a program that replaces itself with them. */
    public Host through(String... wrapper) {
        return new Host(lab, name, join(launcher, wrapper), directory, environment);
    }

    /** The same host of a segment, where what is started through the result finds a file system of this size at the path. */
    public Host withDisk(Path path, int mebibytes) {
        Prerequisites.requireProgram("mount");
        String script =
                "mkdir \"$0\"; mount -t tmpfs -o size=" + mebibytes + "m none \"$0\"; echo holding >&2; exec cat";
        Child holder = start("disk", List.of("unshare", "-m", "sh", "-ec", script, path.toString()))
                .awaitLog("holding");
        return through("nsenter", "--target", Long.toString(holder.pid()), "--mount", "--wd");
    }

    public Child start(String label, List<String> command) {
        Map<String, String> all = new HashMap<>(Map.of("WEFT_URL", url()));
        all.putAll(environment);
        return lab.start(name + "-" + label, launcher, command, all);
    }

    /** Runs a tool that must succeed, and returns its output. */
    public String run(String... command) {
        return lab.run(launcher, command);
    }

    public Child weft(String command, String... arguments) {
        return start(command, join(List.of(Lab.ROOT.resolve("weft").toString(), command), arguments));
    }

    /** Starts this host's broker, and does not wait for it. */
    public Child broker(String... options) {
        return weft(
                "broker",
                join(List.of("--name", name, "--dir", directory.toString()), options)
                        .toArray(String[]::new));
    }

    /** Starts {@code weft sub} and waits until it is active. */
    public Child sub(String... arguments) {
        return weft("sub", arguments).awaitLog("subscribed");
    }

    /** Starts a {@link Sender} and waits until it is connected. */
    public Child sender(int connections, String... streams) {
        return quickService(Sender.class, connections, streams).awaitLog("publishing");
    }

    /** Starts a {@link Receiver} and waits until it is active. */
    public Child receiver(int connections, String... subscriptions) {
        return quickService(Receiver.class, connections, subscriptions).awaitLog("subscribed");
    }

    /** Starts a service with the SDK alone on its class path. */
    public Child service(Path jdk, List<String> flags, Class<?> main, int connections, String... arguments) {
        try {
            String sdk = Files.readString(Lab.ROOT.resolve("system-tests/target/sdk.classpath"));
            String more = environment.containsKey(CLASSPATH) ? ":" + environment.get(CLASSPATH) : "";
            return service(jdk, flags, sdk + more, main, connections, arguments);
        } catch (IOException e) {
            throw new UncheckedIOException("The system tests run in 'mvn verify', which writes this file.", e);
        }
    }

    /** Starts a service in half the time, by taking the SDK from the jars and the archive of {@code ./weft}. */
    Child quickService(Class<?> main, int connections, String... arguments) {
        if (environment.containsKey(CLASSPATH)) {
            return service(JDK, List.of(ADD_OPENS), main, connections, arguments);
        }
        return service(JDK, join(ARCHIVE, ADD_OPENS), Lab.ROOT + "/cli/target/weft.jar", main, connections, arguments);
    }

    private Child service(
            Path jdk, List<String> flags, String libraries, Class<?> main, int connections, String... arguments) {
        List<String> command = new ArrayList<>(List.of(jdk + "/bin/java", "-XX:+UseSerialGC", lab.compilers()));
        command.addAll(List.of("-Xms32m", "-Xmx512m", "-XX:+ExitOnOutOfMemoryError"));
        command.addAll(flags);
        command.addAll(List.of("-cp", libraries + ":" + Lab.ROOT + "/system-tests/target/classes"));
        command.addAll(List.of(main.getName(), Integer.toString(connections)));
        return start(main.getSimpleName(), join(command, arguments));
    }

    /** Starts a JVM that is tuned for a short life. */
    public Child java(Path jdk, String label, String... arguments) {
        List<String> java = List.of(jdk + "/bin/java", "-XX:TieredStopAtLevel=1", "-XX:+UseSerialGC");
        return start(label, join(java, arguments));
    }

    /** Waits until {@code weft peers} lists all these hosts, and returns its JSON. */
    public String awaitPeers(List<Host> peers) {
        return Wait.patiently("the peers of " + name)
                .until(
                        () -> weft("peers", "--json").awaitSuccess().output(),
                        json -> peers.stream().allMatch(peer -> json.contains('"' + peer.name + '"')));
    }

    /** Fetches a page from a broker that was started with {@link #HTTP}. */
    public String actuator(String page) {
        return run(curl("/actuator/" + page, "-f", "--max-time", "60").toArray(String[]::new));
    }

    /** What a web server said. */
    public record Answer(int status, String body) {}

    /** Asks the server at {@link #HTTP}, with more options for curl. */
    public Answer http(String path, String... options) {
        String text = run(join(curl(path, options), "--max-time", "60", "-w", "%{http_code}")
                .toArray(String[]::new));
        int end = text.length() - 3;
        return new Answer(Integer.parseInt(text.substring(end)), text.substring(0, end));
    }

    /** The command that fetches a path from {@link #HTTP}. */
    public static List<String> curl(String path, String... options) {
        Prerequisites.requireProgram("curl");
        return join(List.of("curl", "-q", "-sS", "--noproxy", "*", "http://" + HTTP + path), options);
    }

    public Metrics metrics() {
        return new Metrics(actuator("prometheus"));
    }

    static List<String> join(List<String> first, String... rest) {
        return Stream.concat(first.stream(), Stream.of(rest)).toList();
    }
}
