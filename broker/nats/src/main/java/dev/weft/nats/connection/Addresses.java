package dev.weft.nats.connection;

import dev.weft.fabric.FabricUrl;
import java.net.InetSocketAddress;
import java.util.List;
import java.util.stream.Stream;

/** Where clients can reach this gateway and those of the other brokers. */
public final class Addresses {
    private static final String WEBSOCKET = "?websocket";

    private List<FabricUrl> own = List.of();
    private List<FabricUrl> siblings = List.of();

    /** Those of one connection. */
    public record Ends(InetSocketAddress local, InetSocketAddress remote, boolean isWebSocket) {}

    public static FabricUrl urlOf(InetSocketAddress address, boolean isWebSocket) {
        return urlOf(textOf(address), isWebSocket);
    }

    public static FabricUrl urlOf(String hostAndPort, boolean isWebSocket) {
        return new FabricUrl(Shared.CAPABILITIES.scheme(), hostAndPort + (isWebSocket ? WEBSOCKET : ""));
    }

    public static boolean isWebSocket(FabricUrl url) {
        return url.address().endsWith(WEBSOCKET);
    }

    public static String hostAndPortOf(FabricUrl url) {
        return url.address().replace(WEBSOCKET, "");
    }

    static String textOf(InetSocketAddress address) {
        String host = address.getHostString();
        return (host.contains(":") && !host.startsWith("[") ? "[" + host + "]" : host) + ":" + address.getPort();
    }

    public void setOwn(List<FabricUrl> urls) {
        own = urls;
    }

    public void setSiblings(List<FabricUrl> urls) {
        siblings = urls;
    }

    boolean hasSiblings() {
        return !siblings.isEmpty();
    }

    /** Those that this client could use. One for all of this host's addresses stands for the one that it has reached. */
    List<String> connectUrls(Ends client, boolean withOwn) {
        return Stream.concat(withOwn ? own.stream() : Stream.empty(), siblings.stream())
                .filter(url -> isWebSocket(url) == client.isWebSocket)
                .map(Addresses::hostAndPortOf)
                .map(address -> address.matches("(0\\.0\\.0\\.0|\\[[0:]+]):\\d+") ? textOf(client.local) : address)
                .distinct()
                .toList();
    }
}
