package dev.weft.fabric;

/**
 * What a fabric knows of the state of one link. A figure that it does not know is -1.
 *
 * @param packets how many the link has sent
 * @param retransmits how many of those it sent again
 * @param windowBytes how much may now be on its way without an acknowledgement
 */
public record LinkFigures(long packets, long retransmits, long windowBytes) {
    /** For a fabric that leaves all this to the kernel, or has no packets. */
    public static final LinkFigures UNKNOWN = new LinkFigures(-1, -1, -1);
}
