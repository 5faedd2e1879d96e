package dev.weft.cli;

import java.time.Duration;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Option;

/** The options of every command that runs until it is stopped. */
final class LifetimeOptions {
    @Option(
            names = "--reconnect-limit",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "Fail when the broker has been gone this long. Default: 365d.")
    private Duration reconnectLimit = Duration.ofDays(365);

    @Option(
            names = "--drain-limit",
            paramLabel = "TIME",
            converter = TimeConverter.class,
            description = "How long SIGTERM or Ctrl-C leaves to finish what was received. Default: 5s.")
    private Duration drainLimit = Duration.ofSeconds(5);

    @Mixin
    private ClientOptions client = new ClientOptions();

    Lifetime connect() {
        return Lifetime.connect(
                client.options().withReconnectLimit(reconnectLimit).withCloseTimeout(drainLimit));
    }
}
