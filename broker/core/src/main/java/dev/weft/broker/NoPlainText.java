package dev.weft.broker;

import dev.weft.fabric.Capabilities;
import dev.weft.fabric.Fabric;
import dev.weft.fabric.FabricCounters;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricProvider;
import dev.weft.fabric.Fabrics;
import dev.weft.fabric.Poller;
import dev.weft.fabric.Text;
import java.util.HashSet;
import java.util.Set;
import java.util.stream.Stream;

/** Stands in for a network's adapter in a broker that has neither TLS nor leave to go without, and never opens. */
record NoPlainText(Capabilities capabilities) implements FabricProvider {
    /** The adapters that stay on this host. Settings that name another fail here, and an address that a peer tells of when it is dialled. */
    static Fabrics fabricsFor(BrokerSettings settings) {
        Set<String> networks = new HashSet<>();
        Fabrics fabrics = Fabrics.installed(provider -> {
            if (provider.capabilities().reach() == Capabilities.Reach.HOST) {
                return provider;
            }
            networks.add(provider.capabilities().scheme());
            return new NoPlainText(provider.capabilities());
        });
        Stream.concat(settings.listen().stream(), settings.peers().stream())
                .filter(url -> networks.contains(url.scheme()))
                .findFirst()
                .ifPresent(url -> {
                    fabrics.close();
                    throw new IllegalArgumentException(refusal(Text.quoted(url.toString())));
                });
        return fabrics;
    }

    @Override
    public Fabric open(Poller poller, FabricCounters counters) {
        throw new FabricException(refusal(capabilities.scheme() + "://"));
    }

    private static String refusal(String where) {
        return "Traffic on " + where + " would be neither encrypted nor authenticated. Give the broker withTlsDir and a"
                + " directory from 'weft keygen', or withInsecure if you trust that network.";
    }
}
