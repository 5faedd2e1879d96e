package dev.weft.server;

import dev.weft.broker.Permission;
import dev.weft.fabric.Certified;
import dev.weft.protocol.tls.TlsServer;
import java.net.InetSocketAddress;
import java.security.cert.CertificateParsingException;
import java.util.List;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.http.server.reactive.ServerHttpRequest;
import org.springframework.http.server.reactive.SslInfo;

/** Decides which callers over HTTP may see the names of clients and subjects. */
final class Inspectors {
    private static final Pattern LOOPBACK_HOST = Pattern.compile("(?i)localhost|127(\\.\\d{1,3}){3}|\\[::1]");
    private static final List<String> OF_PROXIES = List.of("Forwarded", "X-Forwarded-For", "X-Real-IP", "Via");

    private final Brokers brokers;
    private final boolean trustsLoopback;

    Inspectors(Brokers brokers, boolean trustsLoopback) {
        this.brokers = brokers;
        this.trustsLoopback = trustsLoopback;
    }

    /** The partitions that the caller may inspect, in their order. */
    List<String> partitionsFor(ServerHttpRequest request) {
        boolean isLocal = trustsLoopback && isFromThisHost(request);
        Optional<Certified> proved = certified(request.getSslInfo());
        return brokers.all().stream()
                .map(NamedBroker::partition)
                .filter(each -> isLocal
                        || proved.filter(holder -> mayInspect(holder, brokers.permissionsOf(each)))
                                .isPresent())
                .toList();
    }

    /** A proxy on this host brings others' requests, and so does a browser whose page has pointed its own name here. */
    private static boolean isFromThisHost(ServerHttpRequest request) {
        return isLoopback(request.getRemoteAddress())
                && isLoopback(request.getLocalAddress())
                && LOOPBACK_HOST
                        .matcher(String.valueOf(request.getURI().getHost()))
                        .matches()
                && OF_PROXIES.stream().noneMatch(request.getHeaders()::containsHeader);
    }

    private static boolean isLoopback(@Nullable InetSocketAddress address) {
        return address != null && address.getAddress().isLoopbackAddress();
    }

    private static Optional<Certified> certified(@Nullable SslInfo tls) {
        var chain = tls == null ? null : tls.getPeerCertificates();
        try {
            return chain == null ? Optional.empty() : Optional.of(TlsServer.holder(chain[0]));
        } catch (CertificateParsingException e) {
            throw new IllegalStateException("The handshake has read this certificate", e);
        }
    }

    private static boolean mayInspect(Certified holder, List<Permission> permissions) {
        return permissions.isEmpty()
                || Stream.of("cert:" + holder.name(), "cert:*", "*")
                        .flatMap(identity -> permissions.stream()
                                .filter(permission -> permission.identities().contains(identity)))
                        .findFirst()
                        .filter(Permission::inspect)
                        .isPresent();
    }
}
