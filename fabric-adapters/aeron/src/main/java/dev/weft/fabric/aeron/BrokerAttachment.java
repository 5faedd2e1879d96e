package dev.weft.fabric.aeron;

import dev.weft.fabric.FabricException;
import dev.weft.fabric.LinkHandler;
import dev.weft.fabric.Text;
import java.io.IOException;
import java.net.ProtocolException;
import java.nio.file.Files;
import java.nio.file.attribute.UserPrincipal;
import java.util.concurrent.TimeUnit;
import java.util.regex.Pattern;
import org.agrona.CloseHelper;
import org.jspecify.annotations.Nullable;

/**
 * The end of a link that accepts. It frees nothing of a client's until the client's socket has ended: one that is only
 * stopped would later write to counters that belong to another link by then.
 */
final class BrokerAttachment implements Attachment {
    private static final long TIMEOUT_S = 10;
    private static final Pattern HELLO = Pattern.compile(ControlSocket.HELLO + "(\\d{1,18}) (\\d{1,18})");

    private final Host host;
    private final Generation generation;
    private final Layout layout;
    private final ControlSocket socket;
    private final int linkId;
    private final long deadlineNs;
    private @Nullable Long aeronClientId;
    private @Nullable Streams streams;
    private @Nullable LinkPage page;
    private String remote = "a new client";
    private boolean asked;
    private boolean opened;
    private boolean left;

    BrokerAttachment(Host host, Generation generation, ControlSocket socket, int linkId, long nowNs) {
        this.host = host;
        this.generation = generation;
        this.layout = host.layout();
        this.socket = socket;
        this.linkId = linkId;
        this.deadlineNs = nowNs + TimeUnit.SECONDS.toNanos(TIMEOUT_S);
        socket.send(ControlSocket.WELCOME + linkId + " " + layout.root());
    }

    /** Whether the link has yet to take its share of memory. */
    boolean isOpening() {
        return !opened && !left;
    }

    /** Whether the client may be half-way through writing a command to the driver. */
    boolean isAsking() {
        return aeronClientId != null && !asked;
    }

    @Override
    public @Nullable Pipe open(long nowNs) {
        generation.driver.stayAwake(nowNs);
        try {
            return shakeHands(nowNs);
        } catch (ProtocolException e) {
            host.onMalformed();
            throw refuse(Problems.strangePeer(layout));
        } catch (FabricException e) {
            throw refuse(e);
        } catch (IOException | RuntimeException e) {
            Problems.log("Cannot set up a link at " + layout, e);
            throw refuse(new FabricException("The broker at " + layout + " cannot set up a link: "
                    + Problems.describe(e) + ". Check its free shared memory and its 'ulimit -n'."));
        }
    }

    @Override
    public long idleLimitNs(long nowNs) {
        return Math.max(0, deadlineNs - nowNs);
    }

    @Override
    public @Nullable LinkHandler handler() {
        return opened ? host.listener().onAccept() : null;
    }

    @Override
    public boolean pollForEnd() {
        return socket.pollForEnd();
    }

    @Override
    public boolean leave() {
        if (!left) {
            left = true;
            socket.endOutput();
        }
        return aeronClientId == null || socket.pollForEnd();
    }

    @Override
    public void release(long nowNs) {
        CloseHelper.closeAll(socket, streams, page);
        CloseHelper.quietClose(() -> Files.deleteIfExists(layout.page(linkId)));
        if (aeronClientId != null) {
            generation.driver.evict(aeronClientId);
        }
        generation.driver.stayAwake(nowNs);
        generation.attachments.remove(this);
    }

    @Override
    public Layout layout() {
        return layout;
    }

    @Override
    public String remote() {
        return remote;
    }

    @Override
    public @Nullable UserPrincipal user() {
        return socket.user();
    }

    private @Nullable Pipe shakeHands(long nowNs) throws IOException {
        if (generation.isRetired()) {
            throw new FabricException("The files at " + layout + " were deleted while the link opened. Try again.");
        }
        for (String line = socket.receive(); line != null; line = socket.receive()) {
            onLine(line);
        }
        if (socket.hasEnded() || nowNs - deadlineNs >= 0) {
            throw new FabricException("The link to " + layout + " did not open within " + TIMEOUT_S + " s. Try again.");
        }
        if (streams == null) {
            return null;
        }
        generation.driver.serve();
        if (!streams.pollUntilJoined()) {
            return null;
        }
        Layout.shareWithGroup(layout.log(streams.publication().registrationId()));
        Layout.shareWithGroup(layout.log(streams.image().correlationId()));
        LinkPage.create(layout.page(linkId));
        page = new LinkPage(layout.page(linkId));
        generation.driver.advanceLimits();
        socket.send(ControlSocket.READY);
        opened = true;
        return new Pipe(streams, page, End.BROKER, socket, generation.driver::advanceLimits);
    }

    private void onLine(String line) throws ProtocolException {
        var hello = HELLO.matcher(line);
        if (aeronClientId == null && hello.matches()) {
            aeronClientId = Long.valueOf(hello.group(1));
            remote = "process " + hello.group(2);
        } else if (isAsking() && line.equals(ControlSocket.ASKED)) {
            asked = true;
            streams = new Streams(layout);
            streams.request(linkId, End.BROKER);
        } else {
            throw new ProtocolException(Text.quoted(line));
        }
    }

    private FabricException refuse(FabricException reason) {
        socket.send(ControlSocket.REFUSED + Problems.describe(reason));
        return reason;
    }
}
