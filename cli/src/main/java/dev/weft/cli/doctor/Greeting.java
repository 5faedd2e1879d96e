package dev.weft.cli.doctor;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Fabrics;
import dev.weft.protocol.Connection;
import dev.weft.protocol.Identity;
import dev.weft.protocol.sbe.Role;
import dev.weft.protocol.tls.TlsDirectory;
import dev.weft.protocol.tls.TlsProvider;
import java.security.SecureRandom;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.locks.LockSupport;
import org.jspecify.annotations.Nullable;

/** A link that is opened as a client's, and closed as soon as the other end has said who it is. So it joins no mesh. */
final class Greeting {
    /** Longer than the fabrics wait, whose own errors say more. */
    private static final Duration PATIENCE = Duration.ofSeconds(12);

    private static final Duration PAUSE = Duration.ofMillis(2);

    private final FabricUrl url;
    private final Connection connection;
    private @Nullable Identity remote;

    /**
     * What came of it.
     *
     * @param remote null if nobody answered
     * @param error then the cause and the remedy
     */
    record Answer(FabricUrl url, @Nullable Identity remote, String error) {}

    private Greeting(FabricUrl url, Fabrics fabrics) {
        this.url = url;
        var self = Identity.ofClient(Role.CLIENT, new SecureRandom().nextLong() | 1, "weft-doctor");
        connection = new Connection(self, (link, identity) -> {
            remote = identity;
            link.close("It has answered.");
            return null;
        });
        try {
            connection.dialled(fabrics.connect(url, connection));
        } catch (FabricException e) {
            connection.close(String.valueOf(e.getMessage()));
        }
    }

    /** Greets all at once. */
    static List<Answer> greet(List<FabricUrl> urls, @Nullable TlsDirectory tls) {
        try (Fabrics fabrics = tls == null ? Fabrics.installed() : Fabrics.installed(TlsProvider.layer(tls))) {
            List<Greeting> all =
                    urls.stream().map(url -> new Greeting(url, fabrics)).toList();
            long deadlineNs = System.nanoTime() + PATIENCE.toNanos();
            while (all.stream().anyMatch(Greeting::isOpen) && System.nanoTime() - deadlineNs < 0) {
                if (fabrics.poll(System.nanoTime()) == 0) {
                    LockSupport.parkNanos(PAUSE.toNanos());
                }
            }
            return all.stream().map(Greeting::answer).toList();
        }
    }

    private boolean isOpen() {
        return connection.closeReason() == null;
    }

    private Answer answer() {
        String reason = connection.closeReason();
        return new Answer(
                url,
                remote,
                reason != null
                        ? reason
                        : "It did not answer in " + PATIENCE.toSeconds()
                                + " s. Check that it is a Weft broker, and is not paused.");
    }
}
