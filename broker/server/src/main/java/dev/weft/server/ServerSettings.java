package dev.weft.server;

import dev.weft.broker.BrokerSettings;
import dev.weft.broker.MeshSettings;
import dev.weft.broker.Tuning;
import dev.weft.fabric.FabricUrl;
import dev.weft.fabric.Platform;
import dev.weft.fabric.Polling;
import dev.weft.fabric.Text;
import dev.weft.streams.StoreSettings;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;

/**
 * The validated settings of the process.
 *
 * @param brokers the main broker, and then the partitions
 * @param http where to serve Actuator, if anywhere
 * @param statusPage whether the status page is served there too
 */
public record ServerSettings(List<PartitionSettings> brokers, Optional<InetSocketAddress> http, boolean statusPage) {
    private static final Path KERNEL_HOST_NAME = Path.of("/proc/sys/kernel/hostname");

    /**
     * Reads the flags, the environment and the file that one of them names. Nothing is started or made.
     *
     * @param flags by {@link Setting#key()}; a list has commas between its items
     * @throws ServerException if a setting is unknown or invalid, or the file cannot be read
     */
    public static ServerSettings resolve(Map<String, String> flags, Map<String, String> environment) {
        return from(new SettingSources(flags, environment, null));
    }

    static ServerSettings from(SettingSources sources) {
        BrokerSettings main = mainBroker(sources);
        List<PartitionSettings> brokers = new ArrayList<>();
        brokers.add(new PartitionSettings(
                NamedBroker.MAIN,
                sources.optional(Setting.GROUP, Values::group),
                main,
                mainStore(sources, main),
                NatsSections.ofMain(sources, main)));
        sources.file()
                .branch(Setting.PARTITIONS)
                .ifPresent(all -> brokers.addAll(PartitionSections.read(all, brokers.getFirst())));
        Optional<InetSocketAddress> http = sources.optional(Setting.HTTP, Values::hostAndPort);
        Overlaps.refuse(brokers, http);
        return new ServerSettings(List.copyOf(brokers), http, sources.value(Setting.STATUS_PAGE, Values::truth));
    }

    /** The main broker's. */
    public BrokerSettings broker() {
        return brokers.getFirst().broker();
    }

    private static BrokerSettings mainBroker(SettingSources sources) {
        List<FabricUrl> listen = new ArrayList<>();
        listen.add(sources.optional(Setting.DIR, Values::directory).orElseGet(Platform.current()::defaultUrl));
        listen.addAll(sources.list(Setting.INTERFACE, name -> Urls.parse("omx://" + name)));
        listen.addAll(sources.list(Setting.LISTEN, Values::address));
        List<FabricUrl> peers = sources.list(Setting.PEER, Values::address);
        Optional<Path> tls = sources.optional(Setting.TLS_DIR, Path::of);
        boolean insecure = sources.value(Setting.INSECURE, Values::truth);
        if (insecure && tls.isPresent()) {
            throw ServerException.badSetting(
                    "Both --tls-dir (or WEFT_TLS_DIR) and --insecure are set, and a broker has TLS on all network links or none. Remove one.");
        }
        if (!insecure && tls.isEmpty()) {
            requireLocal(Stream.concat(listen.stream().skip(1), peers.stream()));
        }

        long budget = sources.value(Setting.MEMORY_BUDGET, Sizes::parse);
        try {
            return new BrokerSettings(
                    sources.optional(Setting.NAME, Values::brokerName).orElseGet(ServerSettings::hostName),
                    listen.stream().distinct().toList(),
                    peers,
                    budget,
                    sources.optional(Setting.MAX_MESSAGE, Values::messageSize).orElse(Values.fittingMessage(budget)),
                    sources.value(Setting.MAX_CLIENTS, Values::count),
                    sources.value(Setting.STALL_LIMIT, Values::duration),
                    sources.value(Setting.GROUP_GRACE, Values::durationOrZero),
                    new MeshSettings(
                            sources.value(Setting.MESH, Values::name),
                            sources.list(Setting.ADVERTISE, Values::address),
                            sources.value(Setting.SILENCE_LIMIT, Values::duration)),
                    tuning(sources),
                    tls.orElse(null),
                    insecure,
                    sources.file()
                            .branch(Setting.PERMISSIONS)
                            .map(PermissionSections::read)
                            .orElse(List.of()));
        } catch (IllegalArgumentException e) {
            throw ServerException.badSetting(String.valueOf(e.getMessage()));
        }
    }

    private static Optional<StoreSettings> mainStore(Source source, BrokerSettings main) {
        try {
            return StoreSections.ofMain(source, main);
        } catch (IllegalArgumentException e) {
            throw ServerException.badSetting(String.valueOf(e.getMessage()));
        }
    }

    private static Tuning tuning(Source source) {
        var polling = new Polling(
                source.value(Setting.PROFILE, Values::neverSleeps),
                source.optional(Setting.CORE, Values::core).orElse(Polling.ANY_CORE));
        return new Tuning(polling, source.value(Setting.LANES, Values::truth));
    }

    private static void requireLocal(Stream<FabricUrl> urls) {
        urls.findFirst().ifPresent(url -> {
            throw unprotected(Text.quoted(url.toString()));
        });
    }

    static ServerException unprotected(String where) {
        return ServerException.badSetting("Traffic on " + where
                + " would be neither encrypted nor authenticated. Add --tls-dir with a directory from 'weft keygen',"
                + " or --insecure if you trust that network.");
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
