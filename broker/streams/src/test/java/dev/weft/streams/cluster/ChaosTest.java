package dev.weft.streams.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.tck.Prerequisites;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.agrona.CloseHelper;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.CleanupMode;
import org.junit.jupiter.api.io.TempDir;

/**
 * Breaks a cluster of real processes again and again, under load. No two members may ever apply different commands
 * under one number, and after each round all must catch up. The short form only moves a member, which no other
 * test does. The long form is {@code -Drounds=N}, and takes {@code seed}, {@code members} and {@code fault}.
 */
class ChaosTest {
    private enum Fault {
        KILL,
        KILL_ALL,
        KILL_WHILE_STARTING,
        PAUSE,
        CUT_OFF,
        CUT_ONE_WAY,
        LOSE_PACKETS,
        WIPE,
        FLIP_BIT,
        FALL_BEHIND,
        FILL_DISK,
        MOVE
    }

    private static final int WINDOW = 8;
    private static final int MAX_LENGTH = 2 << 20;
    /** Enough commands for the log to be trimmed past a member. */
    private static final int MANY = 1500;

    private final boolean isLong = Integer.getInteger("rounds") != null;
    private final long seed = Long.getLong("seed", isLong ? System.nanoTime() : 1);
    private final int size = Integer.getInteger("members", 3);
    private final Random random = new Random(seed);
    private final List<ToyHost> hosts = new ArrayList<>();
    private final Map<ToyHost, String> addresses = new HashMap<>();
    private final TreeMap<Long, Long> history = new TreeMap<>(Map.of(0L, 0L));
    private final List<Long> failoversMs = new ArrayList<>();
    private int moves;

    @TempDir(cleanup = CleanupMode.ON_SUCCESS)
    Path home;

    @Test
    void membersAgreeOnOneHistoryThroughEveryFault() throws Exception {
        Stream.of("unshare", "nsenter", "setpriv", "ip", "nft").forEach(Prerequisites::requireProgram);
        System.out.println("ChaosTest has the seed " + seed + ", files in " + home);
        try (var hub = new ToyHost(home.resolve("hub"), null)) {
            build(hub);
            for (int round = 1; round <= Integer.getInteger("rounds", 1); round++) {
                awaitProgress(hosts, 20);
                String only = System.getProperty("fault", isLong ? null : Fault.MOVE.name());
                Fault fault =
                        only != null ? Fault.valueOf(only) : Fault.values()[random.nextInt(Fault.values().length)];
                ToyHost victim = random.nextInt(3) > 0 ? leader() : hosts.get(random.nextInt(size));
                long startNs = System.nanoTime();
                System.out.println("Round " + round + ": " + fault + " " + victim);
                inflict(fault, victim);
                awaitProgress(hosts, 20);
                System.out.println("  all well after " + msSince(startNs) + " ms");
            }
            Collections.sort(failoversMs);
            System.out.println("Milliseconds until the others went on without their leader: " + failoversMs);
        } finally {
            CloseHelper.closeAll(hosts);
        }
    }

    private void build(ToyHost hub) throws IOException {
        hub.run("ip link add hub type bridge; ip link set hub up");
        for (int i = 0; i < size; i++) {
            var host = new ToyHost(home.resolve("m" + i), hub);
            hosts.add(host);
            hub.run("ip link add v%d master hub up type veth peer name eth0 netns %d".formatted(i, host.namespaceId()));
            host.run("ip link set eth0 up");
        }
        hosts.get(0).run("mount -t tmpfs -o size=400m none " + hosts.get(0).disk);
        for (ToyHost host : hosts) {
            start(host);
            giveNewAddress(host);
        }
    }

    private void inflict(Fault fault, ToyHost victim) throws Exception {
        Thread.sleep(random.nextInt(300));
        switch (fault) {
            case KILL -> {
                victim.kill();
                if (random.nextBoolean()) {
                    awaitOthers(victim);
                }
                start(victim);
            }
            case KILL_ALL -> {
                hosts.forEach(ToyHost::kill);
                for (ToyHost host : hosts) {
                    start(host);
                }
            }
            case KILL_WHILE_STARTING -> {
                victim.kill();
                if (random.nextBoolean()) {
                    SyncedFiles.deleteTree(victim.mountedDisk().resolve("log"));
                }
                for (int i = 0; i < 3; i++) {
                    start(victim);
                    Thread.sleep(random.nextInt(2500));
                    victim.kill();
                }
                start(victim);
            }
            case PAUSE -> {
                victim.signal("STOP");
                awaitOthers(victim);
                Thread.sleep(random.nextInt(4000));
                victim.signal("CONT");
            }
            case CUT_OFF, CUT_ONE_WAY, LOSE_PACKETS -> cut(fault, victim);
            case WIPE, FLIP_BIT, MOVE -> {
                victim.kill();
                change(fault, victim);
                start(victim);
            }
            case FALL_BEHIND -> {
                victim.kill();
                awaitProgress(without(victim), MANY);
                ToyHost second = without(victim).get(random.nextInt(size - 1));
                second.kill();
                start(victim);
                awaitProgress(without(second), 20);
                start(second);
            }
            case FILL_DISK -> {
                ToyHost small = hosts.get(0);
                small.run("cat /dev/zero > " + small.disk + "/filler || true");
                await(() -> small.status().contains("is full"), "a complaint of the full disk");
                awaitProgress(without(small), 20);
                small.run("rm " + small.disk + "/filler");
            }
        }
    }

    private void cut(Fault fault, ToyHost victim) throws IOException {
        String rule = fault == Fault.LOSE_PACKETS ? "numgen random mod 100 lt 5 drop" : "drop";
        List<String> hooks = List.of("input", "postrouting");
        victim.run("nft add table ip cut");
        for (String hook : fault == Fault.CUT_ONE_WAY ? List.of(hooks.get(random.nextInt(2))) : hooks) {
            victim.run("nft 'add chain ip cut c%s { type filter hook %1$s priority 0; %s; }'".formatted(hook, rule));
        }
        if (fault == Fault.LOSE_PACKETS) {
            awaitProgress(hosts, 100);
        } else {
            awaitOthers(victim);
            await(() -> !victim.status().startsWith("leader"), "the member that is cut off to stop leading");
        }
        victim.run("nft delete table ip cut");
    }

    private void change(Fault fault, ToyHost victim) throws IOException {
        Path log = victim.mountedDisk().resolve("log");
        if (fault == Fault.WIPE) {
            SyncedFiles.deleteTree(log);
        } else if (fault == Fault.MOVE) {
            giveNewAddress(victim);
        } else {
            try (var files = Files.walk(log.resolve("current"))) {
                List<Path> all = files.filter(file -> file.toString().matches(".*(\\.rec|snapshot)"))
                        .sorted()
                        .toList();
                Path file = all.get(random.nextInt(all.size()));
                byte[] bytes = Files.readAllBytes(file);
                if (bytes.length > 0) {
                    bytes[random.nextInt(bytes.length)] ^= (byte) (1 << random.nextInt(8));
                    Files.write(file, bytes);
                }
            }
        }
    }

    private void giveNewAddress(ToyHost host) throws IOException {
        addresses.put(host, "10.0.0." + (1 + hosts.indexOf(host) * 50 + moves++ % 50));
        host.run("ip address flush dev eth0; ip address add " + addresses.get(host) + "/24 dev eth0");
        List<String> lines = new ArrayList<>();
        addresses.forEach((named, address) -> lines.add(address + " m" + hosts.indexOf(named)));
        SyncedFiles.rename(Files.write(home.resolve("hosts.new"), lines), home.resolve("hosts"));
    }

    private void start(ToyHost host) throws IOException {
        host.read(history);
        String members =
                IntStream.range(0, size).mapToObj(i -> "m" + i + ":7500").collect(Collectors.joining(","));
        host.start(members, hosts.indexOf(host), WINDOW, MAX_LENGTH);
    }

    private ToyHost leader() {
        return hosts.stream()
                .filter(host -> host.status().startsWith("leader"))
                .findFirst()
                .orElse(hosts.get(0));
    }

    private List<ToyHost> without(ToyHost absent) {
        return hosts.stream().filter(host -> host != absent).toList();
    }

    private void awaitOthers(ToyHost victim) {
        boolean led = victim.status().startsWith("leader");
        long startNs = System.nanoTime();
        awaitProgress(without(victim), 2 * WINDOW);
        if (led) {
            failoversMs.add(msSince(startNs));
        }
    }

    private void awaitProgress(List<ToyHost> group, int commands) {
        hosts.forEach(host -> host.read(history));
        long goal = history.lastKey() + commands;
        await(() -> group.stream().allMatch(host -> host.count() >= goal), "command " + goal);
        assertThat(group).allMatch(ToyHost::isRunning);
    }

    private void await(BooleanSupplier condition, String what) {
        Await.until(
                () -> {
                    hosts.forEach(host -> host.read(history));
                    return condition.getAsBoolean();
                },
                () -> what + " with seed " + seed + ": " + hosts);
    }

    private static long msSince(long startNs) {
        return TimeUnit.NANOSECONDS.toMillis(System.nanoTime() - startNs);
    }
}
