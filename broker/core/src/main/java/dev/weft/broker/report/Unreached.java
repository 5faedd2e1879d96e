package dev.weft.broker.report;

/**
 * An address that a broker dials and has no link to.
 *
 * @param reason why the last attempt failed
 */
public record Unreached(String url, String reason) {}
