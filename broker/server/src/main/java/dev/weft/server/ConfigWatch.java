package dev.weft.server;

import dev.weft.fabric.Text;
import java.lang.System.Logger.Level;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/** Gives the running brokers the permissions and NATS users of their config file, when that changes. */
final class ConfigWatch implements Runnable {

    private static final System.Logger LOG = System.getLogger(ConfigWatch.class.getName());

    /** Half of a file that is being written may be valid, and lack what it denies. */
    private static final Duration SETTLING = Duration.ofMillis(500);

    private final Path file;
    private final SettingSources sources;
    private final Brokers brokers;
    private @Nullable String text;
    private volatile @Nullable String fault;

    ConfigWatch(Path file, SettingSources sources, Brokers brokers) {
        this.file = file;
        this.sources = sources;
        this.brokers = brokers;
    }

    /** Whether the brokers go on with what the file held before. */
    boolean hasFailed() {
        return fault != null;
    }

    @Override
    public void run() {
        try {
            reload();
        } catch (InterruptedException e) {
            Thread.currentThread().interrupt();
        } catch (RuntimeException e) {
            String cause = Objects.requireNonNullElse(e.getMessage(), e.toString());
            if (!cause.equals(fault)) {
                LOG.log(
                        Level.WARNING,
                        "The permissions and nats-users were not reloaded, and the old ones stay in use. " + cause);
            }
            fault = cause;
        }
    }

    private void reload() throws InterruptedException {
        String present = ConfigFile.textOf(file);
        if (present.equals(text) && fault == null) {
            return;
        }
        ServerSettings settings = ServerSettings.from(sources.again());
        Thread.sleep(SETTLING);
        if (present.equals(ConfigFile.textOf(file))) {
            if (brokers.reload(settings.brokers()) || text != null || fault != null) {
                LOG.log(
                        Level.INFO,
                        "Reloaded the permissions and nats-users of " + Text.quoted(file.toString())
                                + ". Other settings take a restart.");
            }
            text = present;
            fault = null;
        }
    }
}
