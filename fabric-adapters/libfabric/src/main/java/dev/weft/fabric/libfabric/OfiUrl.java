package dev.weft.fabric.libfabric;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.HostNames;
import dev.weft.fabric.Text;
import java.net.InetAddress;
import java.net.UnknownHostException;
import java.util.Locale;
import java.util.Objects;
import java.util.regex.Pattern;

/**
 * The parts of {@code ofi://HOST:PORT[?provider=NAME]}. An IPv6 literal keeps its brackets.
 *
 * @param provider empty if the URL names none
 */
record OfiUrl(String host, int port, String provider) {
    static final String PROVIDER = "\\w{1,32}(?:;\\w{1,32}){0,2}";

    private static final Pattern FORM = Pattern.compile(
            "(\\[[0-9a-fA-F:.]+(?:%[\\w.-]+)?]|[\\w.-]+):(\\d{1,5})/?(?:\\?provider=(" + PROVIDER + "))?");
    private static final int MAX_PORT = 65_535;

    /** Reads the address of a URL, whatever its scheme. */
    static OfiUrl parse(FabricUrl url) {
        var matcher = FORM.matcher(url.address());
        if (!matcher.matches() || Integer.parseInt(matcher.group(2)) > MAX_PORT) {
            throw new FabricException(
                    Text.quoted(url.toString()) + " is not a libfabric URL. Write it like ofi://host:7410 or"
                            + " ofi://host:7410?provider=verbs, with a port up to " + MAX_PORT + ".");
        }
        String provider = Objects.requireNonNullElse(matcher.group(3), "");
        return new OfiUrl(matcher.group(1), Integer.parseInt(matcher.group(2)), provider.toLowerCase(Locale.ROOT));
    }

    /** Blocks if the host is a name. */
    InetAddress resolve() {
        try {
            return HostNames.resolve(host).get(0);
        } catch (UnknownHostException e) {
            throw new FabricException(
                    "The host in " + this + " is unknown. Check its spelling, or use its IP address.", e);
        }
    }

    /** Where the side channel goes. */
    FabricUrl tcp() {
        return new FabricUrl("tcp", host + ":" + port);
    }

    /** The same provider at the host and port of a {@code tcp://} URL. */
    OfiUrl at(FabricUrl tcp) {
        OfiUrl place = parse(tcp);
        return new OfiUrl(place.host, place.port, provider);
    }

    /** Puts this URL into a message of the TCP adapter, which knows nothing of it. */
    String translate(String message) {
        return message.replace(tcp().toString(), toString());
    }

    FabricUrl url() {
        return new FabricUrl(
                OfiProvider.CAPABILITIES.scheme(),
                tcp().address() + (provider.isEmpty() ? "" : "?provider=" + provider));
    }

    @Override
    public String toString() {
        return url().toString();
    }
}
