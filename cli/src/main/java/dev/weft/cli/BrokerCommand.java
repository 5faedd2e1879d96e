package dev.weft.cli;

import dev.weft.server.BrokerServer;
import dev.weft.server.LogLines;
import dev.weft.server.ServerException;
import dev.weft.server.ServerSettings;
import java.util.logging.Level;
import picocli.CommandLine.Command;
import picocli.CommandLine.Mixin;

@Command(
        name = "broker",
        description = "Run this host's broker until SIGTERM or Ctrl-C.",
        footer =
                "%nEach option is also a variable, like WEFT_MAX_CLIENTS, and a key, like weft.max-clients.%nPermissions and partitions are set in the file: see docs/configuration.md.")
final class BrokerCommand implements Runnable {
    @Mixin
    private BrokerOptions options = new BrokerOptions();

    @Override
    public void run() {
        LogLines.install(Level.INFO);
        try {
            BrokerServer.run(ServerSettings.resolve(options.given(), System.getenv()));
        } catch (ServerException e) {
            String line = String.valueOf(e.getMessage());
            throw e.isBadSetting() ? CommandException.usage(line) : CommandException.failure(line, e);
        }
    }
}
