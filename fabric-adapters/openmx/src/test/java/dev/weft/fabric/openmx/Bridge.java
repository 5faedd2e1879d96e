package dev.weft.fabric.openmx;

import static org.assertj.core.api.Assertions.assertThat;

import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.tck.Await;

/** A bridge in the tests' own network namespace. Host N has the interface {@code hostN}, plugged into {@code portN}. */
final class Bridge implements AutoCloseable {
    static final String MAC = "02:00:00:00:01:ff";

    private final int hosts;

    Bridge(int hosts, int hostMtu) {
        Veth.requireNamespace();
        this.hosts = hosts;
        Veth.run("ip link add name switch address " + MAC + " up type bridge mcast_snooping 0");
        for (int i = 0; i < hosts; i++) {
            Veth.run("ip link add name port%d mtu %d up master switch type veth peer name host%d mtu %d address %s"
                    .formatted(i, hostMtu, i, hostMtu, mac(i)));
            Veth.run("ip link set host" + i + " up");
        }
        Await.until(() -> {
            assertThat(Veth.run("ip -d -o link show master switch").lines())
                    .allMatch(port -> port.contains("state forwarding"));
            assertThat(Veth.run("ip -o link show").lines()).noneMatch(link -> link.contains("NO-CARRIER"));
        });
    }

    static String mac(int host) {
        return "02:00:00:00:01:%02x".formatted(host);
    }

    static FabricUrl url(int host) {
        return FabricUrl.parse("omx://host" + host);
    }

    static FabricUrl url(int from, int to) {
        return FabricUrl.parse("omx://host" + from + "/" + mac(to));
    }

    @Override
    public void close() {
        for (int i = 0; i < hosts; i++) {
            Veth.run("ip link delete port" + i);
        }
        Veth.run("ip link delete switch");
    }
}
