package dev.weft.fabric.tcp;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.HostNames;
import dev.weft.fabric.Text;
import java.net.InetSocketAddress;
import java.net.UnknownHostException;
import java.util.List;
import java.util.regex.Pattern;

/** The host and port of a URL. An IPv6 literal keeps its brackets. */
record Endpoint(String host, int port) {
    private static final Pattern FORM = Pattern.compile("(\\[[0-9a-fA-F:.]+(?:%[\\w.-]+)?]|[\\w.-]+):(\\d{1,5})/?");
    private static final int MAX_PORT = 65_535;

    static Endpoint parse(FabricUrl url) {
        var matcher = FORM.matcher(url.address());
        if (!matcher.matches() || Integer.parseInt(matcher.group(2)) > MAX_PORT) {
            throw new FabricException(Text.quoted(url.toString()) + " needs a host and a port up to " + MAX_PORT
                    + ". Write it like tcp://host:7400 or tcp://[::1]:7400.");
        }
        return new Endpoint(matcher.group(1), Integer.parseInt(matcher.group(2)));
    }

    static Endpoint of(InetSocketAddress address) {
        String host = address.getAddress().getHostAddress();
        return new Endpoint(host.contains(":") ? "[" + host + "]" : host, address.getPort());
    }

    boolean isLiteral() {
        return host.startsWith("[") || host.matches("[\\d.]+");
    }

    /** Blocks for as long as the name service takes. An unknown name has no addresses. */
    List<InetSocketAddress> resolve() {
        try {
            return HostNames.resolve(host).stream()
                    .map(address -> new InetSocketAddress(address, port))
                    .toList();
        } catch (UnknownHostException e) {
            return List.of();
        }
    }

    String unknownHost() {
        return "The host in " + this + " is unknown. Check its spelling, or use its IP address.";
    }

    FabricUrl url() {
        return new FabricUrl(TcpProvider.CAPABILITIES.scheme(), host + ":" + port);
    }

    @Override
    public String toString() {
        return url().toString();
    }
}
