package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Tuning;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Polling;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The validated settings of the process.
 *
 * @param http where to serve Actuator, if anywhere
 */
record ServerSettings(BrokerSettings broker, Optional<InetSocketAddress> http) {
    private static final String IPC = "ipc";

    private static final Path KERNEL_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    static ServerSettings from(SettingSources sources) {

        List<FabricUrl> listen = new ArrayList<>();
        listen.add(sources.single("dir", Path::of)
                .map(directory -> new FabricUrl(
                        IPC, directory.toAbsolutePath().normalize().toString()))
                .orElseGet(Platform.current()::defaultUrl));
        listen.addAll(sources.list("interface", name -> Urls.parse("omx://" + name)));
        listen.addAll(sources.list("listen", Values::address));
        List<FabricUrl> peers = sources.list("peer", Values::address);
        Optional<Path> tls = sources.single("tls-dir", Path::of);
        boolean insecure = sources.single("insecure", Values::truth).orElse(false);
        if (insecure && tls.isPresent()) {
            throw ServerException.badSetting(
                    "Both --tls-dir (or WEFT_TLS_DIR) and --insecure are set, and a broker has TLS on all network links or none. Remove one.");
        }
        if (!insecure && tls.isEmpty()) {
            requireLocal(Stream.concat(listen.stream().skip(1), peers.stream()));
        }

        BrokerSettings defaults = BrokerSettings.named("default");
        String name = sources.single("name", text -> BrokerSettings.named(text).name())
                .orElseGet(ServerSettings::hostName);
        long budget = sources.single("memory-budget", Values::size).orElse(defaults.memoryBudgetBytes());
        // So that a small budget works by itself, without a second setting to make room for the largest message.
        int fittingMessage = Math.clamp(budget / 8, 1, defaults.maxMessageBytes());
        try {
            var broker = new BrokerSettings(
                    name,
                    listen.stream().distinct().toList(),
                    peers,
                    budget,
                    sources.single("max-message", Values::messageSize).orElse(fittingMessage),
                    sources.single("max-clients", Values::count).orElse(defaults.maxClients()),
                    sources.single("stall-limit", Values::duration).orElse(defaults.stallLimit()),
                    new MeshSettings(
                            sources.single(
                                            "mesh",
                                            text -> BrokerSettings.named(text).name())
                                    .orElse(defaults.mesh().name()),
                            sources.list("advertise", Values::address),
                            sources.single("silence-limit", Values::duration)
                                    .orElse(defaults.mesh().silenceLimit())),
                    tuning(sources),
                    tls.orElse(null),
                    List.of());
            return new ServerSettings(broker, sources.single("http", Values::hostAndPort));
        } catch (IllegalArgumentException e) {
            throw ServerException.badSetting(String.valueOf(e.getMessage()));
        }
    }

    private static Tuning tuning(SettingSources sources) {
        var polling = new Polling(
                sources.single("profile", Values::neverSleeps).orElse(false),
                sources.single("core", Values::core).orElse(Polling.ANY_CORE));
        return new Tuning(polling, sources.single("lanes", Values::truth).orElse(Tuning.DEFAULTS.lanes()));
    }

    private static void requireLocal(Stream<FabricUrl> urls) {
        urls.findFirst().ifPresent(url -> {
            throw ServerException.badSetting("Traffic on " + Text.quoted(url.toString())
                    + " would be neither encrypted nor authenticated. Add --tls-dir with a directory from 'weft keygen',"
                    + " or --insecure if you trust that network.");
        });
    }

    /** The kernel is asked first, because the JDK also looks the name up, which can take seconds or fail. */
    private static String hostName() {
        try {
            return Files.isReadable(KERNEL_HOST_NAME)
                    ? Files.readString(KERNEL_HOST_NAME).strip()
                    : InetAddress.getLocalHost().getHostName();
        } catch (IOException e) {
            throw ServerException.failure("Cannot find this host's name. Name the broker with --name.", e);
        }
    }
}
