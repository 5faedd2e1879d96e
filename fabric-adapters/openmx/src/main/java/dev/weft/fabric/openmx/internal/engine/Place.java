package dev.weft.fabric.openmx.internal.engine;

/**
 * An endpoint's place on an interface.
 *
 * @param mac the address of the interface
 * @param mtu its MTU
 * @param endpoint the number that this process holds there, below 32
 * @param sink where frames leave
 * @param neighbours the other endpoints of the interface
 */
public record Place(long mac, int mtu, int endpoint, FrameSink sink, Neighbours neighbours) {
    /** With no driver, the endpoints of an interface share its duties among themselves. */
    public interface Neighbours {
        /** For an endpoint that has its interface to itself. */
        Neighbours NONE = new Neighbours() {
            @Override
            public boolean exist() {
                return false;
            }

            @Override
            public boolean mustRefuseFor(int endpoint) {
                return true;
            }
        };

        boolean exist();

        /** Whether that endpoint is closed, and it falls to us to say so. */
        boolean mustRefuseFor(int endpoint);
    }
}
