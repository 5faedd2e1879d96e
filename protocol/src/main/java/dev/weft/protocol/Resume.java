package dev.weft.protocol;

/**
 * A publisher's new session. It will send the messages from {@code floor} to below {@code ceiling} again.
 *
 * @param publisher from a client its secret key, and between brokers the id that is made from that
 */
public record Resume(
        long publisher, int epoch, long floor, long ceiling, long ageNs, long formerBroker, int resubscriptions) {
    public Resume {
        if (epoch < 0 || floor < 1 || ceiling < floor || resubscriptions < 0) {
            throw new IllegalArgumentException("the numbers of a Resume record are out of range");
        }
    }

    public boolean resends() {
        return floor < ceiling;
    }
}
