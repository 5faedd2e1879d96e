package dev.weft.cli;

import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.server.Urls;
import java.nio.file.Path;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that is a client of a broker. */
public final class ClientOptions {
    private static final int MAX_URLS = 32;

    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The broker; several, with commas between, are tried in order."
                    + " Default: WEFT_URL, or ipc:///dev/shm/weft.")
    private @Nullable String urls;

    @Option(
            names = "--tls-dir",
            paramLabel = "DIR",
            description = "Certificates for a broker on a network; see 'weft keygen'. Default: WEFT_TLS_DIR.")
    private @Nullable Path tlsDir;

    public WeftOptions options() {
        return tlsDir == null ? at(urls) : at(urls).withTlsDir(tlsDir);
    }

    /** The defaults with the value of {@code --url}, or with {@code WEFT_URL} if there is none. */
    public static WeftOptions at(@Nullable String urls) {
        WeftOptions options =
                urls == null ? WeftOptions.defaults() : WeftOptions.defaults().withUrls(urls);
        String badValue = "Bad value for " + (urls == null ? "WEFT_URL" : "--url") + ". ";
        String[] each = options.urls().split(",", -1);
        if (each.length > MAX_URLS) {
            throw CommandException.usage(
                    badValue + "There are " + each.length + " URLs. List " + MAX_URLS + " at most.");
        }
        try {
            for (String url : each) {
                Urls.parse(url);
            }
        } catch (FabricException e) {
            throw CommandException.usage(badValue + e.getMessage());
        }
        return options;
    }
}
