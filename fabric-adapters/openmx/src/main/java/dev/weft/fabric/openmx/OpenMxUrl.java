package dev.weft.fabric.openmx;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Text;
import dev.weft.fabric.openmx.internal.wire.EndpointPacket;
import dev.weft.fabric.openmx.internal.wire.Mac;
import java.util.OptionalInt;
import java.util.OptionalLong;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * The parts of {@code omx://INTERFACE[/HOST][?endpoint=N]}.
 *
 * @param interfaceName a local interface
 * @param host a MAC or a broker's name on that interface's segment, or empty
 * @param endpoint the listener's endpoint, if the URL names one
 */
record OpenMxUrl(String interfaceName, String host, OptionalInt endpoint) {
    private static final Pattern FORM = Pattern.compile("([^/?]+)(?:/([^?]*))?(?:\\?endpoint=([0-9]{1,2}))?");

    /** What someone who mistypes a MAC is likely to write. */
    private static final Pattern ALMOST_A_MAC = Pattern.compile("\\p{XDigit}{1,2}(:\\p{XDigit}{1,2})+");

    static OpenMxUrl parse(FabricUrl url) {
        Matcher parts = FORM.matcher(url.address());
        if (!parts.matches()
                || (parts.group(3) != null && Integer.parseInt(parts.group(3)) >= EndpointPacket.ENDPOINTS)) {
            throw new FabricException(Text.quoted(url.toString()) + " is not an Open-MX URL. Write it like omx://eth0,"
                    + " omx://eth0/NAME or omx://eth0/MAC, with ?endpoint=N (0 to 31) at the end if need be.");
        }
        String host = parts.group(2) == null ? "" : parts.group(2);
        if (ALMOST_A_MAC.matcher(host).matches()
                && !Mac.isUnicast(Mac.parse(host).orElse(0))) {
            throw new FabricException(Text.quoted(url.toString())
                    + " does not end in a host's MAC address. Write it like omx://eth0/02:00:00:00:00:0b.");
        }
        return new OpenMxUrl(
                parts.group(1),
                host,
                parts.group(3) == null ? OptionalInt.empty() : OptionalInt.of(Integer.parseInt(parts.group(3))));
    }

    static OpenMxUrl of(String interfaceName, long mac, int endpoint) {
        return new OpenMxUrl(
                interfaceName,
                Mac.format(mac),
                endpoint == Station.FIRST_BROKER_ENDPOINT ? OptionalInt.empty() : OptionalInt.of(endpoint));
    }

    OptionalLong mac() {
        return Mac.parse(host);
    }

    FabricUrl toUrl() {
        return new FabricUrl(
                OpenMxProvider.CAPABILITIES.scheme(),
                interfaceName
                        + (host.isEmpty() ? "" : "/" + host)
                        + (endpoint.isPresent() ? "?endpoint=" + endpoint.getAsInt() : ""));
    }

    /** For people to read. */
    @Override
    public String toString() {
        return Text.printable(toUrl().toString());
    }
}
