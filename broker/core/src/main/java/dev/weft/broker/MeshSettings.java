package dev.weft.broker;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Internal;
import dev.weft.protocol.Identity;
import java.time.Duration;
import java.util.List;

/**
 * How a broker lives among others. A value that cannot work is refused with an {@link IllegalArgumentException}.
 *
 * @param name brokers become peers only if they have the same
 * @param advertise where other brokers can reach this one, if that is not where it listens
 * @param silenceLimit how long a peer, or a client on a network, may be silent before it is taken for dead
 */
public record MeshSettings(String name, List<FabricUrl> advertise, Duration silenceLimit) {
    /** How many addresses a broker tells others of. */
    @Internal
    public static final int MAX_ADDRESSES = 8;

    private static final Duration SHORTEST_SILENCE = Duration.ofSeconds(1);
    private static final Duration LONGEST_SILENCE = Duration.ofHours(1);

    /** The silence limit outlasts a pause of one second, and notices a death within two. */
    public static final MeshSettings DEFAULTS = new MeshSettings("weft", List.of(), Duration.ofMillis(1700));

    /** Takes a name of up to 64 bytes, up to 8 URLs, and a limit from 1 s to 1 hour. */
    public MeshSettings {
        Identity.requireName(name);
        advertise = List.copyOf(advertise);
        if (advertise.size() > MAX_ADDRESSES) {
            throw new IllegalArgumentException(
                    "advertise has " + advertise.size() + " URLs. List " + MAX_ADDRESSES + " at most.");
        }
        if (silenceLimit.compareTo(SHORTEST_SILENCE) < 0 || silenceLimit.compareTo(LONGEST_SILENCE) > 0) {
            throw new IllegalArgumentException("silence-limit is out of range. Set it from 1 s to 1 hour.");
        }
    }
}
