package dev.weft.cli.doctor;

import dev.weft.broker.report.Report;
import dev.weft.cli.CommandException;
import dev.weft.cli.inspect.Reports;
import dev.weft.client.Weft;
import dev.weft.client.WeftException;
import dev.weft.client.WeftOptions;
import dev.weft.fabric.FabricException;
import dev.weft.fabric.FabricUrl;
import java.io.IOException;
import java.net.ConnectException;
import java.net.UnixDomainSocketAddress;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import org.jspecify.annotations.Nullable;

/**
 * What came of asking a broker for its report.
 *
 * @param error the cause and the remedy, if there is no report
 */
record Visit(String urls, Outcome outcome, @Nullable Report report, String error) {
    private static final Duration PATIENCE = Duration.ofSeconds(10);

    enum Outcome {
        REPORTED,
        /** It runs, and its permissions keep this user from its report. */
        DENIED,
        /** Nothing listens in the directory. */
        ABSENT,
        FAILED
    }

    static Visit to(WeftOptions broker) {
        WeftOptions options = broker.withName("weft-doctor")
                .withReconnectLimit(Duration.ZERO)
                .withCloseTimeout(Duration.ofSeconds(1))
                .withFlushAtExit(false);
        try (Weft weft = Weft.connect(options)) {
            return new Visit(broker.urls(), Outcome.REPORTED, Reports.ask(weft, PATIENCE), "");
        } catch (WeftException | FabricException | CommandException e) {
            String error = String.valueOf(e.getMessage());
            Outcome outcome =
                    hasNoListener(FabricUrl.parse(broker.urls().split(",", -1)[0])) ? Outcome.ABSENT : Outcome.FAILED;
            boolean denied = e instanceof WeftException refusal && refusal.reason() == WeftException.Reason.DENIED;
            return new Visit(broker.urls(), denied ? Outcome.DENIED : outcome, null, error);
        }
    }

    private static boolean hasNoListener(FabricUrl url) {
        if (!url.scheme().equals("ipc")) {
            return false;
        }
        Path socket = Path.of(url.address(), "weft.sock");
        try (SocketChannel _ = SocketChannel.open(UnixDomainSocketAddress.of(socket))) {
            return false;
        } catch (IOException e) {
            return e instanceof ConnectException || Files.notExists(socket);
        }
    }
}
