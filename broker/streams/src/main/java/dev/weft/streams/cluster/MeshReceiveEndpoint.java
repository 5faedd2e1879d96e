package dev.weft.streams.cluster;

import io.aeron.driver.DataPacketDispatcher;
import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.ImageConnection;
import io.aeron.driver.media.NetworkUtil;
import io.aeron.driver.media.PortManager;
import io.aeron.driver.media.ReceiveChannelEndpoint;
import io.aeron.driver.media.ReceiveDestinationTransport;
import io.aeron.driver.media.UdpChannel;
import io.aeron.driver.media.UdpTransportPoller;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.DataHeaderFlyweight;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.SetupFlyweight;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import org.agrona.collections.Int2IntHashMap;
import org.agrona.concurrent.UnsafeBuffer;
import org.agrona.concurrent.status.AtomicCounter;

/**
 * The receiving end of one of Aeron's channels, on {@link VirtualPorts} in place of a socket.
 *
 * <p>A follower takes the log through destinations, and for each of those Aeron opens a socket that no supplier can replace. So
 * {@link #UNUSED_SOCKETS} keeps them on loopback, nothing is sent from them, and what reaches them is refused.
 */
final class MeshReceiveEndpoint extends ReceiveChannelEndpoint {
    static final PortManager UNUSED_SOCKETS = new PortManager() {
        @Override
        public InetSocketAddress getManagedPort(UdpChannel channel, InetSocketAddress wanted) {
            return new InetSocketAddress(wanted.getAddress(), 0);
        }

        @Override
        public void freeManagedPort(InetSocketAddress address) {}
    };

    /** Senders tell their receivers apart by an id in the frame. */
    private static final int ANY_PORT = 0;

    private final VirtualPorts ports;
    private final Int2IntHashMap portOfDestination = new Int2IntHashMap(-1);

    MeshReceiveEndpoint(
            UdpChannel channel,
            DataPacketDispatcher dispatcher,
            AtomicCounter indicator,
            MediaDriver.Context context,
            VirtualPorts ports) {
        super(channel, dispatcher, indicator, context);
        this.ports = ports;
    }

    @Override
    public void openChannel(DriverConductorProxy conductor) {
        listen(udpChannel, 0);
    }

    @Override
    public void registerForRead(UdpTransportPoller poller) {}

    /** An archive waits for this before it asks another for a replay. */
    @Override
    public String bindAddressAndPort() {
        InetSocketAddress address = udpChannel.remoteData();
        return NetworkUtil.formatAddressAndPort(address.getAddress(), address.getPort());
    }

    @Override
    public int addDestination(ReceiveDestinationTransport transport) {
        int index = super.addDestination(transport);
        listen(transport.udpChannel(), index);
        return index;
    }

    @Override
    public void removeDestination(int index) {
        ports.unbind(portOfDestination.remove(index), this);
        super.removeDestination(index);
    }

    /** Aeron asks this only of what it has read from a socket. */
    @Override
    public boolean isValidFrame(UnsafeBuffer buffer, int length) {
        return false;
    }

    @Override
    protected void send(ByteBuffer packet, int length, ImageConnection[] connections) {
        for (ImageConnection connection : connections) {
            if (connection != null) {
                ports.send(ANY_PORT, connection.controlAddress, packet);
            }
        }
    }

    @Override
    protected void send(ByteBuffer packet, int length, int index, InetSocketAddress target) {
        ports.send(ANY_PORT, target, packet);
    }

    @Override
    public void close() {
        portOfDestination.values().forEach(port -> ports.unbind(port, this));
        super.close();
    }

    private void listen(UdpChannel channel, int index) {
        var data = new DataHeaderFlyweight(ports.frame);
        var setup = new SetupFlyweight(ports.frame);
        int port = channel.remoteData().getPort();
        portOfDestination.put(index, port);
        ports.bind(port, this, (length, source) -> {
            int type = FrameDescriptor.frameType(ports.frame, 0);
            if (type == HeaderFlyweight.HDR_TYPE_DATA || type == HeaderFlyweight.HDR_TYPE_PAD) {
                onDataPacket(data, ports.frame, length, source, index);
            } else if (type == HeaderFlyweight.HDR_TYPE_SETUP) {
                onSetupMessage(setup, ports.frame, length, source, index);
            }
        });
    }
}
