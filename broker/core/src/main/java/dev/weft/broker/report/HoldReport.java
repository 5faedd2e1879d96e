package dev.weft.broker.report;

import dev.weft.fabric.Internal;
import java.util.List;

/**
 * Who holds whom.
 *
 * @param cause {@code subscriber} or {@code group} here, a {@code peer} that asked for it, or a full {@code link} to one
 * @param holder the name of that client, group or peer
 * @param held the clients and peers that sent to the pattern lately, 16 at most
 */
@Internal
public record HoldReport(String pattern, String cause, String holder, long ageMs, List<String> held) {}
