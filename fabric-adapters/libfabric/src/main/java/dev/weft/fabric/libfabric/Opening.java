package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.net.DatagramSocket;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * Takes a link from its TCP connection to a berth that is aimed at the other end. The listener greets first, so that the other end
 * learns its provider.
 */
final class Opening {
    private final Stations stations;
    private final SideChannel side;
    private final OfiUrl url;
    private final @Nullable InetAddress listening;
    private @Nullable InetAddress local;

    /**
     * Prepares either end.
     *
     * @param url what was dialled, or where it listens, then with the provider's full name
     * @param listening the address at which the link was accepted, or null if it was dialled
     */
    Opening(Stations stations, SideChannel side, OfiUrl url, @Nullable InetAddress listening) {
        this.stations = stations;
        this.side = side;
        this.url = url;
        this.listening = listening;
        this.local = listening == null || listening.isAnyLocalAddress() ? null : listening;
    }

    boolean isAccepted() {
        return listening != null;
    }

    /** The station for the link, once that is known and open. */
    @Nullable
    Station station() {
        Greeting greeting = side.greeting();
        String provider = isAccepted() ? url.provider() : greeting == null ? null : agreed(greeting);
        if (provider == null || side.remote() == null) {
            return null;
        }
        if (local == null) {
            local = addressTowards(remoteHost());
        }
        return stations.find(provider, local);
    }

    /** Returns false while the other end's greeting is missing. */
    boolean aim(Station station, Berth berth) {
        Greeting greeting = side.greeting();
        if (greeting == null) {
            return false;
        }
        agreed(greeting);
        if (isAccepted() && station.hasIpAddresses() && greeting.namesAnotherHostThan(remoteHost())) {
            throw new FabricException(
                    "The connection comes from " + remoteHost().getHostAddress()
                            + ", but its endpoint has another address. Connect without NAT or a proxy.");
        }
        station.aim(berth, greeting);
        return true;
    }

    /** Why the link is not open by now. */
    String delay() {
        Greeting greeting = side.greeting();
        return greeting == null
                ? "No greeting came from " + url
                        + ". Check that the broker listens there with ofi://, and any firewall."
                : "TCP reaches " + url + ", but libfabric's provider " + greeting.provider()
                        + " does not. Try 'fi_pingpong -e rdm' between the hosts, and check any firewall.";
    }

    private String agreed(Greeting greeting) {
        String theirs = greeting.provider();
        if (!List.of("", theirs, Offers.shortName(theirs)).contains(url.provider())) {
            throw new FabricException("The two ends have different providers, " + Text.quoted(url.provider()) + " and "
                    + Text.quoted(theirs) + ". Name the listener's, or none.");
        }
        return theirs;
    }

    private InetAddress remoteHost() {
        return OfiUrl.parse(Objects.requireNonNull(side.remote())).resolve();
    }

    /** Asks the routing table, and sends nothing. */
    private static InetAddress addressTowards(InetAddress remote) {
        try (var socket = new DatagramSocket(null)) {
            socket.connect(new InetSocketAddress(remote, 1));
            return socket.getLocalAddress();
        } catch (IOException e) {
            throw new FabricException("No route leads to " + remote.getHostAddress() + ". Check the interface.", e);
        }
    }
}
