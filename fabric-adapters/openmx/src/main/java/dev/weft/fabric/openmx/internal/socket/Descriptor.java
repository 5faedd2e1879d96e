package dev.weft.fabric.openmx.internal.socket;

import dev.weft.fabric.Poller;
import java.io.FileDescriptor;
import java.io.IOException;
import java.io.UncheckedIOException;
import java.nio.channels.SelectableChannel;
import java.nio.channels.SelectionKey;
import java.util.concurrent.atomic.AtomicBoolean;
import jdk.nio.Channels;
import org.agrona.CloseHelper;
import org.agrona.UnsafeApi;
import org.jspecify.annotations.Nullable;

/**
 * Owns a socket that the JDK did not open, and lets a {@link Poller} sleep on it. Once a poller has watched it, it is
 * closed only when that next asks the kernel or is closed itself, since its number must not be used again before.
 */
final class Descriptor implements Channels.SelectableChannelCloser, AutoCloseable {
    /** The JDK makes a channel of any descriptor, but has no public way to make a descriptor of a number. */
    private static final long NUMBER_FIELD = UnsafeApi.objectFieldOffset(FileDescriptor.class, "fd");

    private final int fd;
    private final AtomicBoolean released = new AtomicBoolean();
    private final Poller.ChannelHandler handler;
    private @Nullable SelectionKey key;

    Descriptor(int fd, Poller.ChannelHandler handler) {
        this.fd = fd;
        this.handler = handler;
    }

    /** Makes these operations end the poller's sleep. Until the first call, frames cost the kernel no look for sleepers. */
    void watch(Poller poller, int operations) {
        if (key != null) {
            key.interestOps(operations);
            return;
        }
        var descriptor = new FileDescriptor();
        UnsafeApi.putInt(descriptor, NUMBER_FIELD, fd);
        try {
            SelectableChannel channel = Channels.readWriteSelectableChannel(descriptor, this);
            key = poller.register(channel.configureBlocking(false), operations, handler);
        } catch (IOException e) {
            throw new UncheckedIOException(e);
        }
    }

    @Override
    public void close() {
        if (key == null) {
            release();
        } else {
            CloseHelper.quietClose(key.channel());
        }
    }

    @Override
    public void implCloseChannel(SelectableChannel channel) {
        if (!channel.isRegistered()) {
            release();
        }
    }

    @Override
    public void implReleaseChannel(SelectableChannel channel) {
        release();
    }

    private void release() {
        if (!released.getAndSet(true)) {
            Libc.close(fd);
        }
    }
}
