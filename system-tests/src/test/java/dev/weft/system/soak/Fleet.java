package dev.weft.system.soak;

import dev.weft.fabric.tck.Prerequisites;
import dev.weft.system.lab.Cable;
import dev.weft.system.lab.Cast;
import dev.weft.system.lab.Host;
import dev.weft.system.lab.Lab;
import dev.weft.system.lab.Libfabric;
import dev.weft.system.lab.Segment;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import java.util.stream.Collectors;

/**
 * The five hosts, and what runs on them. All have TCP on one bridge, and a, b and c have Open-MX on another and are the
 * storage brokers. d keeps the streams with one replica, and all reach it by libfabric. Nothing on a and e is ever ended, so that leaks show there.
 */
final class Fleet {
    private static final List<String> NAMES = List.of("a", "b", "c", "d", "e");
    private static final List<String> OPEN_MX = List.of("a", "b", "c");
    private static final String LIBFABRIC = "d";
    private static final List<String> STORAGE = List.of("a", "b", "c");
    private static final List<String> LASTING = List.of("a", "e");

    /** Commands of {@code Player}. {@code HOME} is the host's broker, and {@code <x>} is x's by TCP. */
    private static final Map<String, String> ROLES = Map.of("a", """
            witness NAME HOME; survey a
            feed news.a 1 3 singly; listen news steady; feed bulk.a 1 3 large; listen bulk steady
            feed flood.a 2 20 wide; listen ticks oldest; listen notes replay
            feed jobs.a 1 3 jobs; feed keyed.a 1 6 jobs; call price 1
            feed laneA.x 10 120 small; store single.x 2 piped; consume single billing
            witness NAME-near HOME; listen laneA steady
            witness NAME-far <b>,<d>; feed news.far 1 2 singly; listen news steady; share keyed.* keyed
            store single.x 1 piped-with-ids; store single.y 1 singly; trail single; consume single billing
            """, "b", """
            witness NAME HOME,<a>; survey b
            feed news.b 1 3 singly; listen news steady; listen bulk steady; listen flood slow
            listen ticks latest; share jobs.* any; share keyed.* keyed; answer price; tackle chores dead
            feed laneB.x 10 120 small
            witness NAME-near HOME,<a>; listen laneB steady
            """, "c", """
            witness NAME HOME,<e>; survey c
            feed news.c 1 3 singly; listen news steady; listen news brief; feed bulk.c 1 3 large; listen bulk steady
            feed ticks.c 1 25 small; feed notes.c 1 3 small; share jobs.* any; call price 1; assign chores 1
            """, "d", """
            witness NAME HOME; survey d
            feed news.d 1 3 singly; listen news steady; listen bulk steady; listen ticks fail; listen ticks oldest
            feed jobs.d 1 3 jobs; feed keyed.d 1 6 jobs; answer price; tackle chores dead
            """, "e", """
            witness NAME HOME; survey e
            feed news.e 1 3 singly; listen news steady; listen news brief; listen bulk steady; listen flood stuck
            listen ticks latest; listen ticks fail; share jobs.* any; share keyed.* keyed; answer price
            tackle chores dead; oversee chores dead; store triple.x 2 piped; consume triple billing
            witness NAME-far <c>,<b>; call price 1
            store triple.x 1 piped-with-ids; store triple.y 1 singly; trail triple; consume triple billing
            """);

    private static final String STREAMS =
            "keep single 1 0; keep notes 1 5; keep dead 1 0; keep triple 3 0; keep chores 3 0";

    final Segment segment;
    final List<Site> sites = new ArrayList<>();

    Fleet(Lab lab, Watch watch) {
        Prerequisites.requireProgram("nft");
        segment = lab.segment();
        String tls = lab.file("tls").toString();
        List<Host> hosts = NAMES.stream().map(segment::host).toList();
        List<Cable> ipCables = segment.addSecondBridge();
        hosts.getFirst().weft("keygen", tls).awaitSuccess();
        for (Host host : hosts) {
            String name = host.name();
            Cable ip = ipCables.get(NAMES.indexOf(name));
            ip.address(address(name));
            String roles = ROLES.get(name).replace("HOME", host.url());
            for (String other : NAMES) {
                roles = roles.replace("<" + other + ">", tcp(other));
            }
            sites.add(new Site(
                    host.with("WEFT_TLS_DIR", tls),
                    OPEN_MX.contains(name) ? List.of(segment.cable(host), ip) : List.of(ip),
                    options(name, lab.file("data-" + name)),
                    List.of(roles.split("; |\n")),
                    watch));
        }
    }

    /** For each host, its peers as a survey lists them when all is well. */
    static Map<String, String> bestFabrics() {
        Map<String, String> all = new TreeMap<>();
        for (String name : NAMES) {
            all.put(
                    name,
                    NAMES.stream()
                            .filter(peer -> !peer.equals(name))
                            .map(peer -> peer + "=" + bestFabric(List.of(name, peer)))
                            .collect(Collectors.joining(",", "[", "]")));
        }
        return all;
    }

    /** Gives each task a thread. */
    static CompletableFuture<Void> together(List<Runnable> tasks) {
        return CompletableFuture.allOf(tasks.stream()
                .map(task ->
                        CompletableFuture.runAsync(task, Thread.ofPlatform().daemon()::start))
                .toArray(CompletableFuture[]::new));
    }

    void connect() {
        sites.forEach(Site::startBroker);
        onAll(Site::startService);
    }

    /** Needs the whole mesh. */
    void startTraffic() {
        site("d").service().play(STREAMS.split("; "));
        onAll(Site::startRoles);
    }

    /** By the name of a stream, the service whose {@code Books} check it. */
    Map<String, Cast> bookkeepers() {
        return Map.of("single", site("a").service(), "triple", site("e").service());
    }

    List<Site> lasting() {
        return LASTING.stream().map(this::site).toList();
    }

    private void onAll(Consumer<Site> step) {
        together(sites.stream().<Runnable>map(site -> () -> step.accept(site)).toList())
                .join();
    }

    private Site site(String name) {
        return sites.get(NAMES.indexOf(name));
    }

    private static String bestFabric(List<String> pair) {
        if (pair.contains(LIBFABRIC)) {
            return "ofi";
        }
        return OPEN_MX.containsAll(pair) ? "omx" : "tcp";
    }

    private static List<String> options(String name, Path data) {
        List<String> options = new ArrayList<>(List.of("--memory-budget", "80MiB", "--stall-limit", "15s"));
        options.addAll(List.of("--listen", tcp(name)));
        NAMES.forEach(peer -> options.addAll(List.of("--peer", tcp(peer))));
        if (name.equals(LIBFABRIC)) {
            options.addAll(List.of("--listen", Libfabric.url(address(name), "tcp")));
        }
        if (OPEN_MX.contains(name)) {
            options.addAll(List.of("--interface", Segment.INTERFACE));
        }
        if (STORAGE.contains(name) || name.equals("d")) {
            options.addAll(List.of("--data", data.toString()));
        }
        if (STORAGE.contains(name)) {
            options.addAll(List.of("--replica-log", "1MiB"));
            STORAGE.forEach(each -> options.addAll(List.of("--replica", each + "=" + address(each) + ":7500")));
        }
        return options;
    }

    private static String tcp(String name) {
        return "tcp://" + address(name) + ":7400";
    }

    private static String address(String name) {
        return "192.0.2." + (NAMES.indexOf(name) + 1);
    }
}
