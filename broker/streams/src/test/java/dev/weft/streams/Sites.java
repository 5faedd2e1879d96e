package dev.weft.streams;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Await;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.ThreadLocalRandom;
import java.util.stream.IntStream;

/** A mesh on loopback: a broker without a store, through which the clients come, and some with one. */
final class Sites implements AutoCloseable {
    final Site edge;
    final List<Site> stores = new ArrayList<>();

    /** Each storage broker has a loopback address of its own, which no other test is likely to use. */
    Sites(Path directory, int count, boolean replicate) throws IOException {
        edge = new Site(directory.resolve("edge"));
        edge.change =
                settings -> patient(settings).withInsecure().withListen(List.of(FabricUrl.parse("tcp://127.0.0.1:0")));
        edge.startBroker();
        String subnet = "127." + ThreadLocalRandom.current().nextInt(1, 255) + "."
                + ThreadLocalRandom.current().nextInt(256) + ".";
        for (int i = 0; i < count; i++) {
            var site = new Site(directory.resolve("store-" + i));
            site.change = settings ->
                    edge.change.apply(settings).withPeers(edge.broker.urls().subList(1, 2));
            site.replicas = IntStream.rangeClosed(1, replicate ? count : 0)
                    .mapToObj(host -> subnet + host + ":7500")
                    .toList();
            site.self = i;
            stores.add(site.start());
        }
        Await.until(() ->
                assertThat(stores).allMatch(site -> site.broker.status().peers().size() == count));
    }

    Site leader() {
        Site[] found = new Site[1];
        Await.until(() -> found[0] = stores.stream()
                .filter(site ->
                        site.store != null && site.status().replica().role().equals("leader"))
                .findFirst()
                .orElseThrow(() -> new AssertionError("There is no leader")));
        return found[0];
    }

    List<Site> followers() {
        Site leader = leader();
        return stores.stream().filter(site -> !site.equals(leader)).toList();
    }

    /** Changes the leader until it is this one. */
    void elect(Site wanted) {
        for (Site leader = leader(); !leader.equals(wanted); leader = leader()) {
            leader.stopStore();
            leader();
            leader.startStore();
            awaitWhole(leader);
        }
    }

    void awaitWhole(Site site) {
        Await.until(() -> assertThat(site.status().replica())
                .matches(replica -> replica.role().matches("follower|leader") && replica.missingMessages() == 0));
    }

    @Override
    public void close() {
        edge.close();
        stores.forEach(Site::close);
    }

    private static BrokerSettings patient(BrokerSettings settings) {
        return settings.withMesh(new MeshSettings("weft", List.of(), Duration.ofSeconds(30)));
    }
}
