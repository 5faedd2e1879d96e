package dev.weft.cli;

import dev.weft.server.BrokerServer;
import dev.weft.server.Logging;
import dev.weft.server.ServerException;
import java.time.Duration;
import java.util.concurrent.Callable;
import picocli.CommandLine.Command;
import picocli.CommandLine.ExitCode;
import picocli.CommandLine.Mixin;
import picocli.CommandLine.Model.CommandSpec;
import picocli.CommandLine.Spec;

@Command(
        name = "broker",
        description = "Run this host's broker until SIGTERM or Ctrl-C.",
        footer =
                "%nEach option is also a variable, like WEFT_MAX_CLIENTS, and a key, like weft.max-clients.%nPermissions, NATS users and partitions are set in the file: see docs/reference/configuration.md.")
final class BrokerCommand implements Callable<Integer> {
    private static final Duration LAST_WORDS = Duration.ofSeconds(3);

    @Spec
    private CommandSpec spec = CommandSpec.create();

    @Mixin
    private BrokerOptions options = new BrokerOptions();

    @Override
    public Integer call() throws InterruptedException {
        Logging.includeInfo();
        try {
            BrokerServer.run(options.given(), System.getenv());
            return ExitCode.OK;
        } catch (ServerException e) {
            String line = String.valueOf(e.getMessage());
            var error = e.isBadSetting() ? CommandException.usage(line) : CommandException.failure(line, e);
            // A broker that has failed must exit, so that it is started again, even if nobody reads standard error.
            Thread.ofPlatform()
                    .daemon()
                    .start(() -> Main.report(error, spec.commandLine().getErr()))
                    .join(LAST_WORDS);
            return error.exitStatus();
        }
    }
}
