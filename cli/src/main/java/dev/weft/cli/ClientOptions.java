package dev.weft.cli;

import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import org.jspecify.annotations.Nullable;
import picocli.CommandLine.Option;

/** The options of every command that is a client of a broker. */
final class ClientOptions {
    @Option(
            names = "--url",
            paramLabel = "URL",
            description = "The broker; several, with commas between, are tried in order."
                    + " Default: WEFT_URL, or ipc:///dev/shm/weft.")
    private @Nullable String urls;

    WeftOptions options() {
        if (urls == null) {
            return WeftOptions.defaults();
        }
        try {
            for (String url : urls.split(",", -1)) {
                FabricUrl.parse(url);
            }
        } catch (FabricException e) {
            throw CommandException.usage(String.valueOf(e.getMessage()));
        }
        return WeftOptions.defaults().withUrls(urls);
    }
}
