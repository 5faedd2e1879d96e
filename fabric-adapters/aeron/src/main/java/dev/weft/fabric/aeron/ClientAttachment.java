package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Poller;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.net.ConnectException;
import java.net.ProtocolException;
import java.net.StandardProtocolFamily;
import java.nio.channels.SocketChannel;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/** The end of a link that connects. */
final class ClientAttachment implements Attachment {
    private static final long TIMEOUT_S = 9;
    private static final Pattern WELCOME = Pattern.compile(ControlSocket.WELCOME + "(\\d{1,9}) (/.*)", Pattern.DOTALL);

    private final Layout layout;
    private final LinkHandler handler;
    private final Poller poller;
    private @Nullable ControlSocket socket;
    private @Nullable Streams streams;
    private @Nullable LinkPage page;
    private int linkId;
    private long deadlineNs;

    ClientAttachment(Layout layout, LinkHandler handler, Poller poller) {
        this.layout = layout;
        this.handler = handler;
        this.poller = poller;
    }

    @Override
    public @Nullable Pipe open(long nowNs) {
        try {
            if (socket == null) {
                deadlineNs = nowNs + TimeUnit.SECONDS.toNanos(TIMEOUT_S);
                socket = new ControlSocket(dial(), poller);
            }
            return shakeHands(socket, nowNs);
        } catch (FabricException e) {
            throw e;
        } catch (ProtocolException e) {
            throw Problems.strangePeer(layout);
        } catch (IOException | RuntimeException e) {
            throw new FabricException(
                    "Cannot join the broker at " + layout + ": " + Problems.describe(e)
                            + ". Check that it runs, and that this user is in the directory's group.",
                    e);
        }
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return socket == null || page != null ? 0 : Math.max(0, deadlineNs - nowNs);
    }

    @Override
    public LinkHandler handler() {
        return handler;
    }

    @Override
    public boolean pollForEnd() {
        return socket == null || socket.pollForEnd();
    }

    @Override
    public boolean leave() {
        // The broker keeps a log until it has read all that is in it.
        return true;
    }

    @Override
    public void release(long nowNs) {
        // The socket goes first, so that the broker has heard by the time its driver frees our counters.
        CloseHelper.closeAll(socket, streams, page);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public String remote() {
        return "the broker at " + layout;
    }

    private SocketChannel dial() throws IOException {
        SocketChannel channel = SocketChannel.open(StandardProtocolFamily.UNIX);
        try {
            channel.configureBlocking(false);
            SocketAddresses.use(layout.socket(), channel::connect);
            return channel;
        } catch (IOException e) {
            channel.close();
            if (e instanceof ConnectException || Files.notExists(layout.socket())) {
                throw new FabricException("No broker is running at " + layout
                        + ". Start one with 'weft broker' or give the URL of one that runs (--url, WEFT_URL).");
            }
            throw e;
        }
    }

    private @Nullable Pipe shakeHands(ControlSocket control, long nowNs) throws IOException {
        while (page == null) {
            String line = control.receive();
            if (line == null) {
                break;
            }
            onLine(control, line);
        }
        // The logs are open to our group only once the broker is ready, so the conductor must not map them earlier.
        if (page != null && streams != null && streams.pollUntilJoined()) {
            return new Pipe(streams, page, End.CLIENT, control, () -> {});
        }
        if (page == null && control.hasEnded()) {
            throw new FabricException("The broker at " + layout + " hung up before the link opened. Check its log.");
        }
        if (nowNs - deadlineNs >= 0) {
            throw new FabricException("The broker at " + layout + " did not answer within " + TIMEOUT_S
                    + " s. Check that it is neither stopped nor overloaded.");
        }
        return null;
    }

    private void onLine(ControlSocket control, String line) throws IOException {
        var welcome = WELCOME.matcher(line);
        if (line.startsWith(ControlSocket.REFUSED)) {
            throw new FabricException(line.substring(ControlSocket.REFUSED.length()));
        } else if (streams == null && welcome.matches()) {
            linkId = Integer.parseInt(welcome.group(1));
            requireSamePath(new Layout(Path.of(welcome.group(2))));
            streams = new Streams(layout);
            // The broker learns our name before we hold anything, so that it can free it all if we die.
            if (control.send(ControlSocket.HELLO + streams.clientId() + " "
                    + ProcessHandle.current().pid())) {
                streams.request(linkId, End.CLIENT);
                control.send(ControlSocket.ASKED);
            }
        } else if (streams != null && line.equals(ControlSocket.READY)) {
            page = new LinkPage(layout.page(linkId));
        } else {
            throw new ProtocolException(Text.quoted(line));
        }
    }

    /** Aeron names its logs by the broker's absolute paths. */
    private void requireSamePath(Layout brokers) throws IOException {
        if (!layout.equals(brokers)
                && !(Files.exists(brokers.root()) && Files.isSameFile(brokers.root(), layout.root()))) {
            throw new FabricException(
                    "The broker knows the directory " + layout + " as " + brokers + ". Mount it at that path here.");
        }
    }
}
