package dev.weft.harness.bench;

import dev.weft.harness.process.TwoHosts;
import dev.weft.harness.process.TwoHosts.Host;
import java.io.IOException;
import java.util.List;
import java.util.Locale;

/**
 * Weft's rows. Brokers have their default settings in all of them. None both polls and has the latency profile, since that
 * takes two cores for each process.
 */
public enum WeftCase implements Case {
    WEFT("Weft"),
    WEFT_NO_LANES("Weft, lanes off"),
    WEFT_INLINE("Weft, latency, inline"),
    WEFT_ZERO_COPY("Weft, zero-copy, polled"),
    WEFT_ZERO_COPY_EACH("Weft, zero-copy, polled, commit each"),

    WEFT_ZERO_COPY_INLINE("Weft, zero-copy, latency, inline"),
    WEFT_OMX("Weft, Open-MX"),
    WEFT_TCP("Weft, TCP"),
    WEFT_BOTH("Weft, Open-MX and TCP"),
    WEFT_OMX_TLS("Weft, Open-MX, TLS"),
    WEFT_TCP_TLS("Weft, TCP, TLS");

    private final String title;

    WeftCase(String title) {
        this.title = title;
    }

    @Override
    public String title() {
        return title;
    }

    @Override
    public boolean onTwoHosts() {
        return this == WEFT_OMX || this == WEFT_TCP || this == WEFT_BOTH || hasTls();
    }

    private boolean hasTls() {
        return this == WEFT_OMX_TLS || this == WEFT_TCP_TLS;
    }

    @Override
    public boolean takes(Load load) {
        if (load.measure().isService()) {
            return this == WEFT || this == WEFT_NO_LANES || onTwoHosts();
        }
        return switch (this) {
            case WEFT_INLINE, WEFT_ZERO_COPY_INLINE -> load.measure().isTrip();
            case WEFT_ZERO_COPY_EACH -> load.measure() == Measure.ONE_WAY;
            default -> true;
        };
    }

    @Override
    public boolean hasSparseTarget() {
        return this == WEFT || this == WEFT_OMX || this == WEFT_TCP;
    }

    @Override
    public List<Side> deploy(Rig rig) throws IOException, InterruptedException {
        String security = hasTls() ? "tls-dir=" + rig.servers().certificates() : "insecure=true";
        List<Side> sides = switch (this) {
            case WEFT_OMX, WEFT_OMX_TLS -> {
                String[] options = {security, "interface=" + TwoHosts.INTERFACE};
                yield List.of(broker(rig, Host.A, options), broker(rig, Host.B, options));
            }
            case WEFT_TCP, WEFT_TCP_TLS -> {
                rig.hosts().assignAddresses();
                String url = "tcp://" + Host.A.address() + ":7400";
                yield List.of(
                        broker(rig, Host.A, security, "listen=" + url), broker(rig, Host.B, security, "peer=" + url));
            }
            case WEFT_BOTH -> {
                rig.hosts().assignAddresses();
                String url = "tcp://" + Host.A.address() + ":7400";
                String omx = "interface=" + TwoHosts.INTERFACE;
                yield List.of(
                        broker(rig, Host.A, security, omx, "listen=" + url),
                        broker(rig, Host.B, security, omx, "peer=" + url));
            }
            default -> {
                Side side = side(List.of(), rig.servers().startBroker("bench", List.of()));
                yield List.of(side, side);
            }
        };
        rig.servers().awaitBrokers();
        return sides;
    }

    /** A client of this row's kind. */
    public Side side(List<String> launcher, String url) {
        return new Side(launcher, WeftBus.class, List.of(url, name()));
    }

    private Side broker(Rig rig, Host host, String... options) {
        return side(rig.launcher(host), rig.servers().startBroker(host.name(), rig.launcher(host), options));
    }

    @Override
    public String toString() {
        return name().toLowerCase(Locale.ROOT).replace('_', '-');
    }
}
