package dev.weft.cli;

import dev.weft.server.BrokerServer;
import dev.weft.server.LogLines;
import dev.weft.server.ServerException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.logging.Level;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Command;
import picocli.CommandLine.Option;

/** Hands its flags to the server as text, so that flags, environment and file are validated in one place. */
@Command(
        name = "broker",
        description = "Run this host's broker until SIGTERM or Ctrl-C.",
        footer = "%nEach option is also a variable, like WEFT_MAX_CLIENTS, and a key, like weft.max-clients.")
final class BrokerCommand implements Runnable {
    @Option(names = "--name", paramLabel = "NAME", description = "What peers call it. Default: the host name.")
    private @Nullable String name;

    @Option(names = "--dir", paramLabel = "DIR", description = "Its shared memory. Default: /dev/shm/weft.")
    private @Nullable String directory;

    @Option(names = "--http", paramLabel = "HOST:PORT", description = "Serve health and metrics there.")
    private @Nullable String http;

    @Option(names = "--interface", paramLabel = "IF", description = "Find peers there by Open-MX. Repeatable.")
    private List<String> interfaces = new ArrayList<>();

    @Option(names = "--listen", paramLabel = "URL", description = "Accept clients and peers there. Repeatable.")
    private List<String> listen = new ArrayList<>();

    @Option(
            names = "--peer",
            paramLabel = "URL",
            description = "Join the mesh of the brokers there; a DNS name may have several. Repeatable.")
    private List<String> peers = new ArrayList<>();

    @Option(
            names = "--tls-dir",
            paramLabel = "DIR",
            description = "Certificates for the three above; see 'weft keygen'.")
    private @Nullable String tlsDir;

    @Option(names = "--insecure", description = "Allow them instead with no encryption or authentication.")
    private @Nullable Boolean insecure;

    @Option(
            names = "--mesh",
            paramLabel = "NAME",
            description = "Only brokers with the same become peers. Default: weft.")
    private @Nullable String mesh;

    @Option(
            names = "--advertise",
            paramLabel = "URL",
            description = "Where peers reach it, if not where it listens. Repeatable.")
    private List<String> advertise = new ArrayList<>();

    @Option(
            names = "--silence-limit",
            paramLabel = "TIME",
            description = "Take a peer or network client for dead after this long. Default: 1700ms.")
    private @Nullable String silenceLimit;

    @Option(names = "--memory-budget", paramLabel = "SIZE", description = "For queued messages. Default: 512MiB.")
    private @Nullable String memoryBudget;

    @Option(
            names = "--max-message",
            paramLabel = "SIZE",
            description = "Default: 64MiB, or an eighth of the budget if that is less.")
    private @Nullable String maxMessage;

    @Option(names = "--max-clients", paramLabel = "N", description = "Default: 256.")
    private @Nullable String maxClients;

    @Option(
            names = "--stall-limit",
            paramLabel = "TIME",
            description = "End a subscription that holds publishers this long without progress. Default: 30s.")
    private @Nullable String stallLimit;

    @Option(
            names = "--profile",
            paramLabel = "NAME",
            description = "balanced, the default, or latency, which never sleeps.")
    private @Nullable String profile;

    @Option(names = "--core", paramLabel = "N", description = "Pin the polling thread to this processor.")
    private @Nullable String core;

    @Option(
            names = "--lanes",
            paramLabel = "BOOL",
            description = "Whether busy routes on this host bypass the broker. Default: true.")
    private @Nullable String lanes;

    @Option(names = "--config", paramLabel = "FILE", description = "Read settings from a YAML or .properties file.")
    private @Nullable Path config;

    @Override
    public void run() {
        LogLines.install(Level.INFO);
        Map<String, String> flags = new HashMap<>();
        put(flags, "name", name);
        put(flags, "dir", directory);
        put(flags, "http", http);
        put(flags, "interface", joined(interfaces));
        put(flags, "listen", joined(listen));
        put(flags, "peer", joined(peers));
        put(flags, "tls-dir", tlsDir);
        put(flags, "insecure", insecure);
        put(flags, "mesh", mesh);
        put(flags, "advertise", joined(advertise));
        put(flags, "silence-limit", silenceLimit);
        put(flags, "memory-budget", memoryBudget);
        put(flags, "max-message", maxMessage);
        put(flags, "max-clients", maxClients);
        put(flags, "stall-limit", stallLimit);
        put(flags, "profile", profile);
        put(flags, "core", core);
        put(flags, "lanes", lanes);
        try {
            BrokerServer.run(flags, config);
        } catch (ServerException e) {
            String line = String.valueOf(e.getMessage());
            throw e.isBadSetting() ? CommandException.usage(line) : CommandException.failure(line, e);
        }
    }

    private static @Nullable String joined(List<String> items) {
        return items.isEmpty() ? null : String.join(",", items);
    }

    private static void put(Map<String, String> flags, String name, @Nullable Object value) {
        if (value != null) {
            flags.put(name, value.toString());
        }
    }
}
