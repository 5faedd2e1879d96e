package dev.weft.fabric.aeron;

import dev.weft.fabric.Poller;
import java.io.IOException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SelectionKey;
import java.nio.channels.ServerSocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * A driver, the socket that leads to it, and its links. If its files are deleted, another generation takes the newcomers, and
 * this one serves its links until they end: their memory is mapped, and needs no names.
 */
final class Generation implements AutoCloseable {
    private static final int BACKLOG = 1024;

    final List<BrokerAttachment> attachments = new ArrayList<>();
    final EmbeddedDriver driver;
    final ServerSocketChannel server;
    final SelectionKey key;

    /** The id of the user who runs this process. */
    final int user;

    private final Layout layout;
    private final List<@Nullable Object> identities;

    Generation(DirectoryClaim claim, Poller poller, Runnable onNewcomer) throws IOException {
        layout = claim.layout();
        claim.clear();
        SharedMemory.requireForStart(layout);
        driver = new EmbeddedDriver(layout);
        var made = new ArrayList<AutoCloseable>(List.of(driver));
        try {
            ServerSocketChannel channel = ServerSocketChannel.open(StandardProtocolFamily.UNIX);
            made.add(0, channel);
            SocketAddresses.use(layout.socket(), address -> channel.bind(address, BACKLOG));
            Layout.shareWithGroup(layout.socket());
            key = poller.register(channel.configureBlocking(false), SelectionKey.OP_ACCEPT, ready -> onNewcomer.run());
            server = channel;
            user = (int) Files.getAttribute(layout.socket(), "unix:uid");
            identities = identities(layout);
            if (identities.contains(null)) {
                throw new IOException("its files are being deleted");
            }
            made.clear();
        } finally {
            CloseHelper.quietCloseAll(made);
        }
    }

    /** Whether a newcomer would find all that it needs. */
    boolean isIntact() {
        return identities.equals(identities(layout));
    }

    void retire() {
        CloseHelper.quietClose(server);
    }

    boolean isRetired() {
        return !server.isOpen();
    }

    /** Runs the driver's timers if they are due. */
    void poll(long nowNs) {
        if (driver.idleLimitNs(nowNs) == 0) {
            driver.poll(nowNs, attachments.stream().anyMatch(BrokerAttachment::isAsking));
        }
    }

    @Override
    public void close() {
        CloseHelper.closeAll(server, driver);
    }

    private static List<@Nullable Object> identities(Layout layout) {
        var all = new ArrayList<@Nullable Object>();
        for (Path file : List.of(layout.lock(), layout.socket(), layout.controlFile(), layout.logs())) {
            all.add(Layout.identity(file));
        }
        return all;
    }
}
