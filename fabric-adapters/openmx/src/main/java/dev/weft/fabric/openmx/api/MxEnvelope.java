package dev.weft.fabric.openmx.api;

/**
 * A message that has arrived and waits for a receive.
 *
 * @param connection whom it is from
 * @param match its match info
 * @param length its length in bytes
 */
public record MxEnvelope(MxConnection connection, long match, long length) {}
