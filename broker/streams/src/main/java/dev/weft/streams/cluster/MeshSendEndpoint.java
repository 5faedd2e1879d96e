package dev.weft.streams.cluster;

import io.aeron.ChannelUri;
import io.aeron.driver.DriverConductorProxy;
import io.aeron.driver.MediaDriver;
import io.aeron.driver.media.SendChannelEndpoint;
import io.aeron.driver.media.UdpChannel;
import io.aeron.driver.media.UdpTransportPoller;
import io.aeron.logbuffer.FrameDescriptor;
import io.aeron.protocol.HeaderFlyweight;
import io.aeron.protocol.NakFlyweight;
import io.aeron.protocol.StatusMessageFlyweight;
import java.net.InetSocketAddress;
import java.nio.ByteBuffer;
import java.util.HashMap;
import java.util.Map;
import org.agrona.concurrent.status.AtomicCounter;

/** The sending end of one of Aeron's channels, on {@link VirtualPorts} in place of a socket. */
final class MeshSendEndpoint extends SendChannelEndpoint {
    private final VirtualPorts ports;
    private final int port;
    /** By their registration ids. A leader's log has one for each follower. */
    private final Map<Long, InetSocketAddress> destinations = new HashMap<>();

    MeshSendEndpoint(UdpChannel channel, AtomicCounter indicator, MediaDriver.Context context, VirtualPorts ports) {
        super(channel, indicator, context);
        this.ports = ports;
        port = ports.free();
    }

    /** A cluster's receivers answer with nothing but these two frames. */
    @Override
    public void openChannel(DriverConductorProxy conductor) {
        var status = new StatusMessageFlyweight(ports.frame);
        var nak = new NakFlyweight(ports.frame);
        ports.bind(port, this, (length, source) -> {
            int type = FrameDescriptor.frameType(ports.frame, 0);
            if (type == HeaderFlyweight.HDR_TYPE_SM) {
                onStatusMessage(status, ports.frame, length, source, conductor);
            } else if (type == HeaderFlyweight.HDR_TYPE_NAK) {
                onNakMessage(nak, ports.frame, length, source);
            }
        });
    }

    @Override
    public void registerForRead(UdpTransportPoller poller) {}

    @Override
    public String bindAddressAndPort() {
        return "";
    }

    @Override
    public int send(ByteBuffer packet) {
        if (connectAddress != null) {
            ports.send(port, connectAddress, packet);
        }
        for (InetSocketAddress destination : destinations.values()) {
            ports.send(port, destination, packet);
        }
        return packet.remaining();
    }

    @Override
    public void addDestination(ChannelUri uri, InetSocketAddress address, long registrationId) {
        destinations.put(registrationId, address);
    }

    @Override
    public void removeDestination(ChannelUri uri, InetSocketAddress address) {
        destinations.values().remove(address);
    }

    @Override
    public void removeDestination(long registrationId) {
        destinations.remove(registrationId);
    }

    @Override
    public void close() {
        ports.unbind(port, this);
        super.close();
    }
}
