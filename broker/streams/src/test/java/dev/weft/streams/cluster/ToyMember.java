package dev.weft.streams.cluster;

import dev.weft.broker.Broker;
import dev.weft.broker.BrokerSettings;
import dev.weft.fabric.FabricUrl;
import java.nio.file.Path;
import java.security.Security;
import java.util.List;
import java.util.Random;
import java.util.concurrent.CompletableFuture;

/**
 * A process with one member and its broker. While it leads it keeps commands open. It prints {@code applied COUNT HASH} for each, its
 * status when that changes, and any {@code violation}.
 *
 * <p>Arguments: members as {@code HOST:PORT}, own place, directory, shared memory, how many commands to keep open, the longest one.
 */
final class ToyMember extends Tally {
    private static final long TRIM_BYTES = 4 << 20;

    private final Random random = new Random();
    private final CompletableFuture<ReplicatedLog> log = new CompletableFuture<>();
    private final int window;
    private final int maxLength;
    private long offered;

    private ToyMember(int window, int maxLength) {
        this.window = window;
        this.maxLength = maxLength;
    }

    static Broker startBroker(String name, String address, List<FabricUrl> peers) {
        return Broker.start(BrokerSettings.named(name)
                .withMaxMessage(1 << 20)
                .withMemoryBudget(32 << 20)
                .withInsecure()
                .withListen(List.of(FabricUrl.parse("tcp://" + address)))
                .withPeers(peers));
    }

    public static void main(String[] args) throws InterruptedException {
        Security.setProperty("networkaddress.cache.ttl", "0");
        Security.setProperty("networkaddress.cache.negative.ttl", "0");
        var toy = new ToyMember(Integer.parseInt(args[4]), Integer.parseInt(args[5]));
        List<String> members = List.of(args[0].split(","));
        var settings =
                new ClusterSettings(members, Integer.parseInt(args[1]), Path.of(args[2]), Path.of(args[3]), TRIM_BYTES);
        List<FabricUrl> others = members.stream()
                .filter(member -> !member.equals(members.get(settings.self())))
                .map(member -> FabricUrl.parse("tcp://" + member))
                .toList();
        Broker broker = startBroker("m" + settings.self(), "0.0.0.0:7500", others);
        ReplicatedLog log = ReplicatedLog.start(settings, broker.attachStore(), toy);
        toy.log.complete(log);
        String printed = "";
        while (true) {
            ReplicatedLog.Status status = log.status();
            String line = "status " + status.role() + " " + status.detail();
            if (!line.equals(printed)) {
                System.out.println(line);
                printed = line;
            }
            toy.offerMore();
            Thread.sleep(20);
        }
    }

    @Override
    public synchronized boolean apply(byte[] command, long end) {
        busy = random.nextInt(100) == 0;
        boolean applied = super.apply(command, end);
        if (applied) {
            System.out.println("applied " + state.count() + " " + state.hash());
        }
        if (!violation.isEmpty()) {
            System.out.println("violation " + violation);
        }
        return applied;
    }

    @Override
    public synchronized void onLeading(boolean now) {
        super.onLeading(now);
        offered = state.count();
    }

    private synchronized void offerMore() {
        while (leading && offered < state.count() + window) {
            int length = random.nextInt(random.nextInt(100) == 0 ? maxLength : Math.min(maxLength, 4000));
            log.join().offer(command(++offered, length));
        }
    }
}
