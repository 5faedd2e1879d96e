package dev.weft.system.services;

import dev.weft.client.Weft;
import java.time.Duration;
import reactor.core.publisher.Mono;

/** The role that notes each change in how a peer is reached: {@code peer b FABRIC ADDRESS WHY}, or {@code peer b gone}. */
final class PeerWatch {
    private static final Duration INTERVAL = Duration.ofMillis(25);

    private PeerWatch() {}

    static void start(Service service, Sources sources, Weft weft, String name) {
        sources.run(Mono.delay(INTERVAL)
                .then(weft.peers())
                .map(peers -> peers.stream()
                        .filter(peer -> peer.name().equals(name))
                        .map(peer -> peer.fabric() + " " + peer.address() + " " + peer.why())
                        .findAny()
                        .orElse("gone"))
                .repeat(() -> !sources.isStopping())
                .distinctUntilChanged()
                .doOnNext(state -> service.note("peer " + name + " " + state))
                .then());
    }
}
