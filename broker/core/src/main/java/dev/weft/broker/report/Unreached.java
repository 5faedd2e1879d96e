package dev.weft.broker.report;

import dev.weft.fabric.Internal;

/**
 * An address that a broker dials and has no link to.
 *
 * @param reason why the last attempt failed
 */
@Internal
public record Unreached(String url, String reason) {}
